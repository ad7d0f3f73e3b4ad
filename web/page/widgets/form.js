// A question: its task, what is given, and a table of fields for the answer.

import { button, fill, html, menu, press, prose, VERBATIM } from "page/dom.js";
import { block } from "page/widgets/document.js";

/** @import { Field, Paper } from "page/answers.js" */
/** @typedef {HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement} Control */

/** A form of states gains this many rows at a time, up to the most that are marked. */
const [MORE_ROWS, MOST_ROWS] = [4, 148];

export class Form {
  /** @type {Paper} */
  #paper;
  /** @type {() => void} */
  #changed;
  /** @type {Control[][]} */
  #controls = [];
  #body;

  /**
   * @param {Paper} paper
   * @param {string[][]} written
   * @param {() => void} changed
   */
  constructor(paper, written, changed) {
    [this.#paper, this.#changed] = [paper, changed];
    const { task, given, corner, columns, groups, rows, can_grow } = paper;
    const [isSingle, isBoxes] = [!rows[0][0], can_grow && columns.length === 1];
    this.#body = isSingle || isBoxes ? html("div", { class: isBoxes && "boxes" }) : html("tbody");
    const spans = groups.map(([name, colspan]) => html("th", { colspan, scope: "colgroup" }, name));
    const names = columns.map((name) => html("th", { scope: "col" }, name));
    const head = html(
      "thead",
      {},
      groups.length > 0 && html("tr", {}, html("td"), spans),
      html("tr", {}, html(corner ? "th" : "td", {}, corner), names),
    );
    const fields = isSingle || isBoxes ? this.#body : html("table", {}, head, this.#body);
    const grow = () => this.#addRows(Math.min(this.#controls.length + MORE_ROWS, MOST_ROWS));
    this.element = html(
      "div",
      { class: "question" },
      html("p", {}, prose(task)),
      html("div", { class: "stated" }, given.map(block)),
      html("div", { class: "form" }, fields),
      can_grow && button("More states", grow),
    );
    this.show(written);
  }

  /** @returns {string[][]} */
  get rows() {
    return this.#controls.map((row) => row.map((it) => it.value));
  }

  /** @param {string[][]} written */
  show(written) {
    const { rows, can_grow } = this.#paper;
    this.#controls = [];
    fill(this.#body);
    this.#addRows(
      can_grow ? Math.min(Math.max(rows.length, written.length), MOST_ROWS) : rows.length,
    );
    for (const [row, controls] of this.#controls.entries()) {
      for (const [column, it] of controls.entries()) it.value = written[row]?.[column] ?? "";
    }
  }

  /** @param {[number, number][]} cells */
  highlight(cells) {
    for (const control of this.#controls.flat()) control.ariaInvalid = null;
    for (const [row, column] of cells)
      this.#controls[row]?.[column]?.setAttribute("aria-invalid", "true");
  }

  /** @param {number} count */
  #addRows(count) {
    const { rows, can_grow } = this.#paper;
    for (let row = this.#controls.length; row < count; row++) {
      const [name, fields] = can_grow ? [`${row}`, rows[0][1]] : rows[row];
      const controls = fields.map((field, column) => this.#control(field, name, row, column));
      this.#controls.push(controls);
      const cells = () => controls.map((it) => html("td", {}, it));
      this.#body.append(
        this.#body.tagName === "TBODY"
          ? html("tr", {}, html("th", { scope: "row" }, name), cells())
          : html("label", {}, name && `state ${name}`, controls),
      );
    }
  }

  /** @type {(field: Field, name: string, row: number, column: number) => Control} */
  #control(field, name, row, column) {
    const { corner, columns, can_grow } = this.#paper;
    const label = [can_grow ? `${corner} ${name}` : name, columns[column]]
      .filter(Boolean)
      .join(": ");
    const attributes = { "aria-label": label, ...VERBATIM };
    /** @type {Control} */
    let control;
    if (field.kind === "choice") {
      control = menu(
        label,
        () => {},
        ["", ...field.choices].map((it) => [it, it]),
      );
    } else if (field.kind === "lines") {
      control = html("textarea", {
        style: `--lines:${field.lines}`,
        rows: field.lines,
        ...attributes,
      });
    } else {
      control = html("input", {
        type: "text",
        style: `width:${field.characters + 1}ch`,
        ...attributes,
      });
      const [ArrowUp, ArrowDown] = [-1, 1].map(
        (way) => () => this.#controls[row + way]?.[column].focus(),
      );
      control.addEventListener("keydown", (event) => press(event, { ArrowUp, ArrowDown }));
    }
    control.addEventListener("input", () => this.#changed());
    return control;
  }
}
