// The layout of a tab: the editor over a small pane, and the main pane beside them.

import { html, press } from "page/dom.js";
import { clamp } from "page/small.js";

/**
 * @typedef {object} Workspace
 * @property {HTMLElement} element
 * @property {() => void} update
 * @property {(event: KeyboardEvent) => void} press
 */

/**
 * @param {HTMLElement} editor
 * @param {HTMLElement} small
 * @param {HTMLElement} main
 * @param {number} share The editor's, of the height, in percent.
 */
export function arrange(editor, small, main, share) {
  const left = divided(editor, small, "rows");
  left.style.setProperty("--usual", `${share}%`);
  return divided(left, main, "columns");
}

/**
 * Two elements with a bar between them that can be dragged.
 * @param {HTMLElement} first
 * @param {HTMLElement} second
 * @param {"rows" | "columns"} way
 */
function divided(first, second, way) {
  const bar = html("div", {
    role: "separator",
    tabindex: 0,
    "aria-label": "Resize the panes",
    "aria-orientation": way === "rows" ? "horizontal" : "vertical",
  });
  const element = html("div", { class: `divided ${way}` }, first, bar, second);
  /** @param {number} percent */
  const resize = (percent) => {
    bar.ariaValueNow = String(Math.round(clamp(percent, 10, 95)));
    element.style.setProperty(`--${way}-share`, `${clamp(percent, 10, 95)}%`);
  };
  const share = () =>
    100 *
    (way === "rows"
      ? first.offsetHeight / element.offsetHeight
      : first.offsetWidth / element.offsetWidth);
  bar.addEventListener("focus", () => resize(share()));
  bar.addEventListener("pointerdown", (event) => bar.setPointerCapture(event.pointerId));
  bar.addEventListener("pointermove", (event) => {
    if (!bar.hasPointerCapture(event.pointerId)) return;
    const { x, y, width, height } = element.getBoundingClientRect();
    resize(100 * (way === "rows" ? (event.clientY - y) / height : (event.clientX - x) / width));
  });
  const [less, more] = [-5, 5].map((step) => () => resize(share() + step));
  bar.addEventListener("keydown", (event) => {
    press(event, { ArrowLeft: less, ArrowUp: less, ArrowRight: more, ArrowDown: more });
  });
  return element;
}
