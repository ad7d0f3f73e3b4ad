// The coloured copy of an editor's text, with its line numbers and marks. Only the lines near the
// window exist, so a key costs the same in a text of any length.

import { html, refill } from "page/dom.js";
import { clamp, search } from "page/small.js";
import { widthOf } from "page/widgets/paint.js";

/** @import { Colour, Place } from "page/answers.js" */
/** @typedef {[place: Place, kind: string]} Mark */

/** The height of a line in pixels. A wide screen is often a projector's, so it gets larger type. */
export const LINE = matchMedia("(width >= 1600px)").matches ? 27 : 21;
/** The size of the type, as a multiple of the one that `widthOf` measures. */
const SCALE = LINE / 20;
/** The lines that are drawn past each edge of the window, for the moment before a scroll is heard of. */
const SPARE = 12;

export class Lines {
  gutter = html("div", { class: "gutter", "aria-hidden": "true" });
  #marks = html("div", { class: "marks" });
  #rows = html("div", { class: "lines", "aria-hidden": "true" });
  element = html("div", { class: "copy" }, this.#marks, this.#rows);
  #text = "";
  /** @type {Colour[]} In order. */
  #colours = [];
  /** @type {Mark[]} */
  #marked = [];
  /** The offset of each line. */
  #starts = [0];
  /** The first line that is drawn. */
  #first = 0;
  /** @type {number[]} The lines that have a breakpoint, counted from 1. */
  #breakpoints = [];

  /** @param {HTMLElement} window What scrolls it. */
  constructor(window) {
    this.window = window;
    window.style.setProperty("--line", `${LINE}px`);
    window.addEventListener("scroll", () => this.draw());
    new ResizeObserver(() => this.draw()).observe(window);
  }

  /**
   * Until new colours come, the old ones move with their text.
   * @param {string} text
   */
  setText(text) {
    const [before, after] = shared(this.#text, text);
    const [tail, growth] = [this.#text.length - after, text.length - this.#text.length];
    const kept = this.#colours.filter(([start, end]) => {
      return end <= before || start >= tail || (start <= before && end >= tail);
    });
    this.#colours = kept.map((colour) => {
      const [start, end, kind] = colour;
      return end <= before ? colour : [start >= tail ? start + growth : start, end + growth, kind];
    });
    [this.#text, this.#starts, this.#marked] = [text, [], []];
    let [start, width] = [0, 0];
    for (const line of text.split("\n")) {
      this.#starts.push(start);
      start += line.length + 1;
      width = Math.max(width, widthOf(line.replaceAll("\t", "    ")));
    }
    const count = this.#starts.length;
    this.element.style.cssText = `width:${Math.ceil(width * SCALE) + 24}px;height:${count * LINE + 12}px`;
    this.gutter.style.width = `${String(count).length + 2}ch`;
    this.draw();
  }

  /** @param {Colour[]} colours */
  setColours(colours) {
    const guessed = this.#colours;
    this.#colours = colours;
    /** @type {(colour: Colour, index: number) => boolean} */
    const wasGuessed = (colour, index) => colour.every((part, at) => part === guessed[index][at]);
    if (colours.length !== guessed.length || !colours.every(wasGuessed)) this.draw();
  }

