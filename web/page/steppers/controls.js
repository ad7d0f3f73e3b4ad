// The buttons, slider and keys that move through steps.

import { Declined } from "page/ask.js";
import { html, press, signButton } from "page/dom.js";
import { clamp } from "page/small.js";
import { remember, state } from "page/state.js";

/** @import { Counter } from "page/state.js" */

/** @typedef {{ get: () => number, set: (step: number) => void }} Position */

/** Milliseconds between the steps that play by themselves. */
const PACE = 600;

export class Controls {
  last = 0;
  #timer = 0;
  /** Counts the moves, so that a stride that is still searching gives way to a later move. */
  #moves = 0;
  /** @type {Position} */
  #position;
  #slider = html("input", { type: "range", min: 0, "aria-label": "Step" });
  #count = html("output", { class: "count" });
  #play = signButton("Play", "Play or pause", () => this.#togglePlay());

  /**
   * @param {object} options
   * @param {Counter | Position} options.counter The field of the state that holds the step, or a
   *   way to read and write it there.
   * @param {number} [options.countsFrom] The number that is shown for the first step.
   * @param {string} options.unit What a long stride goes to the next of.
   * @param {(step: number) => unknown} [options.unitAt] Differs from one of those to the next. It is
   *   a promise if the step must be fetched.
   * @param {(way: 1 | -1) => void} [options.stride] Makes the stride, if there is no `unitAt`.
   * @param {() => void} options.moved
   * @param {() => number} [options.atCursor] The first step about the editor's cursor.
   */
  constructor(options) {
    this.options = options;
    const { counter, unit, atCursor } = options;
    this.#position =
      typeof counter === "string"
        ? { get: () => state[counter], set: (step) => remember({ [counter]: step }) }
        : counter;
    const toCursor = atCursor && (() => this.moveTo(atCursor()));
    this.#slider.addEventListener("input", () => this.moveTo(Number(this.#slider.value)));
    this.element = html(
      "div",
      { class: "controls" },
      signButton("|‹", "First step", () => this.moveTo(0)),
      signButton("‹‹", `Back one ${unit}`, () => this.#stride(-1)),
      signButton("‹ Back", "Step back", () => this.moveTo(this.step - 1)),
      signButton("Step ›", "Step forwards", () => this.moveTo(this.step + 1)),
      signButton("››", `On to the next ${unit}`, () => this.#stride(1)),
      signButton("›|", "Last step", () => this.moveTo(this.last)),
      this.#play,
      toCursor && signButton("To cursor", "Go to cursor in the editor", toCursor),
      html("span", { class: "progress" }, this.#slider, this.#count),
    );
  }

  /** An edit may shorten the run for a moment, so the state keeps a step that is past the last. */
  get step() {
    return clamp(this.#position.get(), 0, this.last);
  }

  /** @param {number} last */
  setLast(last) {
    if (last !== this.last) this.#moves++;
    this.last = last;
    this.#slider.max = String(last);
    this.#display(this.step);
  }

  /** @param {number} step */
  #display(step) {
    const { countsFrom = 0 } = this.options;
    const numbers = [step, this.last].map((it) => (it + countsFrom).toLocaleString("en"));
    this.#slider.value = String(step);
    this.#slider.ariaValueText = numbers.join(" of ");
    this.#count.value = numbers.join(" / ");
  }

  /** @param {number} step */
  moveTo(step) {
    this.#moves++;
    this.#position.set(clamp(step, 0, this.last));
    this.#display(this.step);
    this.options.moved();
  }

  /**
   * Goes to the first step of the next unit, or of the one before. While it fetches steps, the
   * counter shows how far it has come.
   * @param {1 | -1} way
   */
  async #stride(way) {
    const { unitAt, stride } = this.options;
    if (!unitAt) return stride?.(way);
    const move = ++this.#moves;
    let step = clamp(this.step + way, 0, this.last);
    for (; step > 0 && step < this.last; step += way) {
      let units = [step, step - 1].map(unitAt);
      if (units.some((it) => it instanceof Promise)) {
        this.#display(step);
        units = await this.#fetch(units);
        if (move !== this.#moves || !this.element.isConnected) return;
      }
      if (units[0] !== units[1]) break;
    }
    this.moveTo(step);
  }

  /**
   * A step that cannot be fetched differs from every other, so a stride ends there.
   * @param {unknown[]} units
   */
  async #fetch(units) {
    this.element.ariaBusy = "true";
    try {
      return await Promise.all(units);
    } catch (error) {
      if (error instanceof Declined) return [NaN, NaN];
      throw error;
    } finally {
      this.element.ariaBusy = null;
    }
  }

  #togglePlay(plays = !this.#timer) {
    clearInterval(this.#timer);
    this.#play.textContent = plays ? "Pause" : "Play";
    const advance = () => {
      if (!this.element.isConnected || this.step === this.last) this.#togglePlay(false);
      else this.moveTo(this.step + 1);
    };
    this.#timer = plays ? setInterval(advance, PACE) : 0;
    if (plays && this.step === this.last) this.moveTo(0);
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    if (this.element.closest(".stale")) return;
    /** @type {(way: 1 | -1) => () => void} */
    const go = (way) => () => (event.shiftKey ? this.#stride(way) : this.moveTo(this.step + way));
    press(event, {
      ArrowRight: go(1),
      ArrowLeft: go(-1),
      // A presenter's clicker sends these.
      PageDown: go(1),
      PageUp: go(-1),
      Home: () => this.moveTo(0),
      End: () => this.moveTo(this.last),
    });
  }
}

/** The words about the current step. A long account scrolls, so the keyboard must reach it. */
export function storyElement(kind = "") {
  const attributes = { role: "group", "aria-label": "This step", "aria-live": "polite" };
  return html("div", { class: `story ${kind}`, tabindex: 0, ...attributes });
}
