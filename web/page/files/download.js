// Gives a file to the user.

import { html } from "page/dom.js";

/** @type {(name: string, content: string | Uint8Array<ArrayBuffer>) => void} */
export function download(name, content) {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  html("a", { href, download: name.split("/").pop() }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** @type {(name: string, extension: string) => string} */
export const withExtension = (name, extension) => name.replace(/(\.[^./]*)?$/, extension);
