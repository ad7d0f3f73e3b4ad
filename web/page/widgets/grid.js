// A parser's table, of which only the cells in the window exist.

import { around, html, press, refill } from "page/dom.js";
import { clamp, search } from "page/small.js";
import { widthOf } from "page/widgets/paint.js";

/** @import { ParserTable } from "page/answers.js" */
/** @typedef {[row: number, column: number]} Cell */

const ROW = 24;

/** @param {ParserTable} table */
export const columnCount = (table) => (table.predictive ? table.terminals : table.symbols.length);

/**
 * An LL(1) table shows its rules whole, as the books do.
 * @type {(table: ParserTable, codes: string) => string}
 */
export function spelt(table, codes) {
  if (!table.predictive) return codes;
  return codes.replace(/r(\d+)(\/?)/g, (_, rule, more) => table.rules[rule].text + (more && " / "));
}

export class Grid {
  /** @type {ParserTable | null} */
  #table = null;
  /** The left of each column, after the rows' names, and then the right of the last. */
  #edges = [0];
  /** @type {Cell[]} The first is in use, and any other comes next. */
  #marked = [];
  #sheet = html("div", { class: "sheet" });

  /** @param {(cell: Cell) => void} [choose] */
  constructor(choose) {
    const attributes = {
      class: "grid",
      tabindex: 0,
      role: "group",
      "aria-label": "Parser's table",
    };
    this.element = html("div", attributes, this.#sheet);
    this.element.addEventListener("scroll", () => this.#draw());
    new ResizeObserver(() => this.mark(this.#marked)).observe(this.element);
    if (!choose) return;
    this.element.classList.add("choosable");
    /** @param {Cell} cell */
    const pick = (cell) => {
      this.mark([cell]);
      choose(cell);
    };
    this.element.addEventListener("click", (event) => {
      const cell = around(event, "[data-cell]")?.dataset.cell?.split(",").map(Number);
      if (cell) pick([cell[0], cell[1]]);
    });
    /** @type {(down: number, across: number) => () => void} */
    const move = (down, across) => () => {
      if (!this.#table) return;
      const [row, column] = this.#marked[0] ?? [-down, -across];
      const [lastRow, lastColumn] = [this.#table.rows.length - 1, this.#edges.length - 2];
      pick([clamp(row + down, 0, lastRow), clamp(column + across, 0, lastColumn)]);
    };
    const [ArrowUp, ArrowDown] = [move(-1, 0), move(1, 0)];
    this.element.addEventListener("keydown", (event) => {
      press(event, { ArrowUp, ArrowDown, ArrowLeft: move(0, -1), ArrowRight: move(0, 1) });
    });
  }

  /** @param {ParserTable} table */
  show(table) {
    if (table === this.#table) return;
    this.#table = table;
    const widths = table.symbols.slice(0, columnCount(table)).map(widthOf);
    let names = 0;
    for (const { name, cells } of table.rows) {
      names = Math.max(names, widthOf(name));
      for (const [column, codes] of cells) {
        widths[column] = clamp(widthOf(spelt(table, codes)), widths[column], 320);
      }
    }
    this.#edges = [Math.ceil(names + 16)];
    for (const [column, width] of widths.entries()) {
      this.#edges.push(this.#edges[column] + Math.ceil(Math.max(width, 18) + 12));
    }
    const [width, height] = [this.#edges[widths.length], (table.rows.length + 1) * ROW];
    this.#sheet.style.cssText = `width:${width}px;height:${height}px`;
    this.element.style.setProperty("--width", `${width}px`);
    this.mark([]);
  }

  /**
   * Marks a cell and scrolls to it, without calling back. A cell that the table lacks clears the
   * choice, as `null` does.
   * @param {Cell | null} cell
   */
  choose(cell) {
    const exists = cell && this.#table?.rows[cell[0]] && this.#edges[cell[1]];
    this.mark(exists && cell[1] < this.#edges.length - 1 ? [cell] : []);
  }

  /** @param {Cell[]} cells */
  mark(cells) {
    this.#marked = cells;
    this.element.classList.toggle("marked", cells.length > 0);
    this.#enlarge();
    if (cells.length) {
      const [[row, column], it] = [cells[0], this.element];
      const [top, left, right] = [row * ROW, this.#edges[column], this.#edges[column + 1]];
      if (top < it.scrollTop || top + 2 * ROW > it.scrollTop + it.clientHeight) {
        it.scrollTop = top + ROW - it.clientHeight / 2;
      }
      if (left < it.scrollLeft + this.#edges[0] || right > it.scrollLeft + it.clientWidth) {
        it.scrollLeft = (left + right - this.#edges[0] - it.clientWidth) / 2;
      }
    }
    this.#draw();
  }

  /** A small table that has a pane to itself is made easier to read from the back of a room. */
  #enlarge() {
    if (!this.#table || !this.element.classList.contains("choosable")) return;
    const across = this.element.clientWidth / this.#edges[this.#edges.length - 1];
    const down = this.element.clientHeight / ((this.#table.rows.length + 1) * ROW);
    this.#sheet.style.zoom = String(clamp(0.98 * Math.min(across, down), 1, 1.5));
  }

  #draw() {
    const [table, edges] = [this.#table, this.#edges];
    if (!table) return;
    const { scrollTop, scrollLeft, clientWidth, clientHeight } = this.element;
    const columns = [];
    const from = Math.max(0, search(edges.length, (it) => edges[it] > scrollLeft) - 1);
    for (let at = from; at < edges.length - 1 && edges[at] < scrollLeft + clientWidth + 99; at++) {
      columns.push(at);
    }
    const [usedRow, usedColumn] = this.#marked[0] ?? [];
    /** @type {(column: number, text: string, kind: string, row?: number) => HTMLElement} */
    const cell = (column, text, kind, row) => {
      const style = `left:${edges[column]}px;width:${edges[column + 1] - edges[column]}px`;
      const classes = `${kind} ${column === table.terminals ? "first-goto" : ""}`;
      const name = row === undefined ? null : `${row},${column}`;
      return html("span", { class: classes, style, "data-cell": name }, text);
    };
    /** @type {(text: string, isUsed: boolean) => HTMLElement} */
    const name = (text, isUsed) =>
      html("b", { class: isUsed ? "crossed" : "", style: `width:${edges[0]}px` }, text);

    const heads = columns.map((it) =>
      cell(it, table.symbols[it], it === usedColumn ? "crossed" : ""),
    );
    const rows = [html("div", { class: "head" }, name("", false), heads)];
    const last = Math.min(table.rows.length, (scrollTop + clientHeight) / ROW + 2);
    for (let row = Math.max(0, Math.floor(scrollTop / ROW) - 2); row < last; row++) {
      const entries = new Map(table.rows[row].cells);
      const cells = columns.map((column) => {
        const codes = entries.get(column) ?? "";
        const order = this.#marked.findIndex((it) => it[0] === row && it[1] === column);
        const kinds = [
          codes.includes("/")
            ? "conflict"
            : table.predictive
              ? ""
              : `entry-${codes.replace(/\d/g, "")}`,
          order === 0 ? "used" : order > 0 ? "next" : row === usedRow ? "crossed" : "",
        ];
        return cell(column, spelt(table, codes), kinds.join(" "), row);
      });
      const style = `top:${(row + 1) * ROW}px`;
      rows.push(html("div", { style }, name(table.rows[row].name, row === usedRow), cells));
    }
    refill(this.#sheet, rows);
  }
}
