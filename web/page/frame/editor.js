// A plain text area with clear letters, over a coloured copy of its text. So typing, undo, input
// methods and screen readers are all the browser's own.

import { isHandout } from "page/ask.js";
import { html, VERBATIM } from "page/dom.js";
import { LINE, Lines } from "page/frame/lines.js";

/** @import { Colour, Message, Place } from "page/answers.js" */
/** @import { Mark } from "page/frame/lines.js" */
/** @import { Pointer } from "page/pointer.js" */

const INDENT = "    ";

export class Editor {
  element = html("div", { class: "editor" });
  #lines = new Lines(this.element);
  /** @type {Mark[]} */
  #faults = [];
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
    const layers = html("div", { class: "layers" }, this.#lines.element, area);
    this.element.append(html("div", {}, this.#lines.gutter, layers));
    pointer.followers.add(this);
    pointer.cursor = () => this.#selection();

    area.addEventListener("input", () => {
      this.#indents = true;
      pointer.text = area.value;
      // The panes go there once they are redrawn. Until then their places are out of date.
      [pointer.pinned, pointer.hovered] = [this.#selection(), null];
      // The server can work while this draws.
      edit(area.value);
      this.#redraw();
    });
    // It may scroll itself in the moment before it grows to fit.
    area.addEventListener("scroll", () => {
      this.element.scrollBy(area.scrollLeft, area.scrollTop);
      area.scrollTo(0, 0);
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
      if (!event.buttons) pointer.hover(this.#lines.tokenAt(event.x, event.y), this.element);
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
    if (event.key === "}" && !isHandout) this.#outdent();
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

  /** A brace that starts a line closes a block, so it is typed over one indent. */
  #outdent() {
    const [start, end] = this.#selection();
    const line = this.area.value.slice(0, start).split("\n").pop() ?? "";
    if (start === end && !line.trim() && line.endsWith(INDENT))
      this.area.selectionStart -= INDENT.length;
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
    if (text === this.pointer.text) return;
    this.area.value = text;
    this.area.setSelectionRange(0, 0);
    this.element.scrollTo(0, 0);
    [this.pointer.text, this.pointer.pinned] = [text, null];
    this.#redraw();
  }

  #redraw() {
    this.#lines.setText(this.area.value);
    this.#faults = [];
  }

  /** @param {Colour[]} colours */
  colour(colours) {
    this.#lines.setColours(colours);
  }

  /** @param {Message[]} messages */
  underline(messages) {
    this.#faults = messages.flatMap(({ place, severity }) => (place ? [[place, severity]] : []));
    this.follow(null);
  }

  /** @param {"hover" | "pin" | null} moved */
  follow(moved) {
    const { place } = this.pointer;
    if (place && moved) this.#scrollTo(place);
    /** @type {Mark[]} */
    const lit = place && place[0] < place[1] ? [[place, "lit"]] : [];
    this.#lines.setMarks([...lit, ...this.#faults]);
  }

  /** @param {Place} place */
  #scrollTo(place) {
    const [top, bottom] = place.map((offset) => this.#lines.lineOf(offset) * LINE);
    const { scrollTop, scrollLeft, clientHeight, clientWidth } = this.element;
    if (bottom < scrollTop || top + 1.5 * LINE > scrollTop + clientHeight) {
      this.element.scrollTop = top - clientHeight / 3;
      this.#lines.draw();
    }
    const { left, right } = this.#lines.boxes(place)[0] ?? new DOMRect();
    const room = clientWidth - this.#lines.gutter.offsetWidth - 12;
    if (left < scrollLeft || right > scrollLeft + room) {
      this.element.scrollLeft = top < bottom || left < room / 3 ? 0 : Math.min(left, right - room);
    }
  }
}
