// A pane holds one view at a time, and keeps it up with the text.

import { Declined, stopWork } from "page/ask.js";
import { button, fill, html, prose } from "page/dom.js";

/** @import { Pointer } from "page/pointer.js" */
/** @import { Controls } from "page/steppers/controls.js" */

/**
 * @typedef {object} View
 * @property {HTMLElement} element
 * @property {HTMLElement[]} [tools] They stay usable when the view has nothing to show.
 * @property {() => unknown[]} needs Answers, as promises, and whatever else the drawing depends on.
 * @property {(...needs: any[]) => void} draw Is called when one of those has changed.
 * @property {Controls} [controls]
 */
/** @typedef {{ pointer: Pointer, refresh: () => void }} Context */
/** @typedef {{ name: string, make: (context: Context) => View }} Kind */

/** Milliseconds after which a wait is shown. */
const PATIENCE = 400;

/** Loads a view's needs and draws it, with one round at a time however fast the user types. */
export class Loader {
  #isBusy = false;
  #isOutdated = false;
  /** @type {unknown[]} */
  #drawn = [];

  /**
   * @param {View} view
   * @param {(reason: string, isTooLarge?: boolean) => void} report Is given why nothing was drawn, or else "".
   */
  constructor(view, report) {
    this.view = view;
    this.report = report;
  }

  async refresh() {
    this.#isOutdated = true;
    if (this.#isBusy) return;
    this.#isBusy = true;
    this.view.element.ariaBusy = "true";
    const timer = setTimeout(() => this.view.element.classList.add("slow"), PATIENCE);
    try {
      while (this.#isOutdated) await this.#round();
    } finally {
      clearTimeout(timer);
      this.view.element.classList.remove("slow");
      this.#isBusy = false;
      this.view.element.ariaBusy = null;
    }
  }

  async #round() {
    this.#isOutdated = false;
    try {
      const needs = await Promise.all(this.view.needs());
      if (this.#isOutdated || !this.view.element.isConnected) return;
      this.report("");
      if (needs.some((need, index) => need !== this.#drawn[index])) this.view.draw(...needs);
      this.#drawn = needs;
    } catch (error) {
      if (!(error instanceof Declined)) throw error;
      if (this.#isOutdated || !this.view.element.isConnected) return;
      // The reason may take the place of what was drawn.
      this.#drawn = [];
      this.report(error.message, error.isTooLarge);
    }
  }
}

export class Pane {
  /** @type {Kind | undefined} */
  #kind;
  /** @type {Loader | undefined} */
  #loader;
  /** @type {object | undefined} Stands for the open file. */
  #file;
  /** @type {object | undefined} The file that the drawing is of. */
  #drawnFile;
  #tools = html("div", { class: "tools" });
  #banner = html("p", { class: "banner", role: "status" });
  #body = html("div", { class: "body" });
  #waiting = html("p", { class: "waiting" }, "Working… ", button("Stop", stopWork));

  /**
   * @param {string} name
   * @param {HTMLElement} heading
   * @param {Pointer} pointer
   */
  constructor(name, heading, pointer) {
    this.pointer = pointer;
    const parts = [html("div", { class: "bar" }, heading), this.#tools, this.#banner, this.#body];
    this.element = html("section", { class: "pane", "aria-label": name }, parts, this.#waiting);
  }

  get view() {
    return this.#loader?.view;
  }

  /** @type {(kind: Kind, file: object) => void} */
  show(kind, file) {
    this.#file = file;
    if (kind !== this.#kind) {
      this.#kind = kind;
      this.pointer.forget(this.#body);
      const view = kind.make({ pointer: this.pointer, refresh: () => this.#loader?.refresh() });
      this.#loader = new Loader(view, (...why) => this.#report(...why));
      this.#report("");
      fill(this.#tools, view.tools ?? []);
      fill(this.#body, view.element);
    }
    this.#loader?.refresh();
  }

  /**
   * The last drawing stays, faded, so that half a line of typing does not empty the pane. A drawing
   * of another file, or of a far smaller text, would only mislead.
   * @param {string} reason
   */
  #report(reason, isTooLarge = false) {
    if (!reason) this.#drawnFile = this.#file;
    if (isTooLarge) this.#drawnFile = undefined;
    this.#body.classList.toggle("foreign", this.#drawnFile !== this.#file);
    fill(this.#banner, prose(reason));
    this.#body.classList.toggle("stale", reason !== "");
    this.#body.inert = reason !== "";
  }
}
