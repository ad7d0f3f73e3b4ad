// The Grammar and Practice tabs, which share one grammar.

import { isHandout, start } from "page/ask.js";
import { checkbox, html, menu } from "page/dom.js";
import { Loader, Pane } from "page/frame/pane.js";
import { SourcePane } from "page/frame/source.js";
import { Tabs } from "page/frame/tabs.js";
import { arrange } from "page/frame/workspace.js";
import { colours } from "page/grammar/colours.js";
import { evaluationView, parseView } from "page/grammar/inputs.js";
import { askGrammar } from "page/grammar/questions.js";
import { automatonView, setsView, tableView } from "page/grammar/tables.js";
import { explain, WHY } from "page/grammar/why.js";
import { Pointer } from "page/pointer.js";
import { EXERCISES, referenceFor } from "page/practice/exercises.js";
import { among } from "page/small.js";
import { change, drafts, state } from "page/state.js";
import { DocumentView } from "page/widgets/document.js";

/** @import { File, GrammarCheck } from "page/answers.js" */
/** @import { Kind } from "page/frame/pane.js" */
/** @import { Workspace } from "page/frame/workspace.js" */

const METHODS = {
  lalr: "LALR(1)",
  ll1: "LL(1)",
  lr0: "LR(0)",
  slr: "SLR(1)",
  ielr: "IELR(1)",
  lr1: "LR(1)",
};

/** @type {Record<string, Kind>} The keys are in links. */
const ANALYSES = {
  class: DocumentView.kind("Class", () => askGrammar({ view: "class", method: state.method })),
  sets: { name: "Sets", make: setsView },
  table: { name: "Table", make: tableView },
  automaton: { name: "Automaton", make: automatonView },
  conflicts: DocumentView.kind("Conflicts", () =>
    askGrammar({ view: "conflicts", method: state.method }),
  ),
  parse: { name: "Parse", make: parseView },
  eval: { name: "Attributes", make: evaluationView },
};

/** A definition is told from a grammar by its name, as on the command line. */
const DEFINITION = /\.sdd$/i;
/** The state that is about one table. */
const AFRESH = { centre: -1, parseStep: 0, moveStep: 0 };

/** @param {File} grammar */
function open(grammar) {
  const wasEval = state.analysis === "eval";
  const analysis = DEFINITION.test(grammar.name) ? "eval" : wasEval ? "class" : state.analysis;
  change({ grammar, analysis, ...AFRESH, evalStep: 0, dialect: false });
}

/** Yacc's and LALRPOP's files have their own notations. */
const GENERATOR = /^\s*(%%|grammar\s*[;<(])/m;
/** The menu of notations only edits this line, so that the choice stays with the text. */
const NOTATION_LINE = /^[ \t]*%notation[ \t]+(\w+).*\n?/m;

/** @type {[value: string, text: string][]} */
const NOTATIONS = [
  ["", "Any notation"],
  ["plain", "Plain"],
  ["letters", "Letters"],
  ["ebnf", "EBNF"],
];

/** @param {File} grammar */
function hintOn({ name, text }) {
  const isMisread = DEFINITION.test(name) && GENERATOR.test(text);
  return isMisread ? "Untick “Equations” to read Yacc or LALRPOP." : "";
}

/** @returns {Workspace} */
export function grammarWorkspace() {
  const pointer = new Pointer();
  const order = /** @type {const} */ (["ll1", "lr0", "slr", "lalr", "ielr", "lr1"]);
  const methods = menu(
    "Method",
    (method) => change({ method, ...AFRESH }),
    order.map((it) => [it, METHODS[it]]),
  );
  const equations = checkbox("Equations", false, (isOn) => {
    const name = state.grammar.name.replace(/(\.[^.]*)?$/, isOn ? ".sdd" : ".txt");
    change({ grammar: { ...state.grammar, name } });
  });
  const notations = menu(
    "Notation",
    (notation) => {
      const found = NOTATION_LINE.exec(state.grammar.text);
      const start = found?.index ?? 0;
      const line = notation && `%notation ${notation}\n`;
      source.editor.apply([[[start, start + (found?.[0].length ?? 0)], line]]);
    },
    NOTATIONS,
  );
  const dialect = checkbox("Parses Program", false, (dialect) => change({ dialect }));
  dialect.element.title = "Have this grammar and its actions parse the text of the Program tab";
  notations.disabled = equations.box.disabled = dialect.box.disabled = isHandout;
  const source = new SourcePane({
    name: "Grammar",
    examples: start.grammars,
    drafts: drafts.grammars,
    tools: [methods, notations, equations.element, dialect.element],
    pointer,
    edit: (text) => change({ grammar: { ...state.grammar, text } }),
    open,
  });

  /** @type {string[]} Those of the last text that could be read. */
  let nonterminals = [];
  /** @type {string | undefined} The method that the same text asked for. */
  let ownMethod;
  dialect.element.hidden = true;
  const checker = new Loader(
    {
      element: source.element,
      needs: () => [askGrammar({ view: "check" })],
      /** @param {GrammarCheck} check */
      draw(check) {
        nonterminals = check.nonterminals ?? nonterminals;
        if (check.nonterminals) {
          [equations.element.hidden, dialect.element.hidden] = [
            check.has_actions,
            !check.has_actions,
          ];
        }
        source.editor.colour(colours(state.grammar.text, nonterminals));
        source.report(check.messages);
        if (!check.nonterminals) return;
        // The menu follows a change of `%define lr.type`, and a link keeps its own choice.
        const hasChanged = ownMethod !== undefined && ownMethod !== check.method;
        ownMethod = check.method;
        if (hasChanged) change({ method: check.method, ...AFRESH });
      },
    },
    (reason) => source.decline(reason),
  );

  const tabs = new Tabs("View", (key) => {
    if (key !== state.analysis) explain([]);
    change(state.tab === "practice" ? { exercise: key } : { analysis: key });
  });
  const heading = html("h2");
  const [main, small] = [
    new Pane("View", tabs.element, pointer),
    new Pane("Reference", heading, pointer),
  ];
  const element = arrange(source.element, small.element, main.element, 42);
  return {
    element,
    press: (event) => main.view?.controls?.press(event),
    update() {
      methods.value = state.method = among(["lalr", ...order], state.method);
      state.analysis = among(Object.keys(ANALYSES), state.analysis);
      state.exercise = among(Object.keys(EXERCISES), state.exercise);
      equations.box.checked = DEFINITION.test(state.grammar.name);
      notations.value = NOTATION_LINE.exec(state.grammar.text)?.[1].toLowerCase() ?? "";
      notations.hidden = GENERATOR.test(state.grammar.text) || DEFINITION.test(state.grammar.name);
      dialect.box.checked = state.dialect;
      // Equations and actions make long lines.
      element.classList.toggle("wide", /\.(sdd|lalrpop)$/i.test(state.grammar.name));
      source.show(state.grammar);
      source.hint(hintOn(state.grammar));
      const [kinds, key, reference] =
        state.tab === "practice"
          ? [EXERCISES, state.exercise, referenceFor(state.exercise)]
          : [ANALYSES, state.analysis, WHY];
      heading.textContent = reference.name;
      tabs.show(kinds, key);
      checker.refresh();
      main.show(kinds[key]);
      small.show(reference);
    },
  };
}
