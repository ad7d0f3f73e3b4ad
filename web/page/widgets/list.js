// A list of any length, of which only the rows in the window exist.

import { html, press, refill } from "page/dom.js";
import { Links } from "page/pointer.js";
import { clamp } from "page/small.js";
import { typeScale } from "page/widgets/paint.js";

/** @import { Place } from "page/answers.js" */
/** @import { Pointer, Test } from "page/pointer.js" */

/**
 * @typedef {object} Rows
 * @property {number} count
 * @property {number} columns The characters in the longest row.
 * @property {(row: number) => HTMLElement} draw
 * @property {(row: number) => (Place | null)[]} places
 * @property {HTMLElement} [header]
 */

/** The height of a row in pixels, at the usual size of type. */
const ROW = 21;

export class List {
  /** @type {Rows} */
  #rows = { count: 0, columns: 0, draw: () => html("div"), places: () => [] };
  #header = html("div", { class: "header" });
  #sheet = html("div", { class: "sheet" });
  /** The row that the keyboard or a step is at. */
  #current = -1;
  /** @type {(Place | null)[]} Those of every row. */
  #places = [];
  #isDrawn = false;
  #rowHeight = ROW;

  /**
   * @param {string} name
   * @param {Pointer} pointer
   * @param {boolean} follows Whether it scrolls to what is pointed at.
   */
  constructor(name, pointer, follows = true) {
    const attributes = { class: "list", tabindex: 0, role: "group", "aria-label": name };
    this.element = html("div", attributes, this.#header, this.#sheet);
    this.links = new Links(this.element, pointer, {
      places: () => this.#places,
      seek: (_, test) => follows && this.#seek(test()),
    });
    this.element.addEventListener("scroll", () => this.#draw());
    new ResizeObserver(() => {
      this.#measure();
      this.moveTo(this.#current);
    }).observe(this.element);
    const [ArrowUp, ArrowDown] = [-1, 1].map((way) => () => {
      const from = this.#inView()(this.#current) ? this.#current + way : this.#firstInView;
      this.moveTo(clamp(from, 0, this.#rows.count - 1));
      const place = this.#rows.count ? this.#rows.places(this.#current).findLast(Boolean) : null;
      pointer.pin(place ?? null, this.element);
    });
    this.element.addEventListener("keydown", (event) => press(event, { ArrowUp, ArrowDown }));
  }

  /** @param {Rows} rows */
  show(rows) {
    [this.#rows, this.#current] = [rows, -1];
    this.#places = Array.from({ length: rows.count }, (_, row) => rows.places(row)).flat();
    refill(this.#header, rows.header);
    this.#measure();
    this.#sheet.style.minWidth = this.#header.style.minWidth = `${rows.columns + 2}ch`;
    this.#isDrawn = false;
    this.links.follow("pin");
    if (!this.#isDrawn) this.#draw();
  }

  #measure() {
    this.#rowHeight = Math.round(ROW * typeScale());
    this.element.style.setProperty("--row", `${this.#rowHeight}px`);
    this.#sheet.style.height = `${this.#rows.count * this.#rowHeight}px`;
  }

  /** @param {number} row */
  moveTo(row) {
    this.#current = row;
    if (row >= 0 && !this.#inView()(row)) this.#scrollTo(row);
    this.#draw();
  }

  get #firstInView() {
    return Math.ceil(this.element.scrollTop / this.#rowHeight);
  }

  /** @returns {(row: number) => boolean} */
  #inView() {
    const bottom = this.element.scrollTop + this.element.clientHeight - this.#header.offsetHeight;
    const first = this.#firstInView;
    return (row) => row >= first && (row + 1) * this.#rowHeight <= bottom;
  }

  /** @param {number} row */
  #scrollTo(row) {
    this.element.scrollTop =
      (row - Math.floor(this.element.clientHeight / this.#rowHeight / 3)) * this.#rowHeight;
  }

  /** @param {Test} belongs */
  #seek(belongs) {
    const { count, places } = this.#rows;
    const rows = Array.from(Array(count).keys()).filter((row) => places(row).some(belongs));
    if (rows.length === 0) return;
    if (!rows.some(this.#inView())) this.#scrollTo(rows[0]);
    this.#draw();
    const word = this.#sheet.querySelector(".row > .lit");
    const right = word instanceof HTMLElement ? word.offsetLeft + word.offsetWidth : 0;
    this.element.scrollLeft = right + 20 - this.element.clientWidth;
  }

  #draw() {
    const first = Math.max(0, this.#firstInView - 4);
    const last = Math.min(
      this.#rows.count,
      first + this.element.clientHeight / this.#rowHeight + 8,
    );
    const drawn = [];
    for (let row = first; row < last; row++) {
      const element = this.#rows.draw(row);
      element.classList.add("row");
      element.classList.toggle("current", row === this.#current);
      element.style.top = `${row * this.#rowHeight}px`;
      drawn.push(element);
    }
    refill(this.#sheet, drawn);
    this.#isDrawn = true;
    this.links.light();
  }
}

/**
 * The characters in the longest of some texts.
 * @type {<T>(items: T[], text: (item: T) => string) => number}
 */
export function longest(items, text) {
  return items.reduce((most, item) => Math.max(most, text(item).length), 0);
}

/** @type {(text: string, columns: number, kind?: string) => HTMLElement} */
export function cell(text, columns, kind = "") {
  return html("span", { class: `cell ${kind}`, style: `width:${columns + 2}ch` }, text);
}
