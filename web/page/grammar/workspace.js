// The Grammar and Practice tabs, which share one grammar.

import { isHandout } from "page/ask.js";
import { checkbox, html, menu } from "page/dom.js";
import { AFRESH, DEFINITION, identity } from "page/files/documents.js";
import { Loader, Pane } from "page/frame/pane.js";
import { SourcePane } from "page/frame/source.js";
import { Tabs } from "page/frame/tabs.js";
import { arrange } from "page/frame/workspace.js";
import { conflictsView, transformView } from "page/grammar/changes.js";
import { colours } from "page/grammar/colours.js";
import { grammarOffers } from "page/grammar/downloads.js";
import { evaluationView, parseView } from "page/grammar/inputs.js";
import { differencesView, sentencesView, treesView } from "page/grammar/language.js";
import { askGrammar } from "page/grammar/questions.js";
import { automatonView, setsView, tableView } from "page/grammar/tables.js";
import { explain, WHY } from "page/grammar/why.js";
import { Pointer } from "page/pointer.js";
import { EXERCISES, referenceFor } from "page/practice/exercises.js";
import { among } from "page/small.js";
import { change, NO_FILE, state } from "page/state.js";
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
  conflicts: { name: "Conflicts", make: conflictsView },
  parse: { name: "Parse", make: parseView },
  eval: { name: "Attributes", make: evaluationView },
  // A handout holds no answers for these.
  ...(!isHandout && {
    trees: { name: "Trees", make: treesView },
    sentences: { name: "Sentences", make: sentencesView },
    transform: { name: "Transform", make: transformView },
    diff: { name: "Compare", make: differencesView },
  }),
};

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
  const dialect = checkbox("Parses Program", false, (dialect) =>
    change({ dialect, parser: NO_FILE }),
  );
  dialect.element.title = "Have this grammar and its actions parse the text of the Program tab";
  notations.disabled = equations.box.disabled = dialect.box.disabled = isHandout;
  const source = new SourcePane(
    "grammar",
    [methods, notations, equations.element, dialect.element],
    pointer,
  );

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
        source.report(colours(state.grammar.text, nonterminals), check.messages);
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
    if (state.tab === "practice")
      change({ exercise: key, ...(key !== state.exercise && { page: 0 }) });
    else change({ analysis: key, ...(key !== state.analysis && { chosen: "" }) });
  });
  const heading = html("h2");
  const [main, small] = [
    new Pane("View", tabs.element, pointer),
    new Pane("Reference", heading, pointer),
  ];
  /** @type {unknown[]} The file and the view that the explanation is about. */
  let explained = [];
  return {
    element: arrange(source.element, small.element, main.element, 48, "Why"),
    enter: () => source.editor.restoreScroll(),
    offers: grammarOffers,
    press: (event) => main.view?.controls?.press(event),
    update() {
      methods.value = state.method = among(["lalr", ...order], state.method);
      state.analysis = among(Object.keys(ANALYSES), state.analysis);
      state.exercise = among(Object.keys(EXERCISES), state.exercise);
      equations.box.checked = DEFINITION.test(state.grammar.name);
      notations.value = NOTATION_LINE.exec(state.grammar.text)?.[1].toLowerCase() ?? "";
      notations.hidden = GENERATOR.test(state.grammar.text) || DEFINITION.test(state.grammar.name);
      dialect.box.checked = state.dialect && !state.parser.name;
      const subject = [identity("grammar"), state.analysis];
      if (subject.some((it, index) => it !== explained[index])) explain([]);
      explained = subject;
      source.update();
      source.hint(hintOn(state.grammar));
      const [kinds, key, reference] =
        state.tab === "practice"
          ? [EXERCISES, state.exercise, referenceFor(state.exercise)]
          : [ANALYSES, state.analysis, WHY];
      heading.textContent = reference.name;
      tabs.show(kinds, key);
      checker.refresh();
      main.show(kinds[key], identity("grammar"));
      small.show(reference, identity("grammar"));
    },
  };
}
