// Turns the keys that are pressed on the screen into input for the Controller.

/** @import { Controls } from "page/player/controls.js" */

/** The key of each button, from the lowest bit. */
const BUTTON_KEYS = "Control Alt Shift Home ArrowUp ArrowDown ArrowLeft ArrowRight".split(" ");

/** @type {Record<string, string | undefined>} */
const TYPED = { Backspace: "\b", Tab: "\t", Enter: "\r", Escape: "\x1b", Delete: "\x7f" };

/**
 * @param {HTMLElement} element
 * @param {Controls} controls
 */
export function listenToKeys(element, controls) {
  // Someone who is only tabbing through the page passes on. Once the screen is in use, Tab is the
  // program's, and Shift+Tab leaves.
  let isInUse = false;
  /** A key is known by its position, because Shift can change its meaning while it is down. */
  const nameOf = (/** @type {KeyboardEvent} */ event) => `key ${event.code}`;
  element.addEventListener("pointerdown", () => {
    isInUse = true;
  });
  element.addEventListener("keydown", (event) => {
    const { key } = event;
    if (key === "Tab" && (event.shiftKey || !isInUse)) return;
    // On X11, Shift turns Alt into Meta.
    const bit = BUTTON_KEYS.indexOf(key === "Meta" && event.code.startsWith("Alt") ? "Alt" : key);
    if (bit < 0 && event.metaKey) {
      // The browser keeps its ⌘ shortcuts, and macOS reports no release while ⌘ is down.
      return controls.releaseAll((name) => name.startsWith("key "));
    }
    const text = TYPED[key] ?? ([...key].length === 1 ? key : "");
    if (bit >= 0) controls.press(nameOf(event), 1 << bit);
    else if (text) controls.type(text);
    else return;
    isInUse ||= key !== "Shift";
    event.preventDefault();
  });
  element.addEventListener("keyup", (event) => {
    controls.release(nameOf(event));
    // Some browsers open their menu when Alt is released.
    if (event.key === "Alt") event.preventDefault();
  });
  element.addEventListener("blur", () => {
    isInUse = false;
    // A finger may still be on the pad.
    controls.releaseAll((name) => !name.startsWith("pad "));
  });
}
