// Starts the program in a file that standalone.js has made.

import { html } from "page/dom.js";
import { fromBase64, toBase64 } from "page/player/base64.js";
import { workerEngine } from "page/player/engine.js";
import { Player } from "page/player/player.js";

/** @type {{ name: string, rom: string, wasm: string, files: [string, string][] }} */
const given = JSON.parse(document.getElementById("program")?.textContent ?? "");

/** The pages of a site share their storage, so each keeps its files under its own path. */
const PREFIX = `ublc file ${location.pathname} `;
/** This is stored for a file that came with the program and was deleted. It is not base64. */
const DELETED = "-";

const texts = new Map(given.files);
try {
  for (const key of Object.keys(localStorage).filter((it) => it.startsWith(PREFIX))) {
    texts.set(key.slice(PREFIX.length), localStorage.getItem(key) ?? DELETED);
  }
} catch {
  // A browser that is set to store nothing keeps the files only until a reload.
}

/** @type {import("page/player/player.js").Files} */
const files = {
  all: () =>
    [...texts].filter((it) => it[1] !== DELETED).map(([name, text]) => [name, fromBase64(text)]),
  write(name, bytes) {
    const text = toBase64(bytes);
    texts.set(name, text);
    localStorage.setItem(PREFIX + name, text);
  },
  remove(name) {
    texts.set(name, DELETED);
    if (given.files.some((it) => it[0] === name)) localStorage.setItem(PREFIX + name, DELETED);
    else localStorage.removeItem(PREFIX + name);
  },
};

const player = new Player({ engine: workerEngine(fromBase64(given.wasm)), files });
document.body.append(html("main", {}, html("h1", {}, given.name), player.element));
// In a frame, taking the focus would scroll the page around it.
player.start({ rom: fromBase64(given.rom), name: given.name, takesFocus: window === window.top });
