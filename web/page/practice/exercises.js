// The exercises that any grammar gives.

import { askGrammar, askTable, askWhyRow, askWhySets } from "page/grammar/questions.js";
import { SET_NAMES } from "page/grammar/tables.js";
import { cellEntries, cellSlip, setEntries } from "page/practice/entries.js";
import { MovesView } from "page/practice/moves.js";
import { GIVEN, RULES, showState } from "page/practice/reference.js";
import { Sheet } from "page/practice/sheet.js";
import { state } from "page/state.js";
import { columnCount, spelt } from "page/widgets/grid.js";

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
    key: `${state.grammar.name} ${SET_NAMES[set]}`,
    task: `${tasks[set]} Put spaces between them.`,
    rows: rows.map((row) => row.name),
    columns: [SET_NAMES[set]],
    width: 50,
    symbols: own.length <= MOST_SYMBOL_BUTTONS ? own : own.filter((it) => it === "ε"),
    reasons: async (row) => [(await askWhySets(row))[set]],
    name: (row) => `${SET_NAMES[set]}(${rows[row].name})`,
    read: (text) => setEntries(text, terminals),
    slip: (entry) =>
      entry === "ε" || terminals.includes(entry) ? undefined : "it is no terminal of this grammar",
    spell: (entry) => entry,
  };
}

/** @type {(table: ParserTable) => Exercise} */
function tableExercise(table) {
  const { predictive, rows, symbols, rules } = table;
  return {
    key: `${state.grammar.name} ${state.method}`,
    task: predictive
      ? "Write in each cell the rule to predict: its number, or its body. A conflict is `1/2`."
      : "Write `s5` to shift, `r2` to reduce, `acc`, and under a nonterminal just the state. A conflict is `s5/r2`.",
    rows: rows.map((row) => row.name),
    columns: symbols.slice(0, columnCount(table)),
    width: predictive ? 9 : 5,
    symbols: [],
    reasons: async (row) => (await askWhyRow(row)).cells,
    name: (row, column) => `${predictive ? "" : "State "}${rows[row].name} on ${symbols[column]}`,
    read: (text, row, column) => cellEntries(text, table, row, column),
    slip: (entry, column) => cellSlip(entry, table, column),
    spell: (entry) => (rules[Number(entry.match(/^r(\d+)$/)?.[1])] ? spelt(table, entry) : entry),
    visit: showState,
  };
}

/** @type {(name: string, ask: () => unknown, exercise: (answer: any) => Exercise) => Kind} */
function sheetKind(name, ask, exercise) {
  const make = () => {
    const sheet = new Sheet();
    const draw = (/** @type {unknown} */ answer) => sheet.show(exercise(answer));
    return { element: sheet.element, tools: sheet.tools, needs: () => [ask()], draw };
  };
  return { name, make };
}

const askSets = () => askGrammar({ view: "sets" });

/** @type {Record<string, Kind>} The keys are in links. */
export const EXERCISES = {
  first: sheetKind("FIRST", askSets, (sets) => setExercise(sets, 0)),
  follow: sheetKind("FOLLOW", askSets, (sets) => setExercise(sets, 1)),
  table: sheetKind("Table", askTable, tableExercise),
  moves: { name: "Next action", make: (context) => new MovesView(context) },
};

/** @param {string} exercise */
export const referenceFor = (exercise) => (["table", "moves"].includes(exercise) ? GIVEN : RULES);
