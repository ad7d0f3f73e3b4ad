// A table to fill in, a page at a time, and the marks for it.

import { Declined } from "page/ask.js";
import { button, code, fill, html, menu, offer, press, prose, VERBATIM } from "page/dom.js";
import { chain } from "page/grammar/why.js";
import { askMarks } from "page/practice/marks.js";
import { clamp, counted } from "page/small.js";
import { remember, state } from "page/state.js";

/** @import { Fault, Reasons, SheetName } from "page/answers.js" */

/**
 * @typedef {object} Exercise
 * @property {string} key Tells its answers from those of other exercises.
 * @property {SheetName} sheet Its name in a question.
 * @property {string} task
 * @property {string[]} rows
 * @property {string[]} columns
 * @property {number} [width] Of a field, in characters. Without it, a field fills its row.
 * @property {string[]} symbols For buttons that type them.
 * @property {(row: number) => Promise<Reasons[]>} reasons For each column.
 * @property {(row: number, column: number) => string} name
 * @property {(row: number) => void} [visit]
 */

/**
 * The rows that are shown at once. A wide table has fewer, or it would have too many fields.
 * @param {Exercise} exercise
 */
const pageSize = ({ columns }) => clamp(Math.floor(1000 / columns.length), 1, 20);

export class Sheet {
  /** @type {Exercise | null} */
  #exercise = null;
  /** @type {Map<number, HTMLInputElement[]>} The fields of the rows on this page. */
  #fields = new Map();
  /** @type {HTMLInputElement | undefined} */
  #latest;
  #task = html("p");
  #symbols = html("div", { class: "symbols" });
  #table = html("table", { class: "sheet" });
  #verdict = html("div", {
    class: "document verdict",
    role: "status",
    "aria-label": "Marks",
    tabindex: 0,
  });
  /** The part of the state that is on the screen. */
  #shown = this.#wanted;
  /** Counts the changes to the sheet, so that marks that come late are dropped. */
  #turn = 0;
  #clear = button("Clear", () => this.#clearOrRestore());
  /** @type {Record<string, string> | null} What was written before a clearing that can be undone. */
  #cleared = null;
  #pages = menu("Rows", (first) => this.#change({ page: Number(first) }));

  constructor() {
    this.tools = [
      button("Check", () => this.#check(), { class: "main" }),
      this.#clear,
      this.#pages,
    ];
    const paper = html("div", { class: "document" }, this.#task, this.#symbols, this.#table);
    this.element = html("div", { class: "exercise" }, paper, this.#verdict);
  }

  /** @returns {unknown[]} */
  get #wanted() {
    return [state.written, state.page, state.checked];
  }

  /** Whether something else has changed the state, as opening another file does. */
  get isBehind() {
    return this.#wanted.some((it, index) => it !== this.#shown[index]);
  }

  /** @param {Partial<typeof state>} changes */
  #remember(changes) {
    remember(changes);
    this.#shown = this.#wanted;
  }

  /** @param {Partial<typeof state>} changes */
  #change(changes) {
    this.#remember(changes);
    this.#offerUndo(null);
    this.#draw();
  }

  /** @param {Exercise} exercise */
  show(exercise) {
    this.#exercise = exercise;
    this.#shown = this.#wanted;
    this.#offerUndo(null);
    const [{ rows, task, symbols }, size] = [exercise, pageSize(exercise)];
    /** @type {[string, string][]} */
    const pages = [];
    for (let first = 0; first < rows.length; first += size) {
      pages.push([
        `${first}`,
        `${rows[first]} to ${rows[Math.min(first + size, rows.length) - 1]}`,
      ]);
    }
    offer(this.#pages, pages, "0");
    this.#pages.hidden = pages.length === 1;
    fill(this.#task, prose(task));
    fill(
      this.#symbols,
      symbols.map((it) => button(it, () => this.#type(it), { class: "chip", tabindex: -1 })),
    );
    this.#draw();
  }

  /** Only the page in view is cleared. */
  #clearOrRestore() {
    const [before, cleared] = [state.written, this.#cleared];
    const own = new Set([...this.#fields.keys()].flatMap((row) => this.#keys(row)));
    const others = Object.entries(before).filter(([key]) => !own.has(key));
    this.#change({ written: cleared ?? Object.fromEntries(others), checked: "" });
    this.#offerUndo(cleared ? null : before);
  }

  /**
   * The names of a row's fields in `state.written`, and so in links.
   * @param {number} row
   */
  #keys(row) {
    const { key, rows, columns } = /** @type {Exercise} */ (this.#exercise);
    return columns.map((column) => `${key} ${rows[row]} ${column}`);
  }

  /** @param {Record<string, string> | null} written */
  #offerUndo(written) {
    this.#cleared = written;
    this.#clear.textContent = written ? "Undo clear" : "Clear";
  }

  /** @param {string} symbol */
  #type(symbol) {
    const field = this.#latest;
    if (!field) return;
    field.value = `${field.value.trimEnd()} ${symbol}`.trimStart();
    field.dispatchEvent(new Event("input"));
    field.focus();
  }

  #draw() {
    if (!this.#exercise) return;
    const [{ key, rows, columns, width }, size] = [this.#exercise, pageSize(this.#exercise)];
    const first = size * Math.floor(clamp(state.page, 0, rows.length - 1) / size);
    this.#pages.value = `${first}`;
    const shown = [...rows.keys()].slice(first, first + size);
    /** @param {number} row */
    const fields = (row) => this.#keys(row).map((own, column) => this.#field(own, row, column));
    this.#fields = new Map(shown.map((row) => [row, fields(row)]));
    this.#latest = this.#fields.get(first)?.[0];
    const header = html(
      "tr",
      {},
      html("td"),
      columns.map((it) => html("th", { scope: "col" }, it)),
    );
    const body = [...this.#fields].map(([row, fields]) => {
      return html(
        "tr",
        {},
        html("th", { scope: "row" }, rows[row]),
        fields.map((it) => html("td", {}, it)),
      );
    });
    fill(this.#table, header, body);
    this.#table.classList.toggle("filling", !width);
    fill(this.#verdict);
    this.#dropPendingMarks();
    if (state.checked === key) this.#check();
  }

  #dropPendingMarks() {
    this.#verdict.ariaBusy = null;
    return ++this.#turn;
  }

  /** @type {(own: string, row: number, column: number) => HTMLInputElement} */
  #field(own, row, column) {
    const { width, name, visit } = /** @type {Exercise} */ (this.#exercise);
    const style = width && `width:${width + 1}ch`;
    const field = html("input", {
      type: "text",
      "aria-label": name(row, column),
      style,
      ...VERBATIM,
    });
    field.value = state.written[own] ?? "";
    field.addEventListener("input", () => {
      this.#offerUndo(null);
      field.className = "";
      field.ariaInvalid = null;
      this.#dropPendingMarks();
      this.#verdict.querySelector("h3.right")?.remove();
      this.#remember({ written: { ...state.written, [own]: field.value }, checked: "" });
    });
    field.addEventListener("focus", () => {
      this.#latest = field;
      visit?.(row);
    });
    const [ArrowUp, ArrowDown] = [-1, 1].map(
      (way) => () => this.#fields.get(row + way)?.[column].focus(),
    );
    field.addEventListener("keydown", (event) =>
      press(event, { ArrowUp, ArrowDown, Enter: () => this.#check() }),
    );
    return field;
  }

  /** Marks every page. A row that is wholly empty has not been tried, and is not given away. */
  async #check() {
    const exercise = this.#exercise;
    if (!exercise) return;
    /** @type {[number, string[]][]} */
    const all = exercise.rows.map((_, row) => [
      row,
      this.#keys(row).map((it) => state.written[it] ?? ""),
    ]);
    const tried = all.filter(([, texts]) => texts.some((it) => it.trim()));
    const turn = this.#dropPendingMarks();
    this.#remember({ checked: tried.length ? exercise.key : "" });
    this.#verdict.ariaBusy = "true";
    try {
      const marks = tried.length ? await askMarks(exercise, tried) : [];
      if (turn !== this.#turn) return;
      const faults = tried.flatMap(([row], index) => {
        const fields = this.#fields.get(row) ?? [];
        for (const [column, field] of fields.entries()) colour(field, marks[index][column]);
        return marks[index].flatMap((it, column) => describe(exercise.name(row, column), it));
      });
      const right = marks.filter((cells) => cells.flat().length === 0).length;
      const summary = score(right, tried.length, all.length);
      fill(this.#verdict, html("h3", { class: right === all.length && "right" }, summary), faults);
    } catch (error) {
      if (!(error instanceof Declined)) throw error;
      if (turn === this.#turn) fill(this.#verdict, prose(error.message));
    } finally {
      if (turn === this.#turn) this.#verdict.ariaBusy = null;
    }
  }
}

/** @type {(right: number, tried: number, all: number) => string} */
function score(right, tried, all) {
  if (tried === 0) return "Fill in a row first.";
  if (right === all) return "All right.";
  const untried = all > tried ? `, and ${all - tried} not yet tried` : "";
  return `${right} of ${counted(tried, "row")} right${untried}.`;
}

/** @type {(field: HTMLInputElement, faults: Fault[]) => void} */
function colour(field, faults) {
  field.className = faults.length ? "wrong" : field.value.trim() ? "right" : "";
  field.ariaInvalid = String(faults.length > 0);
}

/**
 * Says what is wrong in one cell. A reason that its faults share is given once.
 * @type {(name: string, faults: Fault[]) => HTMLElement[]}
 */
function describe(name, faults) {
  const said = new Set();
  return faults.map(({ entry, missing, reasons }) => {
    const verdict = missing ? " is missing." : " does not belong.";
    const claim = html("p", {}, html("b", {}, `${name}: `), code(entry), verdict);
    const lines = reasons.filter((line) => !said.has(line) && said.add(line));
    return html("div", { class: "fault" }, claim, chain(lines));
  });
}
