// The site's service worker. Each version keeps all of its files in a cache of its own, and removes the
// older caches only when it has them all. So a page never meets another version's compiler.

/** @type {{ version: string, files: string[] }} `site.js` fills this in. */
const SITE = { version: "", files: [] };

/** @type {ServiceWorkerGlobalScope} */
const worker = /** @type {any} */ (self);
/** One host can have several copies of the site, under different paths. */
const PREFIX = `ublc ${worker.registration.scope} `;
const CACHE = PREFIX + SITE.version;
/** The milliseconds to wait for a poor network, before the kept page is shown. */
const PATIENCE = 3000;

async function install() {
  const cache = await caches.open(CACHE);
  const page = new Request("index.html", { cache: "no-cache" });
  await cache.addAll([page, ...SITE.files]);
  // A host may still be serving the page of the version before.
  const text = await (await cache.match(page))?.text();
  if (!text?.includes(SITE.version)) throw new Error("the page is of another version");
  await worker.skipWaiting();
}

async function activate() {
  const older = (await caches.keys()).filter((name) => name.startsWith(PREFIX) && name !== CACHE);
  await Promise.all(older.map((name) => caches.delete(name)));
  await worker.clients.claim();
}

/**
 * The page comes from the network if it can, so that a link from a new version opens at once.
 * @param {Request} request
 */
async function page(request) {
  const late = new Promise((resolve) => setTimeout(resolve, PATIENCE));
  const fetched = fetch(request.url, { cache: "no-cache" });
  const fresh = await Promise.race([fetched.catch(() => null), late]);
  if (fresh instanceof Response && fresh.ok && !fresh.redirected) return fresh;
  const kept = await caches.match("index.html", { cacheName: CACHE });
  // A browser refuses a page that came by a redirect, as some hosts serve `index.html`.
  return kept ? new Response(kept.body, kept) : fetched;
}

/**
 * A module's name has the hash of its bytes, so a kept one is never out of date.
 * @param {Request} request
 */
async function wasm(request) {
  return (await caches.match(request, { cacheName: CACHE })) ?? fetch(request);
}

worker.addEventListener("install", (event) => event.waitUntil(install()));
worker.addEventListener("activate", (event) => event.waitUntil(activate()));
worker.addEventListener("fetch", (event) => {
  const name = event.request.url.split(/[?#]/)[0].replace(worker.registration.scope, "");
  if (name === "" || name === "index.html") event.respondWith(page(event.request));
  else if (SITE.files.includes(name)) event.respondWith(wasm(event.request));
});
