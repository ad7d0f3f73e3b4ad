// The layout of a tab: the editor over a small pane, and the main pane beside them. A narrow screen
// shows one of the three at a time.

import { button, html, press } from "page/dom.js";
import { among, clamp } from "page/small.js";
import { change, onChange, remember, state } from "page/state.js";

/** @import { Offer } from "page/frame/saving.js" */
/**
 * @typedef {object} Workspace
 * @property {HTMLElement} element
 * @property {() => void} update
 * @property {(event: KeyboardEvent) => void} [press]
 * @property {() => void} [enter] Is called when its element has come back into the page.
 * @property {() => Offer[]} [offers] What can be downloaded.
 */

/**
 * @param {HTMLElement} source
 * @param {HTMLElement} small
 * @param {HTMLElement} main
 * @param {number} share The editor's, of the height, in percent.
 * @param {string} smallName
 */
export function arrange(source, small, main, share, smallName) {
  const left = divided(source, small, "rows", () => share);
  // Equations and actions make long lines.
  const width = () =>
    state.tab !== "program" && /\.(sdd|lalrpop)$/i.test(state.grammar.name) ? 46 : 38;
  const choices = [
    ["source", "Text"],
    ["main", "Result"],
    ["small", smallName],
  ].map(([pane, name]) => button(name, () => change({ pane }), { value: pane }));
  const switcher = html("div", { class: "switcher", role: "group", "aria-label": "Pane" }, choices);
  const element = html(
    "div",
    { class: "workspace" },
    html("h2", { class: "unseen" }, "Workspace"),
    divided(left, main, "columns", width),
    switcher,
  );
  const show = () => {
    element.dataset.pane = among(["main", "source", "small"], state.pane);
    for (const it of choices) it.ariaPressed = String(it.value === element.dataset.pane);
  };
  onChange(show);
  show();
  return element;
}

/**
 * Two elements with a bar between them that can be dragged.
 * @param {HTMLElement} first
 * @param {HTMLElement} second
 * @param {"rows" | "columns"} way
 * @param {() => number} usual
 */
function divided(first, second, way, usual) {
  const bar = html("div", {
    role: "separator",
    tabindex: 0,
    "aria-label": "Resize the panes",
    "aria-orientation": way === "rows" ? "horizontal" : "vertical",
  });
  const element = html("div", { class: `divided ${way}` }, first, bar, second);
  const share = () => clamp(state[way] || usual(), 10, 95);
  const show = () => {
    bar.ariaValueNow = String(share());
    element.style.setProperty(`--${way}-share`, `${share()}%`);
  };
  /** @param {number} percent */
  const resize = (percent) => {
    remember({ [way]: Math.round(clamp(percent, 10, 95)) });
    show();
  };
  onChange(show);
  show();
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
