// Writes the site to `web/site/`, or to the folder that is named. It needs Rust's target for WebAssembly.
// UBLC_MODULES can name a folder with modules that are built already.

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { exchange } from "../page/site/exchange.js";

const WEB = fileURLToPath(new URL("..", import.meta.url));
const WASM = "wasm32-unknown-unknown";

/** Returns the folder of the modules. */
function build() {
  const cwd = join(WEB, "..");
  const flags = ["--locked", "--profile", "site", "--target", WASM, "--package", "ublc-wasm"];
  execFileSync("cargo", ["build", "--examples", ...flags], { cwd, stdio: "inherit" });
  return resolve(cwd, process.env.CARGO_TARGET_DIR ?? "target", WASM, "site", "examples");
}

/** @param {string | Uint8Array} content */
const hash = (content) => createHash("sha256").update(content).digest("hex").slice(0, 12);

/** @type {(module: Uint8Array<ArrayBuffer>, request: Uint8Array) => Buffer} */
const call = (module, request) =>
  Buffer.from(exchange(new WebAssembly.Instance(new WebAssembly.Module(module)), request));

/**
 * Has the core make the page, as it does for `ublc explore`.
 * @type {(core: Uint8Array<ArrayBuffer>, modules: string[][]) => string}
 */
function page(core, modules) {
  /** @param {string} name */
  const text = (name) => readFileSync(join(WEB, "page", name), "utf8");
  const files = readdirSync(join(WEB, "page"), { recursive: true, encoding: "utf8" })
    .map((name) => name.replaceAll("\\", "/"))
    .filter((name) => /\.(js|css)$/.test(name))
    .sort()
    .map((name) => [name, text(name)]);
  const topic = { about: "page", template: text("index.html"), files, modules };
  return JSON.parse(call(core, Buffer.from(JSON.stringify({ subject: {}, topic }))).toString());
}

const built = process.env.UBLC_MODULES ?? build();
const [core, player, compress, decompress] = ["answerer", "player", "compress", "decompress"].map(
  (name) => readFileSync(join(built, `${name}.wasm`)),
);
const modules = [
  { name: "core", extension: "lzma", bytes: call(compress, core) },
  { name: "decompress", extension: "wasm", bytes: decompress },
  { name: "player", extension: "wasm", bytes: player },
].map((it) => ({ ...it, file: `${it.name}-${hash(it.bytes)}.${it.extension}` }));
const html = page(
  core,
  modules.map((it) => [it.name, it.file]),
);
const script = readFileSync(join(WEB, "build/offline.js"), "utf8");
const offline = { version: hash(html + script), files: modules.map((it) => it.file) };

const out = resolve(process.argv[2] ?? join(WEB, "site"));
mkdirSync(out, { recursive: true });
for (const old of readdirSync(out).filter((name) =>
  /^[a-z]+-[0-9a-f]{12}\.(wasm|lzma)$/.test(name),
)) {
  rmSync(join(out, old));
}
for (const { file, bytes } of modules) writeFileSync(join(out, file), bytes);
writeFileSync(join(out, "index.html"), `${html}<!-- Version ${offline.version} -->\n`);
writeFileSync(
  join(out, "offline.js"),
  script.replace(/\{ version: "".*\}/, JSON.stringify(offline)),
);
console.log(`The site is in ${out}`);
