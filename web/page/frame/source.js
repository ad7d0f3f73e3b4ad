// The pane that holds a tab's text: the menu of files, the editor and its messages.

import { isHandout } from "page/ask.js";
import { button, fill, html, menu, prose, refill } from "page/dom.js";
import { showFiles } from "page/files/dialog.js";
import { identity, namesOn, open, shelves } from "page/files/documents.js";
import { Editor } from "page/frame/editor.js";
import { Links, placed } from "page/pointer.js";
import { counted } from "page/small.js";
import { change, keepWith, state } from "page/state.js";

/** @import { Colour, Message, Place } from "page/answers.js" */
/** @import { Kind, Shelf } from "page/files/documents.js" */
/** @import { Pointer } from "page/pointer.js" */

/** @type {[Shelf, string][]} */
const SHELVES = [
  ["link", "From the link"],
  ["mine", "Your files"],
  ["example", "Examples"],
];

/**
 * Returns the options of a menu of files. `choiceOf` reads an option's value.
 * @param {Kind} kind
 */
export function fileOptions(kind) {
  const examples = namesOn(kind, "example");
  return SHELVES.map(([shelf, label]) => {
    const options = namesOn(kind, shelf).map((name) => {
      const edited = shelf === "mine" && examples.includes(name) ? ", edited" : "";
      const note = shelf === "link" ? ", from the link" : edited;
      return html("option", { value: `${shelf}/${name}` }, name + note);
    });
    return options.length > 0 && html("optgroup", { label }, options);
  });
}

/** @type {(value: string) => [Shelf, string]} */
export function choiceOf(value) {
  const [shelf, ...name] = value.split("/");
  return [/** @type {Shelf} */ (shelf), name.join("/")];
}

export class SourcePane {
  #messages = html("div", { class: "messages", role: "log", tabindex: 0 });
  #hint = html("p", { class: "banner" });

  /**
   * @param {Kind} kind
   * @param {HTMLElement[]} tools
   * @param {Pointer} pointer
   */
  constructor(kind, tools, pointer) {
    this.kind = kind;
    this.editor = new Editor(kind === "program" ? "Program" : "Grammar", pointer, (text) =>
      change({ [kind]: { ...state[kind], text } }),
    );
    this.menu = menu("File", (value) => open(kind, ...choiceOf(value)));
    this.menu.disabled = isHandout;
    new Links(this.#messages, pointer);
    const files = !isHandout && button("Files…", showFiles);
    const parts = [html("div", { class: "bar" }, this.menu, files, tools), this.editor.element];
    const attributes = { class: "pane source", "aria-label": "Text" };
    this.element = html("section", attributes, parts, this.#hint, this.#messages);
    // An answer to an exercise makes a link's file the user's own, and draws nothing else again.
    keepWith(() => this.menu.value !== this.#choice && this.#showMenu());
  }

  get #choice() {
    return `${shelves[this.kind]}/${state[this.kind].name}`;
  }

  #showMenu() {
    refill(this.menu, fileOptions(this.kind));
    this.menu.value = this.#choice;
  }

  update() {
    this.#showMenu();
    this.editor.show(identity(this.kind), state[this.kind].text);
  }

  /** @type {(colours: Colour[], messages: Message[]) => void} */
  report(colours, messages) {
    this.editor.mark(colours, messages);
    const errors = messages.filter((message) => message.severity === "error").length;
    this.#messages.ariaLabel = counted(errors, "error");
    // The places of a fix are those of the text that was checked.
    const { text } = state[this.kind];
    /** @param {[Place, string][]} edits */
    const fix = (edits) => text === state[this.kind].text && this.editor.apply(edits);
    fill(this.#messages, messageList(messages, isHandout ? undefined : fix));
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
        const mend = apply && edits.length > 0 && html("button", { type: "button" }, "Fix");
        // The second half of a double click could land on the next message's button.
        if (mend) mend.addEventListener("click", ({ detail }) => detail < 2 && apply(edits));
        return html("p", { class: "note" }, prose(text), " ", mend);
      }),
    ),
  );
}
