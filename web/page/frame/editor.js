// A plain text area with clear letters, over a coloured copy of its text. So typing, undo, input
// methods and screen readers are all the browser's own.

import { isHandout } from "page/ask.js";
import { fill, html, VERBATIM } from "page/dom.js";
import { Lines } from "page/frame/lines.js";

/** @import { Colour, Message, Place } from "page/answers.js" */
/** @import { Pointer } from "page/pointer.js" */

const INDENT = "    ";

export class Editor {
  #lines = new Lines();
  #lit = html("div", { class: "marks" });
  #faults = html("div", { class: "marks" });
  /** Tab moves on until the user has begun to work here, so that the keyboard is never trapped. */
  #indents = false;

  /**
   * @param {string} name
   * @param {Pointer} pointer
   * @param {(text: string) => void} edit
   */
  constructor(name, pointer, edit) {
    this.pointer = pointer;
    const attributes = { "aria-label": name, wrap: "off", readonly: isHandout, ...VERBATIM };
    const area = html("textarea", attributes);
    this.area = area;
    const layers = html("div", {}, this.#lit, this.#lines.element, this.#faults, area);
    this.element = html("div", { class: "editor" }, layers);
    pointer.followers.add(this);

    area.addEventListener("input", () => {
      this.#indents = true;
      this.#redraw();
      // The panes go there once they are redrawn. Until then their places are out of date.
      [pointer.pinned, pointer.hovered] = [this.#selection(), null];
      edit(area.value);
    });
    area.addEventListener("keydown", (event) => this.#press(event));
    area.addEventListener("keyup", (event) => {
      if (/^(Arrow|Page|Home|End)/.test(event.key)) pointer.pin(this.#selection(), this.element);
    });
    area.addEventListener("click", () => {
      this.#indents = true;
      pointer.pin(this.#selection(), this.element);
    });
    area.addEventListener("blur", () => {
      this.#indents = false;
    });
    area.addEventListener("mousemove", (event) => {
      if (!event.buttons) pointer.hover(this.#lines.wordAt(event.x, event.y), this.element);
    });
    area.addEventListener("mouseleave", () => pointer.hover(null, this.element));
  }

  /** @returns {Place} */
  #selection() {
    return [this.area.selectionStart, this.area.selectionEnd];
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    if (event.key === "Escape") this.#indents = false;
    const hasModifier = event.shiftKey || event.ctrlKey || event.altKey || event.metaKey;
    if (isHandout || event.isComposing || hasModifier) return;
    const [start, end] = this.#selection();
    if (event.key === "Tab" && this.#indents && start === end) {
      event.preventDefault();
      this.#type(INDENT);
    } else if (event.key === "Enter") {
      event.preventDefault();
      const line = this.area.value.slice(0, start).split("\n").pop() ?? "";
      this.#type(`\n${line.match(/^\s*/)?.[0]}${line.endsWith("{") ? INDENT : ""}`);
      this.#scrollTo(this.#selection());
    }
  }

  /**
   * No newer way to change the text keeps the browser's undo.
   * @param {string} text
   */
  #type(text) {
    document.execCommand(text ? "insertText" : "delete", false, text);
  }

  /** @param {[Place, string][]} edits */
  apply(edits) {
    this.area.focus();
    for (const [place, text] of edits.toSorted((a, b) => a[0][0] - b[0][0]).reverse()) {
      this.area.setSelectionRange(...place);
      this.#type(text);
    }
  }

  /** @param {string} text */
  setText(text) {
    if (text === this.area.value && text === this.pointer.text && text) return;
    this.area.value = text;
    this.area.setSelectionRange(0, 0);
    this.element.scrollTo(0, 0);
    this.pointer.pinned = null;
    this.#redraw();
  }

  #redraw() {
    this.pointer.text = this.area.value;
    this.#lines.setText(this.area.value);
    fill(this.#lit);
    fill(this.#faults);
    // It may have scrolled itself in the moment before it grew to fit.
    this.area.scrollTo(0, 0);
  }

  /** @param {Colour[]} colours */
  colour(colours) {
    this.#lines.setColours(colours);
  }

  /** @param {Message[]} messages */
  underline(messages) {
    const marks = messages.flatMap((it) => (it.place ? this.#marks(it.place, it.severity) : []));
    fill(this.#faults, marks);
  }

  /** @param {"hover" | "pin" | null} moved */
  follow(moved) {
    const { place } = this.pointer;
    fill(this.#lit, place && place[0] < place[1] ? this.#marks(place, "lit") : []);
    if (place && moved) this.#scrollTo(place);
  }

  /** @param {Place} place */
  #scrollTo(place) {
    const boxes = this.#lines.boxes(place);
    const { scrollTop, scrollLeft, clientHeight, clientWidth } = this.element;
    /** @param {DOMRect} box */
    const isInView = (box) => box.top >= scrollTop && box.bottom <= scrollTop + clientHeight;
    if (!boxes.some(isInView)) this.element.scrollTop = boxes[0].top - clientHeight / 3;
    const { left, right } = boxes[0];
    const wanted = Math.min(left - 60, right + 12 - clientWidth);
    if (left < scrollLeft + 40 || right > scrollLeft + clientWidth)
      this.element.scrollLeft = boxes.length > 1 || left < 120 ? 0 : wanted;
  }

  /** @type {(place: Place, kind: string) => HTMLElement[]} */
  #marks(place, kind) {
    return this.#lines.boxes(place).map(({ x, y, width, height }) => {
      const style = `left:${x}px;top:${y}px;width:${Math.max(width, 6)}px;height:${height}px`;
      return html("div", { class: kind, style });
    });
  }
}
