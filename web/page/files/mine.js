// The user's own files, which the browser keeps across visits.

import { decode, fromBase64, toBase64 } from "page/bytes.js";
import { erase, keysAfter, load, onOtherTab, save } from "page/files/storage.js";

/**
 * People keep these, so every later page must read them.
 * @typedef {object} Kept
 * @property {string} [text]
 * @property {string} [bytes] In base64, for a file that is not text.
 * @property {string | null} [input]
 * @property {Record<string, string>} [written] The answers to its exercises.
 * @property {boolean} [isBesideDisk] Whether it uses the files beside the one that `ublc explore` opened.
 * @property {boolean} [isOutput] Whether a running program wrote it, and nobody has edited it since.
 */

export const myNames = () => keysAfter("file/");

/** @type {(name: string) => Kept | null} */
export const myFile = (name) => load(`file/${name}`);

/** @type {Map<string, boolean>} The menus of files need this at each key, and a file can be large. */
const textual = new Map();
onOtherTab(() => textual.clear());

/** @param {string} name */
export function isText(name) {
  if (!textual.has(name)) textual.set(name, myFile(name)?.text !== undefined);
  return textual.get(name);
}

/** @type {(name: string, kept: Kept) => void} */
export function keepFile(name, kept) {
  textual.set(name, kept.text !== undefined);
  save(`file/${name}`, kept);
}

/** @param {string} name */
export function deleteFile(name) {
  textual.delete(name);
  erase(`file/${name}`);
}

/** @type {(kept: Kept) => Uint8Array<ArrayBuffer>} */
export const bytesOf = ({ text, bytes }) =>
  bytes === undefined ? new TextEncoder().encode(text) : fromBase64(bytes);

/** @type {(bytes: Uint8Array) => Kept} */
export function keptOf(bytes) {
  const text = decode(bytes);
  return text === undefined ? { bytes: toBase64(bytes) } : { text };
}

/** @type {(a: Kept | null, b: Kept) => boolean} */
export const isSame = (a, b) => a !== null && a.text === b.text && a.bytes === b.bytes;

/**
 * Returns the name, or one like it that no file and no folder has. It is still a valid module's name.
 * @param {string} name
 */
export function freeName(name) {
  const taken = myNames();
  const [, stem, extension] = name.match(/^(.*?)(?:_\d+)?(\.[^./]*)?$/s) ?? [];
  let free = name;
  for (let number = 2; taken.some((it) => it === free || it.startsWith(`${free}/`)); number++) {
    free = `${stem}_${number}${extension ?? ""}`;
  }
  return free;
}

/**
 * Adds files that belong together, and replaces none. If a name is taken by another file, they all go
 * into a new folder, where they still find each other. Returns what then stands before each name.
 * @param {[name: string, kept: Kept][]} files
 */
export function addTogether(files) {
  const clashes = files.some(([name, kept]) => myFile(name) && !isSame(myFile(name), kept));
  const folder = clashes ? `${freeName("copy")}/` : "";
  for (const [name, kept] of files) keepFile(folder + name, { ...myFile(folder + name), ...kept });
  return folder;
}
