// Queues input for the Controller and the Mouse, by the rules of crates/host/src/window/input.rs.

import { BUTTONS, KEY, POINTER, SCROLL } from "page/player/protocol.js";

/** @import { Control } from "page/player/protocol.js" */

/**
 * A key or a button goes down or up. Its device is BUTTONS or MOUSE_BUTTONS.
 * @typedef {{ name: string, isDown: boolean, device: number, bit: number }} Change
 */

/** The Controller's buttons, from the lowest bit. */
export const BUTTON_NAMES = ["A", "B", "Select", "Start", "Up", "Down", "Left", "Right"];

/** Any further move replaces the last one, so that a slow program does not fall further behind. */
const MOST_MOVES = 17;

export class Controls {
  /** @type {(Change | Control)[]} What the program has not received yet, in order. */
  #waiting = [];
  /** @type {Map<string, Change>} What is down, as far as the program has been told. */
  #held = new Map();

  /** @type {(name: string, bit: number, device?: number) => void} */
  press(name, bit, device = BUTTONS) {
    this.#waiting.push({ name, isDown: true, device, bit });
  }

  /** @type {(name: string, device?: number) => void} */
  release(name, device = BUTTONS) {
    this.#waiting.push({ name, isDown: false, device, bit: 0 });
  }

  /** @param {(name: string) => boolean} isChosen */
  releaseAll(isChosen = () => true) {
    for (const it of [...this.#held.values(), ...this.#waiting]) {
      if (!Array.isArray(it) && it.isDown && isChosen(it.name)) this.release(it.name, it.device);
    }
  }

  /** Forgets what is waiting, and lets go of what is held. */
  discard() {
    this.#waiting = [];
    this.releaseAll();
  }

  /** @param {string} text */
  type(text) {
    for (const byte of new TextEncoder().encode(text)) this.#waiting.push([KEY, byte, 0]);
  }

  /** @type {(x: number, y: number) => void} */
  point(x, y) {
    const other = this.#waiting.findLastIndex((it) => !Array.isArray(it) || it[0] !== POINTER);
    if (this.#waiting.length - other > MOST_MOVES) this.#waiting.pop();
    this.#waiting.push([POINTER, x, y]);
  }

  /**
   * Consecutive turns of the wheel in one direction count as one notch in each frame.
   * @type {(x: number, y: number) => void}
   */
  scroll(x, y) {
    /** @type {Control} */
    const notch = [SCROLL, Math.sign(x), Math.sign(y)];
    if ((x || y) && String(this.#waiting.at(-1)) !== String(notch)) this.#waiting.push(notch);
  }

  /**
   * The input for one frame. A key or a button changes at most once in it, and later input waits. So
   * a program that polls once a frame sees every press and click.
   */
  take() {
    /** @type {Control[]} */
    const controls = [];
    const changed = new Set();
    let count = 0;
    for (const it of this.#waiting) {
      if (Array.isArray(it)) controls.push(it);
      else if (it.isDown !== this.#held.has(it.name)) {
        if (changed.has(it.name)) break;
        changed.add(it.name);
        if (it.isDown) this.#held.set(it.name, it);
        else this.#held.delete(it.name);
        const held = [...this.#held.values()].filter(({ device }) => device === it.device);
        controls.push([it.device, held.reduce((bits, { bit }) => bits | bit, 0), 0]);
      }
      count++;
    }
    this.#waiting.splice(0, count);
    return controls;
  }
}
