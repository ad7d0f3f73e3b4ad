// The browser's storage, which all tabs share. Each write is complete when it returns, so a reload at
// any moment loses nothing.

import { notify } from "page/frame/notice.js";

const PREFIX = "ublc/";

/** @type {Map<string, string>} What the browser has refused to store. */
const unsaved = new Map();

/** @type {(key: string) => any} */
export function load(key) {
  try {
    return JSON.parse(unsaved.get(key) ?? localStorage.getItem(PREFIX + key) ?? "null");
  } catch {
    return null;
  }
}

/** @type {(key: string, value: unknown) => void} */
export function save(key, value) {
  const json = JSON.stringify(value);
  try {
    localStorage.setItem(PREFIX + key, json);
    unsaved.delete(key);
  } catch {
    unsaved.set(key, json);
    if (hasUnsavedWork()) {
      notify("The browser's storage is full or turned off. Download your work under Files.");
    }
  }
}

/** @param {string} key */
export function erase(key) {
  unsaved.delete(key);
  if (stored().includes(key)) localStorage.removeItem(PREFIX + key);
}

function stored() {
  try {
    const own = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
    return own.map((key) => key.slice(PREFIX.length));
  } catch {
    return [];
  }
}

/**
 * Returns the rest of each key that has this start, in order.
 * @param {string} start
 */
export function keysAfter(start) {
  const keys = [...new Set([...stored(), ...unsaved.keys()])];
  return keys.flatMap((key) => (key.startsWith(start) ? key.slice(start.length) : [])).sort();
}

/** @param {() => void} listener */
export function onOtherTab(listener) {
  addEventListener("storage", ({ key }) => key?.startsWith(`${PREFIX}file/`) && listener());
}

const hasUnsavedWork = () => [...unsaved.keys()].some((key) => !key.startsWith("setting/"));

addEventListener("beforeunload", (event) => {
  if (hasUnsavedWork()) event.preventDefault();
});
