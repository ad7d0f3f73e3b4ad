// A plain text area with clear letters, over a coloured copy of its text. So typing, input
// methods and screen readers are all the browser's own.

import { isHandout } from "page/ask.js";
import { html, VERBATIM } from "page/dom.js";
import { History } from "page/frame/history.js";
import { LINE, Lines } from "page/frame/lines.js";

/** @import { Colour, Message, Place } from "page/answers.js" */
/** @import { Version } from "page/frame/history.js" */
/** @import { Mark } from "page/frame/lines.js" */
/** @import { Pointer } from "page/pointer.js" */

const INDENT = "    ";

export class Editor {
  element = html("div", { class: "editor" });
  #lines = new Lines(this.element);
  /** @type {{ text: string, colours: Colour[], faults: Mark[] }} The last check, which an undo makes true again. */
  #checked = { text: "", colours: [], faults: [] };
  /** @type {WeakMap<object, History>} */
  #histories = new WeakMap();
  #history = new History();
  /** Tab moves on until the user has begun to work here, so that the keyboard is never trapped. */
  #indents = false;
  /** @type {((line: number) => void) | undefined} */
  #toggleBreakpoint;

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

    this.edit = edit;
    area.addEventListener("beforeinput", (event) => {
      this.#history.selection = this.#selection();
      if (!event.inputType.startsWith("history")) return;
      event.preventDefault();
      this.#travel(event.inputType === "historyUndo" ? "undo" : "redo");
    });
    area.addEventListener("input", (event) => {
      const kind = event instanceof InputEvent ? event.inputType : "";
      const { selection } = this.#history;
      // What replaces a selection, and what is pasted, can be undone alone.
      const isTyped = /Text$|^deleteContent/.test(kind);
      const startsStep = selection[0] < selection[1] && kind !== "insertCompositionText";
      this.#history.record({ text: pointer.text, selection }, isTyped && !startsStep ? kind : "");
      this.#indents = true;
      this.#edited();
    });
    // An input method draws its unfinished syllable in the text area itself, so that must show.
    area.addEventListener("compositionstart", () => this.element.classList.add("composing"));
    area.addEventListener("compositionend", () => this.element.classList.remove("composing"));
    // The list of messages grows under the editor, and must not hide the line that is being typed.
    new ResizeObserver(() => {
      if (document.activeElement === area) this.#scrollTo(this.#selection());
    }).observe(this.element);
    this.element.addEventListener("scroll", () => {
      this.#history.scroll = { left: this.element.scrollLeft, top: this.element.scrollTop };
    });
    // It may scroll itself in the moment before it grows to fit.
    area.addEventListener("scroll", () => {
      this.element.scrollBy(area.scrollLeft, area.scrollTop);
      area.scrollTo(0, 0);
    });
    area.addEventListener("keydown", (event) => this.#press(event));
    area.addEventListener("keyup", (event) => {
      if (!/^(Arrow|Page|Home|End)/.test(event.key)) return;
      this.#indents = true;
      pointer.pin(this.#selection(), this.element);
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
    this.#lines.gutter.addEventListener("click", ({ y }) => {
      const line = Math.floor((y - this.#lines.gutter.getBoundingClientRect().y) / LINE);
      if (line <= this.#lines.lineOf(area.value.length)) this.#toggleBreakpoint?.(line + 1);
    });
  }

  /**
   * With no `toggle`, a click on a line's number does nothing.
   * @type {(lines: number[], toggle?: (line: number) => void) => void}
   */
  showBreakpoints(lines, toggle) {
    this.#toggleBreakpoint = toggle;
    this.#lines.gutter.classList.toggle("clickable", toggle !== undefined);
    this.#lines.setBreakpoints(lines);
  }

  /** @returns {Place} */
  #selection() {
    return [this.area.selectionStart, this.area.selectionEnd];
  }

  #edited() {
    const { pointer, area } = this;
    pointer.text = area.value;
    // The panes go there once they are redrawn. Until then their places are out of date.
    [pointer.pinned, pointer.hovered] = [this.#selection(), null];
    // The core can work while this draws.
    this.edit(area.value);
    this.#redraw();
  }

  /** @param {Version} version */
  #put({ text, selection }) {
    this.area.value = text;
    this.area.setSelectionRange(...selection);
    this.#edited();
    this.#scrollTo(selection);
  }

  #version() {
    return { text: this.area.value, selection: this.#selection() };
  }

  /** @param {"undo" | "redo"} way */
  #travel(way) {
    const version = this.#history.step(way, this.#version());
    if (version) this.#put(version);
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    if (event.key === "Escape") this.#indents = false;
    // A keyboard for another script has its own letters on these keys.
    const letter = /^[a-z]$/i.test(event.key) ? event.key.toUpperCase() : event.code.slice(3);
    if ((event.ctrlKey || event.metaKey) && !event.altKey && /^[YZ]$/.test(letter)) {
      event.preventDefault();
      this.#travel(letter === "Y" || event.shiftKey ? "redo" : "undo");
    }
    const [from, to] = this.#selection();
    const hasLines = this.area.value.slice(from, to).includes("\n");
    if (event.key === "Tab" && this.#indents && !isHandout && (hasLines || event.shiftKey)) {
      event.preventDefault();
      return this.#shiftLines(event.shiftKey);
    }
    if (event.key === "}" && !isHandout) this.#outdent();
    const hasModifier = event.shiftKey || event.ctrlKey || event.altKey || event.metaKey;
    if (isHandout || event.isComposing || hasModifier) return;
    if (event.key === "Tab" && this.#indents) {
      event.preventDefault();
      this.#type(INDENT);
    } else if (event.key === "Enter") {
      event.preventDefault();
      const line = this.area.value.slice(0, from).split("\n").pop() ?? "";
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

  /** @param {boolean} isOutwards */
  #shiftLines(isOutwards) {
    const [{ value }, [from, to]] = [this.area, this.#selection()];
    const start = from && value.lastIndexOf("\n", from - 1) + 1;
    const last = value.indexOf("\n", Math.max(from, to - 1));
    const old = value.slice(start, last < 0 ? undefined : last);
    const lines = isOutwards ? old.replace(/^( {1,4}|\t)/gm, "") : old.replace(/^(?=.)/gm, INDENT);
    this.apply([[[start, start + old.length], lines]]);
    this.area.setSelectionRange(from < to ? start : start + lines.length, start + lines.length);
  }

  /**
   * This counts as typing, so it is undone with the letters around it.
   * @param {string} text
   */
  #type(text) {
    this.#history.selection = this.#selection();
    document.execCommand("insertText", false, text);
  }

  /**
   * Makes the edits as one step of the history.
   * @param {[Place, string][]} edits
   */
  apply(edits) {
    let [text, caret] = [this.area.value, 0];
    for (const [[start, end], added] of edits.toSorted((a, b) => a[0][0] - b[0][0]).reverse()) {
      [text, caret] = [text.slice(0, start) + added + text.slice(end), start + added.length];
    }
    this.#history.record(this.#version());
    this.area.focus({ preventScroll: true });
    this.#put({ text, selection: [caret, caret] });
  }

  /**
   * Each file keeps its history, its selection and its scroll.
   * @param {object} file
   * @param {string} text
   */
  show(file, text) {
    const history = this.#histories.get(file) ?? new History();
    this.#histories.set(file, history);
    if (history === this.#history && text === this.pointer.text) return;
    if (history === this.#history) history.record(this.#version());
    this.#history.selection = this.#selection();
    this.#history = history;
    this.area.value = text;
    this.area.setSelectionRange(...history.selection);
    [this.pointer.text, this.pointer.pinned] = [text, null];
    this.#redraw();
    this.restoreScroll();
  }

  /** An element forgets its scroll while it is out of the page. */
  restoreScroll() {
    this.element.scrollTo(this.#history.scroll);
  }

  #redraw() {
    this.#lines.setText(this.area.value);
    if (this.#checked.text === this.area.value) this.#paint();
  }

  /** @type {(colours: Colour[], messages: Message[]) => void} */
  mark(colours, messages) {
    /** @type {Mark[]} */
    const faults = messages.flatMap(({ place, severity }) => (place ? [[place, severity]] : []));
    this.#checked = { text: this.area.value, colours, faults };
    this.#paint();
  }

  #paint() {
    this.#lines.setColours(this.#checked.colours);
    this.follow(null);
  }

  /** @param {"hover" | "pin" | null} moved */
  follow(moved) {
    const { place } = this.pointer;
    // A mouse that only passes over another pane must not take the editor away from its line.
    if (place && moved === "pin") this.#scrollTo(place);
    /** @type {Mark[]} */
    const lit = place && place[0] < place[1] ? [[place, "lit"]] : [];
    const { text, faults } = this.#checked;
    this.#lines.setMarks(text === this.pointer.text ? [...lit, ...faults] : lit);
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
