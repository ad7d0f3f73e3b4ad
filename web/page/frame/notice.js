// A short message that floats over the page for a while.

import { fill, html } from "page/dom.js";

/** Enough for a slow reader. */
const MILLISECONDS_PER_CHARACTER = 120;

export const notice = html("p", { class: "notice", role: "status" });
let timer = 0;

/** @param {string} text */
export function notify(text) {
  fill(notice, text);
  clearTimeout(timer);
  timer = setTimeout(() => fill(notice), 1000 + MILLISECONDS_PER_CHARACTER * text.length);
}
