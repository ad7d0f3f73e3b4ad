// The coloured copy of an editor's text, and where each character of it is on the screen.

import { html } from "page/dom.js";
import { search } from "page/small.js";

/** @import { Colour, Place } from "page/answers.js" */

/** A place that spans more lines than this is marked only so far. */
const MOST_MARKED = 400;

export class Lines {
  element = html("div", { class: "lines", "aria-hidden": "true" });
  #text = "";
  /** @type {Colour[]} In order. */
  #colours = [];
  /** The offset of each line. */
  #starts = [0];
  /** @type {string[]} What each line's element shows. */
  #drawn = [];

  /**
   * Until new colours come, the old ones move with their text.
   * @param {string} text
   */
  setText(text) {
    const [before, after] = shared(this.#text, text);
    const [tail, growth] = [this.#text.length - after, text.length - this.#text.length];
    this.#colours = this.#colours.flatMap(([start, end, kind]) => {
      if (end <= before) return [[start, end, kind]];
      if (start >= tail) return [[start + growth, end + growth, kind]];
      return start <= before && end >= tail ? [[start, end + growth, kind]] : [];
    });
    this.#text = text;
    this.#starts = [0, ...Array.from(text.matchAll(/\n/g), (match) => match.index + 1)];
    this.#draw();
  }

  /** @param {Colour[]} colours */
  setColours(colours) {
    this.#colours = colours;
    this.#draw();
  }

  /** @param {number} line */
  #end(line) {
    return (this.#starts[line + 1] ?? this.#text.length + 1) - 1;
  }

  /** Replaces only the lines that differ. */
  #draw() {
    let next = 0;
    const lines = this.#starts.map((start, line) => {
      const end = this.#end(line);
      const pieces = [];
      while (this.#colours[next]?.[1] <= start) next++;
      let at = start;
      for (let index = next; this.#colours[index]?.[0] < end; index++) {
        const [from, to, kind] = this.#colours[index];
        pieces.push(["", this.#text.slice(at, Math.max(at, from))]);
        pieces.push([kind, this.#text.slice(Math.max(at, from), Math.min(to, end))]);
        at = Math.min(to, end);
      }
      return [...pieces, ["", this.#text.slice(at, end)]];
    });
    const wanted = lines.map(String);
    const [before, after] = shared(this.#drawn, wanted);
    const old = Array.from(this.element.children);
    for (const line of old.slice(before, old.length - after)) line.remove();
    for (const pieces of lines.slice(before, lines.length - after)) {
      const spans = pieces.map(([kind, text]) =>
        kind ? html("span", { class: kind }, text) : text,
      );
      this.element.insertBefore(html("div", {}, spans), old[old.length - after] ?? null);
    }
    this.#drawn = wanted;
    this.element.parentElement?.style.setProperty("--digits", `${String(lines.length).length}`);
  }

  /**
   * The distance of an offset in a line from the left of the window.
   * @type {(line: number, offset: number) => number}
   */
  #left(line, offset) {
    const element = this.element.children[line];
    const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    let rest = offset - this.#starts[line];
    while (texts.nextNode()) {
      const length = texts.currentNode.textContent?.length ?? 0;
      if (rest <= length) {
        const range = new Range();
        range.setStart(texts.currentNode, rest);
        return range.getBoundingClientRect().left;
      }
      rest -= length;
    }
    return element.getBoundingClientRect().left;
  }

  /**
   * One for each line of a place, from the corner of the text.
   * @param {Place} place
   */
  boxes(place) {
    const [start, end] = place.map((offset) => Math.min(offset, this.#text.length));
    const origin = this.element.getBoundingClientRect();
    const first = search(this.#starts.length, (line) => this.#starts[line] > start) - 1;
    const boxes = [];
    for (let line = first; line === first || this.#starts[line] < end; line++) {
      const text = this.#text.slice(this.#starts[line], this.#end(line));
      const indented = this.#end(line) - text.trimStart().length;
      const left = this.#left(line, line === first ? start : Math.min(indented, end));
      const right = this.#left(line, Math.min(end, this.#end(line)));
      const { top, height } = this.element.children[line].getBoundingClientRect();
      boxes.push(new DOMRect(left - origin.x, top - origin.y, right - left, height));
      if (boxes.length === MOST_MARKED) break;
    }
    return boxes;
  }

  /**
   * The token under a point of the window.
   * @type {(x: number, y: number) => Place | null}
   */
  wordAt(x, y) {
    const { children } = this.element;
    const line = search(children.length, (it) => children[it].getBoundingClientRect().bottom > y);
    if (line === children.length) return null;
    const [start, length] = [this.#starts[line], this.#end(line) - this.#starts[line]];
    const column = search(length + 1, (it) => this.#left(line, start + it) > x) - 1;
    if (column < 0 || column === length) return null;
    const at = start + column;
    const token = this.#colours[search(this.#colours.length, (it) => this.#colours[it][1] > at)];
    return token && token[0] <= at && token[2] !== "comment" ? [token[0], token[1]] : null;
  }
}

/**
 * How much two sequences have in common at their start, and then at their end.
 * @type {(a: ArrayLike<string>, b: ArrayLike<string>) => [number, number]}
 */
function shared(a, b) {
  const most = Math.min(a.length, b.length);
  let [before, after] = [0, 0];
  while (before < most && a[before] === b[before]) before++;
  while (before + after < most && a[a.length - 1 - after] === b[b.length - 1 - after]) after++;
  return [before, after];
}
