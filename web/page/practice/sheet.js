// A table to fill in. The library has said why each entry is right or would be wrong, so marking is
// a comparison of two lists.

import { Declined } from "page/ask.js";
import { button, code, fill, html, menu, offer, press, VERBATIM } from "page/dom.js";
import { prose } from "page/frame/pane.js";
import { chain, whyNot } from "page/grammar/why.js";
import { clamp, counted } from "page/small.js";
import { remember, state } from "page/state.js";

/** @import { Reasons } from "page/answers.js" */

/**
 * @typedef {object} Exercise
 * @property {string} key Tells its answers from those of other exercises.
 * @property {string} task
 * @property {string[]} rows
 * @property {string[]} columns
 * @property {number} width Of a field, in characters.
 * @property {string[]} symbols For buttons that type them.
 * @property {(row: number) => Promise<Reasons[]>} reasons For each column.
 * @property {(row: number, column: number) => string} name
 * @property {(text: string, row: number, column: number) => string[]} read
 * @property {(entry: string, column: number) => string | undefined} slip
 * @property {(entry: string) => string} spell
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
  #verdict = html("div", { class: "document verdict", "aria-live": "polite", tabindex: 0 });
  #clear = button("Clear", () => this.#clearOrRestore());
  /** @type {Record<string, string> | null} What was written before a clearing that can be undone. */
  #cleared = null;
  #pages = menu("Rows", () => this.#draw());

  constructor() {
    this.tools = [
      button("Check", () => this.#check(), { class: "main" }),
      this.#clear,
      this.#pages,
    ];
    const paper = html("div", { class: "document" }, this.#task, this.#symbols, this.#table);
    this.element = html("div", { class: "exercise" }, paper, this.#verdict);
  }

  /** @param {Exercise} exercise */
  show(exercise) {
    this.#exercise = exercise;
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

  #clearOrRestore() {
    const [before, own] = [state.written, `${this.#exercise?.key} `];
    const others = Object.entries(before).filter(([key]) => !key.startsWith(own));
    remember({ written: this.#cleared ?? Object.fromEntries(others) });
    this.#offerUndo(this.#cleared ? null : before);
    this.#draw();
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
    const { rows, columns } = this.#exercise;
    const first = Number(this.#pages.value);
    const shown = [...rows.keys()].slice(first, first + pageSize(this.#exercise));
    this.#fields = new Map(shown.map((row) => [row, columns.map((_, it) => this.#field(row, it))]));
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
    fill(this.#verdict);
  }

  /** @type {(row: number, column: number) => HTMLInputElement} */
  #field(row, column) {
    const { key, rows, columns, width, name, visit } = /** @type {Exercise} */ (this.#exercise);
    const own = `${key} ${rows[row]} ${columns[column]}`;
    const style = `width:${width + 1}ch`;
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
      remember({ written: { ...state.written, [own]: field.value } });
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

  /** A row that is wholly empty has not been tried, and is not given away. */
  async #check() {
    const [exercise, all] = [this.#exercise, this.#fields];
    if (!exercise) return;
    const tried = [...all].filter(([, fields]) => fields.some((field) => field.value.trim()));
    this.#verdict.ariaBusy = "true";
    try {
      const reasons = await Promise.all(tried.map(([row]) => exercise.reasons(row)));
      if (all !== this.#fields) return;
      const faults = tried.map(([row, fields], index) =>
        fields.flatMap((field, column) =>
          mark(exercise, field, row, column, reasons[index][column]),
        ),
      );
      const right = faults.filter((own) => own.length === 0).length;
      const untried =
        all.size > tried.length ? `, and ${all.size - tried.length} not yet tried` : "";
      const score =
        right === all.size
          ? "All right."
          : `${right} of ${counted(tried.length, "row")} right${untried}.`;
      const summary = tried.length ? score : "Fill in a row first.";
      fill(
        this.#verdict,
        html("h3", { class: right === all.size && "right" }, summary),
        faults.flat(),
      );
    } catch (error) {
      if (!(error instanceof Declined)) throw error;
      fill(this.#verdict, prose(error.message));
    } finally {
      this.#verdict.ariaBusy = null;
    }
  }
}

/**
 * Colours a field, and says what is wrong in it.
 * @type {(exercise: Exercise, field: HTMLInputElement, row: number, column: number, reasons: Reasons) => HTMLElement[]}
 */
function mark({ read, name, slip, spell }, field, row, column, reasons) {
  const [given, right] = [read(field.value, row, column), new Map(reasons.present)];
  const said = new Set();
  /** @type {(entry: string, verdict: string, lines: string[]) => HTMLElement} */
  const fault = (entry, verdict, lines) => {
    const claim = html(
      "p",
      {},
      html("b", {}, `${name(row, column)}: `),
      code(spell(entry)),
      verdict,
    );
    return html(
      "div",
      { class: "fault" },
      claim,
      chain(lines.filter((line) => !said.has(line) && said.add(line))),
    );
  };
  const extra = given
    .filter((entry) => !right.has(entry))
    .map((entry) => {
      const form = slip(entry, column);
      return fault(entry, " does not belong.", form ? [form] : whyNot(reasons, entry));
    });
  const missing = [...right].filter(([entry]) => !given.includes(entry));
  const faults = [
    ...extra,
    ...missing.map(([entry, lines]) => fault(entry, " is missing.", lines)),
  ];
  field.className = faults.length ? "wrong" : given.length ? "right" : "";
  field.ariaInvalid = String(faults.length > 0);
  return faults;
}
