// The Controller's buttons and a way to type, for devices that have no keyboard.

import { html, VERBATIM } from "page/dom.js";
import { BUTTON_NAMES } from "page/player/controls.js";

/** @import { Controls } from "page/player/controls.js" */

/** @type {Record<string, string | undefined>} */
const SIGNS = { Up: "↑", Down: "↓", Left: "←", Right: "→" };

/** @param {Controls} controls */
export function pad(controls) {
  const buttons = BUTTON_NAMES.map((name, index) => {
    const attributes = { type: "button", "aria-label": name, style: `grid-area: ${name}` };
    const element = html("button", attributes, SIGNS[name] ?? name);
    const press = () => controls.press(`pad ${name}`, 1 << index);
    const release = () => controls.release(`pad ${name}`);
    element.addEventListener("pointerdown", (event) => {
      element.setPointerCapture(event.pointerId);
      press();
    });
    element.addEventListener("lostpointercapture", release);
    element.addEventListener("contextmenu", (event) => event.preventDefault());
    // A keyboard or a screen reader clicks with no pointer.
    element.addEventListener("click", (event) => {
      if (event.detail > 0) return;
      press();
      release();
    });
    return element;
  });
  const attributes = { class: "player-pad", role: "group", "aria-label": "Controller" };
  return html("div", attributes, buttons, typingField(controls));
}

/**
 * A phone's keyboard reports few keys, and rewrites whole words. So the program gets the keys that
 * would turn the field's old text into its new one.
 * @param {Controls} controls
 */
function typingField(controls) {
  const label = { "aria-label": "Type to the program", placeholder: "Type" };
  const field = html("input", { type: "text", ...label, ...VERBATIM });
  /** @type {string[]} */
  let sent = [];
  field.addEventListener("input", () => {
    const now = [...field.value];
    let same = 0;
    while (same < sent.length && sent[same] === now[same]) same++;
    controls.type("\b".repeat(sent.length - same) + now.slice(same).join(""));
    sent = now;
  });
  field.addEventListener("keydown", ({ key }) => {
    if (key === "Backspace" && !field.value) controls.type("\b");
    if (key !== "Enter") return;
    controls.type("\r");
    [field.value, sent] = ["", []];
  });
  return field;
}
