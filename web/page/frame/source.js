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
  /** The index of the draft in the editor; negative for an example. */
  #draft = -1;
  #hint = html("p", { class: "banner" });

  /**
   * @param {object} options
   * @param {string} options.name
   * @param {File[]} options.examples
   * @param {File[]} options.drafts Every edited text stays on offer, so choosing an example loses none.
   * @param {HTMLElement[]} options.tools
   * @param {Pointer} options.pointer
   * @param {(text: string) => void} options.edit
   * @param {(file: File) => void} options.open
   */
  constructor({ name, examples, drafts, tools, pointer, edit, open }) {
    this.examples = examples;
    this.drafts = drafts;
    this.editor = new Editor(name, pointer, edit);
    this.menu = menu("Example", (key) => {
      this.#draft = Number(key) - examples.length;
      open([...examples, ...drafts][Number(key)]);
    });
    this.menu.disabled = isHandout;
    new Links(this.#messages, pointer);
    const parts = [html("div", { class: "bar" }, this.menu, tools), this.editor.element];
    this.element = html("section", { class: "pane source" }, parts, this.#hint, this.#messages);
  }

  /** @param {File} file */
  show(file) {
    const { examples, drafts } = this;
    const isIt = (/** @type {File} */ it) => it.text === file.text && it.name === file.name;
    if (this.#draft < 0 && !examples.some(isIt)) {
      const known = drafts.findIndex(isIt);
      this.#draft = known < 0 ? drafts.length : known;
    }
    if (this.#draft >= 0) drafts[this.#draft] = file;
    const edited = drafts.map(({ name }, index) => {
      const earlier = drafts.slice(0, index).filter((it) => it.name === name).length;
      return `${name}, edited${earlier ? ` (${earlier + 1})` : ""}`;
    });
    const names = [...examples.map((it) => it.name), ...edited];
    const chosen = this.#draft < 0 ? examples.findIndex(isIt) : examples.length + this.#draft;
    offer(
      this.menu,
      names.map((name, index) => [String(index), name]),
      String(chosen),
    );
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

  /** @param {string} text */
  hint(text) {
    fill(this.#hint, text);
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
