// Writes the site to `web/site/`, or to the folder that is named. It needs Rust's target for WebAssembly.
// UBLC_CORE_WASM and UBLC_PLAYER_WASM can name modules that are built already.

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const WEB = fileURLToPath(new URL("..", import.meta.url));
const WASM = "wasm32-unknown-unknown";
const GAP = "<!-- The styles, the modules and the start go here. -->";

/** @param {string} name */
function build(name) {
  const cwd = join(WEB, "..");
  const flags = ["--locked", "--profile", "site", "--target", WASM, "--package", `ublc-${name}`];
  execFileSync("cargo", ["build", ...flags], { cwd, stdio: "inherit" });
  return resolve(cwd, process.env.CARGO_TARGET_DIR ?? "target", WASM, `site/ublc_${name}.wasm`);
}

/** @param {string | Uint8Array} content */
const hash = (content) => createHash("sha256").update(content).digest("hex").slice(0, 12);

/**
 * Asks the core for the examples and the lessons' titles, so that the first screen needs no core.
 * @param {Uint8Array<ArrayBuffer>} core
 */
function startOf(core) {
  /** @type {any} */
  const { memory, buffer, answer } = new WebAssembly.Instance(new WebAssembly.Module(core)).exports;
  const question = Buffer.from(JSON.stringify({ subject: {}, topic: { about: "start" } }));
  const address = buffer(question.length);
  question.copy(new Uint8Array(memory.buffer), address);
  const length = answer();
  const start = buffer(length);
  return JSON.parse(Buffer.from(memory.buffer, start, length).toString());
}

/** @param {unknown} value */
const inScript = (value) => JSON.stringify(value).replaceAll("<", "\\u003c");

/**
 * Makes the page as `src/explore/page.rs` does.
 * @param {object} given
 */
function page(given) {
  /** @param {string} name */
  const text = (name) => readFileSync(join(WEB, "page", name), "utf8");
  const found = readdirSync(join(WEB, "page"), { recursive: true, encoding: "utf8" });
  const names = found.map((name) => name.replaceAll("\\", "/")).sort();
  const styles = names.filter((name) => name.endsWith(".css")).map(text);
  const modules = names
    .filter((name) => name.endsWith(".js"))
    .map((name) => {
      const code = text(name).replace(/[%#\p{Cc}]/gu, encodeURIComponent);
      return [`page/${name}`, `data:text/javascript,${code}//%23 sourceURL=${name}`];
    });
  const parts = `<style>${styles.join("")}</style>
<script type="importmap">${inScript({ imports: Object.fromEntries(modules) })}</script>
<script type="application/json" id="given">${inScript(given)}</script>`;
  return text("index.html").replace(GAP, () => parts);
}

const core = readFileSync(process.env.UBLC_CORE_WASM ?? build("wasm"));
const player = readFileSync(process.env.UBLC_PLAYER_WASM ?? build("player"));
const site = { core: `core-${hash(core)}.wasm`, player: `player-${hash(player)}.wasm` };
const html = page({ start: startOf(core), answers: null, site });
const script = readFileSync(join(WEB, "build/offline.js"), "utf8");
const offline = { version: hash(html + script), files: Object.values(site) };

const out = resolve(process.argv[2] ?? join(WEB, "site"));
mkdirSync(out, { recursive: true });
for (const old of readdirSync(out).filter((name) => /^(core|player)-\w+\.wasm$/.test(name))) {
  rmSync(join(out, old));
}
writeFileSync(join(out, site.core), core);
writeFileSync(join(out, site.player), player);
writeFileSync(join(out, "index.html"), `${html}<!-- Version ${offline.version} -->\n`);
writeFileSync(
  join(out, "offline.js"),
  script.replace(/\{ version: "".*\}/, JSON.stringify(offline)),
);
console.log(`The site is in ${out}`);
