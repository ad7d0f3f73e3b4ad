// The editor of the attribute grammar. It shows `ubl.ag` until the user changes that or opens a file of
// their own.

import { isHandout } from "page/ask.js";
import { tidy } from "page/bytes.js";
import { fill, html, menu, refill } from "page/dom.js";
import { isRules, openRules } from "page/files/documents.js";
import { freeName, keepFile, myFile, myNames } from "page/files/mine.js";
import { Editor } from "page/frame/editor.js";
import { messageList } from "page/frame/source.js";
import { Links, Pointer } from "page/pointer.js";
import { askLanguage } from "page/program/questions.js";
import { change, NO_FILE, state } from "page/state.js";

/** @import { Colour, Place, RulesFile } from "page/answers.js" */
/** @import { Kind } from "page/frame/pane.js" */

const WORDS = new RegExp(
  [
    String.raw`(?<comment>//.*|/\*[^]*?\*/)`,
    String.raw`(?<string>"(?:[^"\\\n]|\\.)*")`,
    String.raw`(?<keyword>%[a-z]+|->|\b(?:when|check|if|then|else|and|or|not|is|on|open|uncopied|cycle)\b(?![.(]))`,
    String.raw`(?<type>\b[A-Z]\w*)`,
    String.raw`(?<number>\b\d+)`,
    String.raw`\w+`,
  ].join("|"),
  "g",
);

/** @type {(text: string) => Colour[]} */
const colours = (text) =>
  Array.from(text.matchAll(WORDS)).flatMap(({ 0: word, index, groups = {} }) => {
    const kind = Object.keys(groups).find((name) => groups[name]);
    return kind ? [[index, index + word.length, kind]] : [];
  });

/** @type {{ place: Place, isUsers: boolean } | null} The equation to go to when the editor is next drawn. */
let wanted = null;
/** Whether `ubl.ag` is in view although the user has rules, because an equation of it was asked for. */
let showsBuiltIn = false;
let visits = 0;

/**
 * Opens the editor beside the tree, at an equation.
 * @param {[Place, boolean]} rule Its place, and whether it is in the user's file.
 */
export function goToRule([place, isUsers]) {
  wanted = { place, isUsers };
  showsBuiltIn = !isUsers && state.rules.name !== "";
  visits++;
  change({ beside: "rulesFile" });
}

/**
 * Keeps an edit. The built-in rules never change, and nor does a file that another tab has changed, so
 * then the edit makes a new file.
 * @param {string} text
 */
function keep(text) {
  const old = state.rules;
  const isCurrent = old.name !== "" && tidy(myFile(old.name)?.text ?? "") === old.text;
  const name = isCurrent ? old.name : freeName(old.name.replace(/.*[\\/]/, "") || "my.ag");
  keepFile(name, { text });
  change({ rules: { name, text, input: null } });
}

/** @type {Kind} */
export const RULES_FILE = {
  name: "Rules file",
  make({ refresh }) {
    const pointer = new Pointer();
    /** The editor's history goes on when the first edit of `ubl.ag` makes a file of it. */
    let [file, shownName] = [{}, ""];
    const editor = new Editor("Rules", pointer, (text) => {
      keep(text);
      shownName = state.rules.name;
    });
    const messages = html("div", { class: "messages", role: "log", tabindex: 0 });
    messages.ariaLabel = "Messages about the rules";
    new Links(messages, pointer);
    const files = menu("Rules", (name) => {
      showsBuiltIn = false;
      if (name === state.rules.name) refresh();
      else if (name) openRules(name);
      else change({ rules: NO_FILE });
    });
    files.disabled = isHandout;
    const note = html("span", { class: "aside" });

    return {
      element: html("div", { class: "rules-file" }, editor.element, messages),
      tools: [files, note],
      needs: () => [askLanguage({ view: "rulesfile" }), state.rules, showsBuiltIn, visits],
      /** @param {RulesFile} answer */
      draw({ built_in, messages: all }) {
        const { name, text } = state.rules;
        const isOwn = name !== "" && !showsBuiltIn;
        const names = [...new Set([...myNames().filter(isRules), ...(name ? [name] : [])])];
        const options = names.map((it) => html("option", { value: it }, it));
        refill(files, [html("option", { value: "" }, "ubl.ag, built in"), ...options]);
        files.value = name;
        const back = html("button", { type: "button" }, `Back to ${name}`);
        back.addEventListener("click", () => {
          showsBuiltIn = false;
          refresh();
        });
        const isAway = name !== "" && !isOwn;
        fill(
          note,
          isAway ? ["This is ubl.ag. ", back] : !name && !isHandout && "Edit it to make a copy.",
        );

        const now = isOwn ? name : "";
        if (now !== shownName) [file, shownName] = [{}, now];
        editor.area.readOnly = isHandout || isAway;
        editor.show(file, isOwn ? text : built_in);
        editor.mark(colours(isOwn ? text : built_in), isOwn ? all : []);
        const fix = (/** @type {[Place, string][]} */ edits) =>
          text === state.rules.text && editor.apply(edits);
        fill(messages, messageList(all, isOwn && !isHandout ? fix : undefined));
        if (wanted?.isUsers === isOwn) pointer.pin(wanted.place);
        wanted = null;
      },
    };
  },
};
