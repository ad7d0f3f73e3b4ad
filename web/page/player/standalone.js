// Makes one HTML file that plays a program, from the modules and styles of this page.

import { toBase64 } from "page/player/base64.js";

/** @import { Files } from "page/player/player.js" */

/** The file can request nothing from anyone. */
const POLICY = [
  "default-src 'none'",
  "script-src 'unsafe-inline' 'wasm-unsafe-eval' data:",
  "style-src 'unsafe-inline'",
  "img-src data:",
  "worker-src blob:",
  "base-uri 'none'",
  "form-action 'none'",
  "require-trusted-types-for 'script'",
].join("; ");

const NEEDED =
  /^page\/(dom\.js|small\.js|site\/(exchange|trust|worker)\.js|player\/(?!standalone\.js))/;

/** Escapes `<`, so that the JSON cannot close its `<script>` element or open an HTML comment. */
const inScript = (/** @type {unknown} */ value) => JSON.stringify(value).replaceAll("<", "\\u003c");

/**
 * @param {object} program
 * @param {Uint8Array} program.rom
 * @param {string} program.name
 * @param {Pick<Files, "all">} program.files The files that the program starts with.
 * @param {ArrayBuffer | Uint8Array | Promise<ArrayBuffer | Uint8Array>} program.wasm
 */
export async function standalone({ rom, name, files, wasm }) {
  const map = JSON.parse(document.querySelector('script[type="importmap"]')?.textContent ?? "");
  const imports = Object.fromEntries(Object.entries(map.imports).filter(([it]) => NEEDED.test(it)));
  const given = {
    name,
    rom: toBase64(rom),
    files: files.all().map(([path, bytes]) => [path, toBase64(bytes)]),
    wasm: toBase64(new Uint8Array(await wasm)),
  };
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${name.replaceAll("&", "&amp;").replaceAll("<", "&lt;")}</title>
<link rel="icon" href="data:,">
<style>${document.querySelector("style")?.textContent}</style>
<script type="importmap">${inScript({ imports })}</script>
<script type="application/json" id="program">${inScript(given)}</script>
<script type="module">import "page/player/main.js";</script>
</head>
<body class="player-page"><noscript>This program needs JavaScript.</noscript></body>
</html>
`;
}
