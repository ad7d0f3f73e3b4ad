// Asks about the grammar in the editor.

import { ask, isHandout } from "page/ask.js";
import { html, VERBATIM } from "page/dom.js";
import { change, state } from "page/state.js";

/** @import { Reasons, RowReasons } from "page/answers.js" */
/** @import { GrammarTopic } from "page/answers.js" */

/** @type {(topic: GrammarTopic, needsInput?: boolean) => Promise<any>} */
export function askGrammar(topic, needsInput = false) {
  const { name, text, input } = state.grammar;
  // The check of a grammar that parses programs includes its actions.
  const isDialect = topic.view === "check" && state.dialect && !state.parser.name;
  return ask(
    { file: { name, text, input: needsInput ? input : null }, dialect: isDialect ? "" : null },
    { about: "grammar", ...topic },
  );
}

export const askRules = () => askGrammar({ view: "rules" });
export const askTable = () => askGrammar({ view: "table", method: state.method });
export const askTrace = () => askGrammar({ view: "trace", method: state.method }, true);
export const askRecovery = () => askGrammar({ view: "recovery", method: state.method }, true);

/** @type {(row: number) => Promise<RowReasons>} */
export const askWhyRow = (row) => askGrammar({ view: "whyrow", method: state.method, row });

/** @type {(row: number) => Promise<Reasons[]>} FIRST, and then FOLLOW. */
export const askWhySets = (row) => askGrammar({ view: "whysets", row });

/** The field for the text to parse. Until the user has written one, the core suggests it. */
export function inputField() {
  const attributes = { "aria-label": "Input", placeholder: "ε", readonly: isHandout, ...VERBATIM };
  const field = html("input", { type: "text", ...attributes });
  field.value = state.grammar.input ?? "";
  field.addEventListener("input", () => {
    change({ grammar: { ...state.grammar, input: field.value }, moveStep: 0 });
  });
  return {
    element: html("label", { class: "field" }, "Input", field),
    show(text = state.grammar.input) {
      if (text !== null && field.value !== text) field.value = text;
    },
  };
}
