// The exercises that any grammar gives.

import { isHandout } from "page/ask.js";
import { askGrammar, askTable, askWhyRow, askWhySets } from "page/grammar/questions.js";
import { SET_NAMES } from "page/grammar/tables.js";
import { MovesView } from "page/practice/moves.js";
import { newExerciseButton, questionsView } from "page/practice/questions.js";
import { GIVEN, RULES, showState } from "page/practice/reference.js";
import { Sheet } from "page/practice/sheet.js";
import { state } from "page/state.js";
import { columnCount } from "page/widgets/grid.js";

/** @import { ParserTable, Sets } from "page/answers.js" */
/** @import { Kind } from "page/frame/pane.js" */
/** @import { Exercise } from "page/practice/sheet.js" */

const MOST_SYMBOL_BUTTONS = 30;

/** @type {(sets: Sets, set: number) => Exercise} */
function setExercise({ terminals, rows }, set) {
  const own = set ? terminals : [...terminals.filter((it) => it !== "$"), "ε"];
  const tasks = [
    "Write the terminals that each nonterminal can start with, and `ε` or `eps` if it can be empty.",
    "Write the terminals that can come right after each nonterminal, and `$` if the input can end there.",
  ];
  return {
    key: SET_NAMES[set],
    sheet: set ? "follow" : "first",
    task: `${tasks[set]} Put spaces between them.`,
    rows: rows.map((row) => row.name),
    columns: [SET_NAMES[set]],
    symbols: own.length <= MOST_SYMBOL_BUTTONS ? own : own.filter((it) => it === "ε"),
    reasons: async (row) => [(await askWhySets(row))[set]],
    name: (row) => `${SET_NAMES[set]}(${rows[row].name})`,
  };
}

/** @type {(table: ParserTable) => Exercise} */
function tableExercise(table) {
  const { predictive, rows, symbols } = table;
  return {
    key: state.method,
    sheet: state.method,
    task: predictive
      ? "Write in each cell the rule to predict: its number, or its body. A conflict is `1/2`."
      : "Write `s5` to shift, `r2` to reduce, `acc`, and under a nonterminal just the state. A conflict is `s5/r2`.",
    rows: rows.map((row) => row.name),
    columns: symbols.slice(0, columnCount(table)),
    width: predictive ? 9 : 5,
    symbols: [],
    reasons: async (row) => (await askWhyRow(row)).cells,
    name: (row, column) => `${predictive ? "" : "State "}${rows[row].name} on ${symbols[column]}`,
    visit: showState,
  };
}

/** @type {(name: string, ask: () => unknown, exercise: (answer: any) => Exercise) => Kind} */
function sheetKind(name, ask, exercise) {
  const make = () => {
    const sheet = new Sheet();
    /** @type {unknown} */
    let drawn;
    /** @param {unknown} answer */
    const draw = (answer) => {
      if (answer !== drawn || sheet.isBehind) sheet.show(exercise(answer));
      drawn = answer;
    };
    // The sheet changes the state itself, so only it can tell whether it has something new to draw.
    return { element: sheet.element, tools: sheet.tools, needs: () => [ask(), Symbol()], draw };
  };
  return { name, make };
}

const askSets = () => askGrammar({ view: "sets" });

/**
 * Adds the button for a new exercise. A handout cannot make one.
 * @type {(question: string, kind: Kind) => Kind}
 */
function endless(question, { name, make }) {
  /** @type {Kind["make"]} */
  const withButton = (context) => {
    const view = make(context);
    return Object.assign(view, {
      tools: [...(view.tools ?? []), newExerciseButton(() => question)],
    });
  };
  return { name, make: isHandout ? make : withButton };
}

/** @type {Record<string, Kind>} The keys are in links. */
export const EXERCISES = {
  first: endless(
    "first",
    sheetKind("FIRST", askSets, (sets) => setExercise(sets, 0)),
  ),
  follow: endless(
    "follow",
    sheetKind("FOLLOW", askSets, (sets) => setExercise(sets, 1)),
  ),
  table: endless("table", sheetKind("Table", askTable, tableExercise)),
  moves: endless("moves", { name: "Next action", make: (context) => new MovesView(context) }),
  ...(!isHandout && { questions: { name: "Questions", make: questionsView } }),
};

/** @param {string} exercise */
export const referenceFor = (exercise) => (["table", "moves"].includes(exercise) ? GIVEN : RULES);
