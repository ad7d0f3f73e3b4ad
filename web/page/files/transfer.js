// Brings files in from the user's disk.

import { followStorage, kindOf, open } from "page/files/documents.js";
import { addTogether, keptOf } from "page/files/mine.js";
import { notify } from "page/frame/notice.js";
import { counted } from "page/small.js";

/** @import { Kept } from "page/files/mine.js" */

/** The core takes no longer text. */
const MOST_BYTES = 1 << 20;

/** @param {File[]} chosen */
export async function addFiles(chosen) {
  /** @type {[string, Kept][]} */
  const files = [];
  const refusals = [];
  for (const file of chosen) {
    const buffer = file.size <= MOST_BYTES && (await file.arrayBuffer().catch(() => null));
    if (buffer === false) refusals.push(`“${file.name}” is larger than 1 MiB.`);
    else if (!buffer) refusals.push(`“${file.name}” is a folder, or cannot be read.`);
    // Only the symbols of a Yacc file must be UTF-8.
    else if (/\.yy?$/i.test(file.name)) files.push([file.name, { text: await file.text() }]);
    else files.push([file.name, keptOf(new Uint8Array(buffer))]);
  }
  const folder = addTogether(files);
  const texts = files.filter(([, kept]) => kept.text !== undefined);
  const programs = texts.filter(([name]) => kindOf(name) === "program");
  const first = programs.find(([, it]) => it.text?.includes("main(")) ?? programs[0] ?? texts[0];
  if (first) open(kindOf(first[0]), "mine", folder + first[0]);
  else followStorage();
  for (const [name, kept] of files) {
    if (kept.bytes && /\.(ubl|sdd|lalrpop|txt)$/i.test(name)) {
      refusals.push(`“${name}” is not UTF-8, so it cannot be edited; save it as UTF-8.`);
    }
  }
  const where = folder && ` They are in “${folder}”, since you have other files with such names.`;
  const added = files.length ? [`Added ${counted(files.length, "file")}.${where}`] : [];
  notify([...added, ...refusals].join(" "));
}

export function acceptDrops() {
  addEventListener("dragover", (event) => {
    if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
  });
  addEventListener("drop", (event) => {
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    addFiles([...event.dataTransfer.files]);
  });
}
