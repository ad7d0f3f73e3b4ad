// What can be downloaded of a grammar.

import { figureOffer, textOffer } from "page/frame/saving.js";
import { askGrammar } from "page/grammar/questions.js";
import { state } from "page/state.js";

/** @import { GrammarFigure } from "page/answers.js" */
/** @import { Offer } from "page/frame/saving.js" */

/** @type {Record<string, [GrammarFigure, string][]>} The figures of each view. */
const FIGURES = {
  class: [["class", "Classes"]],
  sets: [["sets", "Sets"]],
  table: [["table", "Table"]],
  automaton: [["automaton", "Automaton"]],
  conflicts: [["conflicts", "Conflicts"]],
  parse: [["parse", "Parse"]],
  trees: [["trees", "Trees"]],
  eval: [
    ["eval", "Annotated tree"],
    ["dependencies", "Dependency graph"],
  ],
};

/** @returns {Offer[]} */
export function grammarOffers() {
  const { grammar, method, analysis, tab } = state;
  const [centre, recover] = [
    state.centre < 0 ? null : state.centre,
    state.recover && analysis === "parse",
  ];
  const figures = ((tab === "grammar" && FIGURES[analysis]) || []).map(([figure, title]) =>
    figureOffer(title, grammar, (format) =>
      askGrammar({ view: "export", figure, format, method, centre, recover }, true),
    ),
  );
  return [...figures, textOffer(grammar)];
}
