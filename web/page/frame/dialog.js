// A window over the page, which is removed when it closes.

import { button, html } from "page/dom.js";

/** @import { Child } from "page/dom.js" */

/** @type {(title: string, ...children: (Child | Child[])[]) => HTMLDialogElement} */
export function showDialog(title, ...children) {
  const close = button("Close", () => dialog.close());
  const top = html("div", { class: "top" }, html("h2", {}, title), close);
  const dialog = html("dialog", { "aria-label": title }, top, ...children);
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}
