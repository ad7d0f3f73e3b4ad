// The pane that holds a tab's text: the examples, the editor and its messages.

import { isHandout } from "page/ask.js";
import { button, fill, html, menu, offer } from "page/dom.js";
import { Editor } from "page/frame/editor.js";
import { prose } from "page/frame/pane.js";
import { Links, placed } from "page/pointer.js";
import { counted } from "page/small.js";

/** @import { File, Message, Place } from "page/answers.js" */
/** @import { Pointer } from "page/pointer.js" */

export class SourcePane {
  #messages = html("div", { class: "messages", "aria-live": "polite" });
  /** @type {File | null} What choosing an example has pushed aside, so that it is not lost. */
  #own = null;
  /** @type {File} */
  #file;

  /**
   * @param {object} options
   * @param {string} options.name
   * @param {File[]} options.examples
   * @param {HTMLElement[]} options.tools
   * @param {Pointer} options.pointer
   * @param {(text: string) => void} options.edit
   * @param {(file: File) => void} options.open
   */
  constructor({ name, examples, tools, pointer, edit, open }) {
    this.examples = examples;
    this.#file = examples[0];
    this.editor = new Editor(name, pointer, edit);
    this.menu = menu("Example", (key) => open(examples[Number(key)] ?? this.#own));
    this.menu.disabled = isHandout;
    new Links(this.#messages, pointer);
    const parts = [html("div", { class: "bar" }, this.menu, tools), this.editor.element];
    this.element = html("section", { class: "pane source" }, parts, this.#messages);
  }

  /** @param {File} file */
  show(file) {
    const chosen = this.examples.findIndex((it) => it.text === file.text && it.name === file.name);
    if (chosen < 0) this.#own = file;
    if (!this.menu.value || file !== this.#file) {
      /** @type {[string, string][]} */
      const choices = this.examples.map((it, index) => [String(index), it.name]);
      if (this.#own) choices.unshift(["-1", `${this.#own.name}, edited`]);
      offer(this.menu, choices, String(chosen));
    }
    this.#file = file;
    this.editor.setText(file.text);
  }

  /** @param {Message[]} messages */
  report(messages) {
    this.editor.underline(messages);
    const errors = messages.filter((message) => message.severity === "error").length;
    this.#messages.ariaLabel = counted(errors, "error");
    const fix = isHandout ? undefined : this.editor.apply.bind(this.editor);
    fill(this.#messages, messageList(messages, fix));
  }

  /** @param {string} reason */
  decline(reason) {
    if (reason) fill(this.#messages, html("p", { class: "banner" }, prose(reason)));
  }
}

/**
 * @param {Message[]} messages
 * @param {(edits: [Place, string][]) => void} [apply]
 */
export function messageList(messages, apply) {
  return messages.map(({ severity, text, position, place, notes, fixes }) =>
    html(
      "div",
      { class: `message ${severity}`, ...placed(place) },
      html("p", {}, html("b", {}, `${position} ${severity} `), prose(text)),
      notes.map(([note, place]) => html("p", { class: "note", ...placed(place) }, prose(note))),
      fixes.map(({ text, edits }) => {
        const mend = apply && edits.length > 0 && button("Fix", () => apply(edits));
        return html("p", { class: "note" }, prose(text), " ", mend);
      }),
    ),
  );
}
