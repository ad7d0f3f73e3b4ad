// A parser's table, of which only the cells in the window exist.

import { around, html, press, refill } from "page/dom.js";
import { clamp, search } from "page/small.js";
import { typeScale, widthOf } from "page/widgets/paint.js";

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
  /** The sheet is measured at the usual size of type, and then magnified by this. */
  #zoom = 1;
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
    if (cells.length) this.#scrollTo(cells[0], cells[1]);
    this.#draw();
  }

  /**
   * Brings a cell into view, clear of the headings and of the row and column of the next cell.
   * @type {(cell: Cell, next?: Cell) => void}
   */
  #scrollTo([row, column], next) {
    const [edges, view] = [this.#edges, this.#view];
    const [top, left, right] = [row * ROW, edges[column], edges[column + 1]];
    const [clearRows, clearWidth] = next ? [ROW, edges[next[1] + 1] - edges[next[1]]] : [0, 0];
    if (top - clearRows < view.top || top + 2 * ROW + clearRows > view.bottom) {
      this.element.scrollTop = (top + ROW - view.height / 2) * this.#zoom;
    }
    if (left < view.left + edges[0] || right > view.right - clearWidth) {
      const centred = (left + right - edges[0] - view.width + clearWidth) / 2;
      this.element.scrollLeft = centred * this.#zoom;
    }
  }

  /** The part of the sheet that is in the window. */
  get #view() {
    const { scrollLeft, scrollTop, clientWidth, clientHeight } = this.element;
    return new DOMRect(
      ...[scrollLeft, scrollTop, clientWidth, clientHeight].map((it) => it / this.#zoom),
    );
  }

  /**
   * The next cell may be far from the one in use. Its row and its column are then held at the edge
   * of the window. Each position is `null` if it is in view where it belongs.
   * @param {DOMRect} view
   */
  #held(view) {
    if (!this.#marked[1]) return { top: null, left: null };
    const [row, column] = this.#marked[1];
    const [top, left] = [(row + 1) * ROW, this.#edges[column]];
    const heldTop = clamp(top, view.top + ROW, view.bottom - ROW);
    const heldLeft = view.right - (this.#edges[column + 1] - left);
    return { top: heldTop === top ? null : heldTop, left: heldLeft < left ? heldLeft : null };
  }

  /** A table that has room to spare is made easier to read from the back of a hall. */
  #enlarge() {
    if (!this.#table) return;
    const across = this.element.offsetWidth / this.#edges[this.#edges.length - 1];
    const down = this.element.offsetHeight / ((this.#table.rows.length + 1) * ROW);
    const scale = typeScale();
    this.#zoom = clamp(0.97 * Math.min(across, down), scale, 1.5 * scale);
    this.#sheet.style.zoom = String(this.#zoom);
  }

  #draw() {
    const [table, edges] = [this.#table, this.#edges];
    if (!table) return;
    const view = this.#view;
    const columns = [];
    const from = Math.max(0, search(edges.length, (it) => edges[it] > view.left) - 1);
    for (let at = from; at < edges.length - 1 && edges[at] < view.right + 99; at++) {
      columns.push(at);
    }
    const [[usedRow, usedColumn] = [], [nextRow, nextColumn] = []] = this.#marked;
    const held = this.#held(view);
    if (held.left !== null && nextColumn !== undefined && !columns.includes(nextColumn))
      columns.push(nextColumn);
    /** @type {(column: number, text: string, kind: string, row?: number) => HTMLElement} */
    const cell = (column, text, kind, row) => {
      const left = column === nextColumn ? held.left : null;
      const style = `left:${left ?? edges[column]}px;width:${edges[column + 1] - edges[column]}px`;
      const border = left !== null ? "held" : column === table.terminals ? "first-goto" : "";
      const classes = `${kind} ${border}`;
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
    const shown = new Set(nextRow === undefined ? [] : [nextRow]);
    const last = Math.min(table.rows.length, view.bottom / ROW + 2);
    for (let row = Math.max(0, Math.floor(view.top / ROW) - 2); row < last; row++) shown.add(row);
    for (const row of [...shown].sort((a, b) => a - b)) {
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
      const top = row === nextRow ? held.top : null;
      const attributes = {
        class: top !== null && "held",
        style: `top:${top ?? (row + 1) * ROW}px`,
      };
      rows.push(html("div", attributes, name(table.rows[row].name, row === usedRow), cells));
    }
    refill(this.#sheet, rows);
  }
}