  /** @param {number[]} lines */
  setBreakpoints(lines) {
    if (String(lines) === String(this.#breakpoints)) return;
    this.#breakpoints = lines;
    this.draw();
  }

  /** @param {Mark[]} marks */
  setMarks(marks) {
    this.#marked = marks;
    const boxes = marks.flatMap(([place, kind]) =>
      this.boxes(place).map(({ x, y, width }) => {
        const style = `left:${x}px;top:${y}px;width:${Math.max(width, 6)}px`;
        return html("div", { class: kind, style });
      }),
    );
    refill(this.#marks, boxes);
  }

  /** @param {number} offset */
  lineOf(offset) {
    return search(this.#starts.length, (line) => this.#starts[line] > offset) - 1;
  }

  /** @param {number} line */
  #end(line) {
    return (this.#starts[line + 1] ?? this.#text.length + 1) - 1;
  }

  /** @param {number} offset */
  #colourFrom(offset) {
    return search(this.#colours.length, (index) => this.#colours[index][1] > offset);
  }

  draw() {
    const { scrollTop, clientHeight } = this.window;
    const count = this.#starts.length;
    this.#first = clamp(Math.floor(scrollTop / LINE) - SPARE, 0, count - 1);
    const length = Math.min(count - this.#first, Math.ceil(clientHeight / LINE) + 2 * SPARE);
    const lines = Array.from({ length }, (_, index) => this.#first + index);
    const style = `margin-top:${this.#first * LINE}px`;
    const dots = this.#breakpoints
      .filter((line) => line <= count)
      .map((line) => html("div", { class: "dot", style: `top:${(line - 1) * LINE}px` }));
    refill(this.gutter, html("div", { style }, lines.map((line) => line + 1).join("\n")), dots);
    refill(
      this.#rows,
      lines.map((line) => this.#row(line)),
    );
    this.#rows.style.top = `${this.#first * LINE}px`;
    this.setMarks(this.#marked);
  }

  /** @param {number} line */
  #row(line) {
    const [row, end] = [html("div"), this.#end(line)];
    let at = this.#starts[line];
    for (let index = this.#colourFrom(at); this.#colours[index]?.[0] < end; index++) {
      const [from, to] = [0, 1].map((it) => clamp(Number(this.#colours[index][it]), at, end));
      const token = html("span", { class: this.#colours[index][2] }, this.#text.slice(from, to));
      row.append(this.#text.slice(at, from), token);
      at = to;
    }
    row.append(this.#text.slice(at, end));
    return row;
  }

  /**
   * How far along its line an offset is, in pixels. The line is one that is drawn.
   * @type {(line: number, offset: number) => number}
   */
  #left(line, offset) {
    const row = this.#rows.children[line - this.#first];
    const texts = document.createTreeWalker(row, NodeFilter.SHOW_TEXT);
    for (let rest = offset - this.#starts[line]; rest > 0 && texts.nextNode(); ) {
      const length = texts.currentNode.textContent?.length ?? 0;
      if (rest <= length) {
        const range = new Range();
        range.setStart(texts.currentNode, rest);
        return range.getBoundingClientRect().left - row.getBoundingClientRect().left;
      }
      rest -= length;
    }
    return 0;
  }

  /**
   * One for each line of a place that is drawn.
   * @param {Place} place
   */
  boxes([start, end]) {
    const first = this.lineOf(start);
    const last = Math.min(
      this.lineOf(Math.max(start, end - 1)),
      this.#first + this.#rows.children.length - 1,
    );
    const boxes = [];
    for (let line = Math.max(first, this.#first); line <= last; line++) {
      const lineEnd = this.#end(line);
      const indented = lineEnd - this.#text.slice(this.#starts[line], lineEnd).trimStart().length;
      const left = this.#left(line, Math.min(line === first ? start : indented, end, lineEnd));
      boxes.push(
        new DOMRect(left, line * LINE, this.#left(line, Math.min(end, lineEnd)) - left, LINE),
      );
    }
    return boxes;
  }

  /**
   * The token under a point of the browser's window.
   * @type {(x: number, y: number) => Place | null}
   */
  tokenAt(x, y) {
    const origin = this.element.getBoundingClientRect();
    const line = Math.floor((y - origin.y) / LINE);
    if (!this.#rows.children[line - this.#first]) return null;
    const [start, length] = [this.#starts[line], this.#end(line) - this.#starts[line]];
    const column = search(length + 1, (it) => this.#left(line, start + it) > x - origin.x) - 1;
    const token = column >= 0 && column < length && this.#colours[this.#colourFrom(start + column)];
    return token && token[0] <= start + column && token[2] !== "comment"
      ? [token[0], token[1]]
      : null;
  }
}

/**
 * How much two texts have in common at their start, and then at their end.
 * @type {(a: string, b: string) => [number, number]}
 */
export function shared(a, b) {
  const most = Math.min(a.length, b.length);
  let [before, after] = [0, 0];
  while (before < most && a[before] === b[before]) before++;
  while (before + after < most && a[a.length - 1 - after] === b[b.length - 1 - after]) after++;
  return [before, after];
}
