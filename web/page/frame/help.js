// The list of keys and gestures.

import { html } from "page/dom.js";
import { showDialog } from "page/frame/dialog.js";

const KEYS = [
  ["→ ←, Page Down, Page Up", "one step forwards or back"],
  ["Shift → ←", "to the next token, node or source line"],
  ["Home, End", "the first step, the last"],
  ["↓ ↑", "point at the next row, node or block"],
  ["Enter, double click", "fold or unfold a node; choose a state or a cell"],
  ["+ − 0", "zoom in, zoom out, fit"],
  ["drag, wheel, Ctrl wheel", "pan, pan, zoom"],
  ["Tab", "the next control; once you type in the editor, it indents"],
  ["Ctrl Z, Ctrl Y", "undo and redo, for each file"],
  ["Ctrl S", "download the file in the editor"],
  ["Escape, then Tab", "leave the editor"],
];

export function showHelp() {
  const rows = KEYS.map(([keys, effect]) =>
    html("tr", {}, html("th", { scope: "row" }, keys), html("td", {}, effect)),
  );
  showDialog(
    "Keys",
    html("table", {}, rows),
    html("p", {}, "Point at anything to light it up in the other panes. Click to keep it lit."),
  );
}
