// The other files that a program needs: those that go with its questions and its links, and those that
// it reads and writes when it plays.

import { toBase64 } from "page/bytes.js";
import { find, linked, shelves } from "page/files/documents.js";
import { bytesOf, deleteFile, keepFile, keptOf, myFile, myNames } from "page/files/mine.js";
import { notify } from "page/frame/notice.js";
import { state } from "page/state.js";

/** @import { Kept } from "page/files/mine.js" */

const fromLink = () => (shelves.program === "link" ? linked.program : new Map());
const visibleNames = () => [...new Set([...fromLink().keys(), ...myNames()])];

/** @type {(name: string) => Kept} */
const visible = (name) => fromLink().get(name) ?? myFile(name) ?? {};

/**
 * Returns the files whose names stand in quotes in the program, or in those files in turn. Each has its
 * bytes in base64.
 * @returns {[string, string][]}
 */
export function attachments() {
  const { name, text } = state.program;
  if (find("program", shelves.program, name)?.isBesideDisk) return [];
  const unused = new Set(visibleNames().filter((other) => other !== name));
  /** @type {[string, string][]} */
  const found = [];
  const texts = [text];
  for (const source of texts) {
    for (const other of unused) {
      const last = `${other.split("/").pop()}"`;
      if (!source.includes(`"${last}`) && !source.includes(`/${last}`)) continue;
      unused.delete(other);
      const kept = visible(other);
      found.push([other, kept.bytes ?? toBase64(bytesOf(kept))]);
      if (/\.ubl$/i.test(other)) texts.push(kept.text ?? "");
    }
  }
  return found;
}

/** Returns the folder of a program that plays. It can read every file beside it, but changes only its own. */
export function playFolder() {
  const folder = state.program.name.replace(/[^/]*$/, "");
  /** @type {(name: string, act: (path: string) => void) => void} */
  const unlessTyped = (name, act) => {
    const old = myFile(folder + name);
    if (!old || old.isOutput) act(folder + name);
    else notify(`The program's change to your file “${name}” lasts only for this run.`);
  };
  return {
    /** @returns {[string, Uint8Array][]} */
    all: () =>
      visibleNames()
        .filter((name) => name.startsWith(folder))
        .map((name) => [name.slice(folder.length), bytesOf(visible(name))]),
    /** @type {(name: string, bytes: Uint8Array) => void} */
    write: (name, bytes) =>
      unlessTyped(name, (path) => keepFile(path, { ...keptOf(bytes), isOutput: true })),
    /** @param {string} name */
    remove: (name) => unlessTyped(name, deleteFile),
  };
}
