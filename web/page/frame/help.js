// The list of keys and gestures.

import { button, html } from "page/dom.js";

const KEYS = [
  ["→ ←, Page Down, Page Up", "one step forwards or back"],
  ["Shift → ←", "to the next token, node or source line"],
  ["Home, End", "the first step, the last"],
  ["↓ ↑", "point at the next row, node or block"],
  ["Enter, double click", "fold or unfold a node; choose a state or a cell"],
  ["+ − 0", "zoom in, zoom out, fit"],
  ["drag, wheel, Ctrl wheel", "pan, pan, zoom"],
  ["Tab", "the next control; once you type in the editor, it indents"],
  ["Escape, then Tab", "leave the editor"],
];

export function helpDialog() {
  const rows = KEYS.map(([keys, effect]) =>
    html("tr", {}, html("th", { scope: "row" }, keys), html("td", {}, effect)),
  );
  const dialog = html("dialog", { "aria-label": "Keys" }, html("h2", {}, "Keys"));
  dialog.append(
    html("table", {}, rows),
    html("p", {}, "Point at anything to light it up in the other panes. Click to keep it lit."),
    button("Close", () => dialog.close()),
  );
  return dialog;
}
