// The buttons, slider and keys that move through steps.

import { html, press, signButton } from "page/dom.js";
import { clamp } from "page/small.js";
import { remember, state } from "page/state.js";

/** @import { Counter } from "page/state.js" */

/** Milliseconds between the steps that play by themselves. */
const PACE = 600;

export class Controls {
  last = 0;
  #timer = 0;
  #slider = html("input", { type: "range", min: 0, "aria-label": "Step" });
  #count = html("output", { class: "count" });
  #play = signButton("Play", "Play or pause", () => this.#togglePlay());

  /**
   * @param {object} options
   * @param {Counter} options.counter The field of the state that holds the step.
   * @param {string} options.unit What a long stride goes to the next of.
   * @param {(step: number) => unknown} options.unitAt Differs from one of those to the next.
   * @param {() => void} options.moved
   * @param {() => number} [options.atCursor] The first step about the editor's cursor.
   */
  constructor(options) {
    this.options = options;
    const { unit, atCursor } = options;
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
      toCursor && signButton("To cursor", "Go to the editor's cursor", toCursor),
      this.#slider,
      this.#count,
    );
  }

  /** An edit may shorten the run for a moment, so the state keeps a step that is past the last. */
  get step() {
    return clamp(state[this.options.counter], 0, this.last);
  }

  /** @param {number} last */
  setLast(last) {
    this.last = last;
    this.#slider.max = String(last);
    this.#slider.value = String(this.step);
    this.#count.value = `${this.step.toLocaleString("en")} / ${last.toLocaleString("en")}`;
  }

  /** @param {number} step */
  moveTo(step) {
    remember({ [this.options.counter]: clamp(step, 0, this.last) });
    this.setLast(this.last);
    this.options.moved();
  }

  /**
   * Goes to the first step of the next unit, or of the one before.
   * @param {1 | -1} way
   */
  #stride(way) {
    const { unitAt } = this.options;
    let step = clamp(this.step + way, 0, this.last);
    while (step > 0 && step < this.last && unitAt(step) === unitAt(step - 1)) step += way;
    this.moveTo(step);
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
