// The Console: what the program has written, and a line for its standard input.

import { button, html, VERBATIM } from "page/dom.js";

/** Only the end of the output is kept, because a program may write forever. */
const MOST_CHARACTERS = 1 << 16;
/** Long input goes to the program in pieces of this size. */
const PIECE_BYTES = 1 << 16;

export class Console {
  #output = html("pre", { role: "log", "aria-label": "Output", tabindex: 0 });
  field = html("input", { type: "text", "aria-label": "Input", placeholder: "Input", ...VERBATIM });
  #line = html(
    "div",
    { class: "player-line", hidden: true },
    this.field,
    button("Send", () => this.#send("\n")),
    button("End input", () => this.#send("")),
  );
  element = html("div", { class: "player-console", hidden: true }, this.#output, this.#line);
  #text = "";
  #decoder = new TextDecoder();
  #isDrawDue = false;
  /** @type {Uint8Array[]} The input that the program has not received yet. */
  #waiting = [];
  #hasEnded = false;
  #onInput;

  /** @param {() => void} onInput */
  constructor(onInput) {
    this.#onInput = onInput;
    this.field.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && !event.isComposing) this.#send("\n");
      else if (event.key === "d" && event.ctrlKey) this.#send("");
      else return;
      event.preventDefault();
    });
  }

  /** @type {(input: string, hasEnded: boolean) => void} */
  reset(input, hasEnded) {
    [this.#text, this.#decoder, this.#waiting] = ["", new TextDecoder(), []];
    this.#output.textContent = "";
    this.element.hidden = this.#line.hidden = true;
    this.#queue(input);
    this.#hasEnded = hasEnded;
  }

  /** @param {Uint8Array} bytes */
  write(bytes) {
    this.#append(this.#decoder.decode(bytes, { stream: true }));
  }

  /** Shows the line for input, unless the input has ended. */
  openInput() {
    if (!this.#hasEnded) this.element.hidden = this.#line.hidden = false;
  }

  closeInput() {
    if (this.#line.contains(document.activeElement)) this.#output.focus();
    this.#line.hidden = true;
  }

  /** Shows the rest of the output at once, with a character that was left incomplete. */
  finish() {
    this.closeInput();
    this.#append(this.#decoder.decode());
    this.#draw();
  }

  get hasInput() {
    return this.#waiting.length > 0 || this.#hasEnded;
  }

  takeInput() {
    if (!this.hasInput) return null;
    const bytes = this.#waiting.shift() ?? new Uint8Array();
    return { bytes, ends: this.#hasEnded && this.#waiting.length === 0 };
  }

  /** @param {string} lineEnd Without one, the input ends. */
  #send(lineEnd) {
    const text = this.field.value + lineEnd;
    this.field.value = "";
    this.#append(text);
    this.#queue(text);
    this.#hasEnded = !lineEnd;
    if (this.#hasEnded) this.closeInput();
    this.#onInput();
  }

  /** @param {string} text */
  #queue(text) {
    const bytes = new TextEncoder().encode(text);
    for (let start = 0; start < bytes.length; start += PIECE_BYTES) {
      this.#waiting.push(bytes.subarray(start, start + PIECE_BYTES));
    }
  }

  /** @param {string} text */
  #append(text) {
    if (!text) return;
    this.#text += text;
    if (this.#text.length > MOST_CHARACTERS) {
      this.#text = `…${this.#text.slice(1 - MOST_CHARACTERS)}`;
    }
    this.element.hidden = false;
    if (this.#isDrawDue) return;
    this.#isDrawDue = true;
    // Laying out a full console takes longer than filling it, so that is done less often.
    setTimeout(() => this.#draw(), this.#text.length >> 9);
  }

  #draw() {
    const output = this.#output;
    this.#isDrawDue = false;
    if (output.textContent === this.#text) return;
    const isAtEnd = output.scrollHeight - output.scrollTop - output.clientHeight < 8;
    output.textContent = this.#text;
    if (isAtEnd) output.scrollTop = output.scrollHeight;
  }
}
