// The views that change a grammar: the fixes of its conflicts, and its transformations.

import { Declined, isHandout, start } from "page/ask.js";
import { button, fill, html, menu, prose } from "page/dom.js";
import { create } from "page/files/documents.js";
import { withExtension } from "page/files/download.js";
import { messageList } from "page/frame/source.js";
import { askGrammar } from "page/grammar/questions.js";
import { change, state } from "page/state.js";
import { DocumentView } from "page/widgets/document.js";

/** @import { Block, NewGrammar } from "page/answers.js" */
/** @import { Context, View } from "page/frame/pane.js" */

/** @type {(context: Context) => View} */
export function conflictsView({ pointer }) {
  const view = new DocumentView("Conflicts", pointer);
  const outcome = html("span", { class: "outcome", role: "status" });
  /** The text that the outcome is about. */
  let about = "";
  const fix = async () => {
    const { grammar, method } = state;
    outcome.ariaBusy = "true";
    fill(outcome, "Working…");
    try {
      /** @type {NewGrammar} */
      const { text, remarks } = await askGrammar({ view: "fix", method });
      about = text ?? grammar.text;
      if (state.grammar.text !== grammar.text) return fill(outcome);
      const none =
        method === "ll1" ? "For LL(1), use the Transform view." : "No fix keeps the language.";
      fill(
        outcome,
        text === null
          ? none
          : prose(`Made: ${remarks.join("; ")}. Undo in the editor takes it back.`),
      );
      if (text !== null) change({ grammar: { ...state.grammar, text } });
    } catch (error) {
      if (!(error instanceof Declined)) throw error;
      fill(outcome, prose(error.message));
    } finally {
      outcome.ariaBusy = null;
    }
  };
  const fixer = button("Apply the safe fixes", fix, { class: "main" });
  return {
    element: view.element,
    tools: isHandout ? [] : [fixer, outcome],
    needs: () => [askGrammar({ view: "conflicts", method: state.method })],
    /** @param {Block[]} blocks */
    draw(blocks) {
      if (about !== state.grammar.text) fill(outcome);
      // Each conflict has a report in lines, and the summary is a paragraph.
      fixer.disabled = !blocks.some((block) => block.kind === "lines");
      view.show(blocks);
    },
  };
}

/** @type {[value: string, text: string][]} */
const NOTATIONS = [
  ["", "Own notation"],
  ["textbook", "Textbook"],
  ["ebnf", "EBNF"],
  ["yacc", "Yacc"],
  ["lalrpop", "LALRPOP"],
];
/** @type {Record<string, string>} */
const EXTENSIONS = { textbook: ".txt", ebnf: ".txt", yacc: ".y", lalrpop: ".lalrpop" };

/** @type {(context: Context) => View} */
export function transformView({ pointer }) {
  const view = new DocumentView("Transformed grammar", pointer);
  const steps = () => state.steps.split(",").filter(Boolean);
  const adders = start.steps.map(([name, title]) =>
    button(name, () => change({ steps: [...steps(), name].join() }), { title, class: "chip" }),
  );
  const undo = button("Undo step", () => change({ steps: steps().slice(0, -1).join() }));
  const notations = menu("Notation of the result", (notation) => change({ notation }), NOTATIONS);
  return {
    element: view.element,
    tools: [html("div", { role: "group", "aria-label": "Add a step" }, adders), undo, notations],
    needs() {
      [notations.value, undo.disabled] = [state.notation, !state.steps];
      return [askGrammar({ view: "transform", steps: state.steps, notation: state.notation })];
    },
    /** @param {NewGrammar} result */
    draw({ text, remarks, messages }) {
      const keep = () => {
        const { grammar, notation } = state;
        const name = Object.hasOwn(EXTENSIONS, notation)
          ? withExtension(grammar.name, EXTENSIONS[notation])
          : grammar.name;
        create(name, { text: text ?? "", input: grammar.input }, { old: grammar, notation: "" });
      };
      const isNew = text !== null && text !== state.grammar.text;
      view.fill(
        html(
          "h3",
          {},
          state.steps
            ? `After ${steps().join(", then ")}`
            : "Choose a step above. Each keeps the language.",
        ),
        remarks.map((remark) => html("p", {}, prose(`Note: ${remark}.`))),
        messageList(messages),
        text !== null && html("pre", {}, text),
        isNew && button("Open it as a new file", keep, { class: "main" }),
      );
    },
  };
}
