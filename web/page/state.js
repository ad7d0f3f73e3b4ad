// What the user has typed and chosen. The browser's storage and the address bar follow it.

import { start } from "page/ask.js";

/** @import { AstForm, File } from "page/answers.js" */

/** @type {File} */
export const NO_FILE = { name: "", text: "", input: null };

/** These names are the fields of a link, which leaves out what is usual. So none may change. */
export const USUAL = {
  tab: /** @type {string} */ (start.tab),
  program: start.programs[0],
  level: start.level,
  dialect: start.dialect,
  /** The grammar that parses the program, if that is not the one in the editor. */
  parser: NO_FILE,
  /** The file that adds to the attribute grammar or changes it, if there is one. */
  rules: start.rules ?? NO_FILE,
  stage: start.rules ? "attrs" : "ast",
  beside: start.rules ? "rulesFile" : "tal",
  form: /** @type {AstForm} */ ("plain"),
  shown: "expected_type,dtype,actual_type,final_type,size",
  act: "",
  after: "",
  traceStep: 0,
  attrsStep: 0,
  /** Whether the reasons for the attribute at that step are shown. */
  why: false,
  runStep: 0,
  /** Whether the Run view is the debugger. It runs another build, so it has a step of its own. */
  debug: false,
  debugStep: 0,
  /** The address of the write at which the debugger has stopped, or -1. */
  writer: -1,
  /** The call whose variables are shown, counted from the latest. */
  frame: 0,
  /** @type {Record<string, string>} The condition of each, under its line. */
  breakpoints: {},
  /** @type {Record<string, string>} Under each expression, "stops" if a write to it stops the run. */
  watches: {},
  /** @type {Record<string, string>} The keys are the expressions whose parts are shown. */
  opened: {},
  /** A script for a program that draws. */
  events: "",
  grammar: start.grammars[0],
  method: start.method,
  analysis: /\.sdd$/i.test(start.grammars[0].name) ? "eval" : "class",
  centre: -1,
  closures: true,
  arrows: false,
  parseStep: 0,
  recover: false,
  evalStep: 0,
  /** The token, cell or state that is being explained, as numbers with commas between them. */
  chosen: "",
  count: 10,
  /** For random sentences. With a negative one they are the shortest. */
  seed: -1,
  steps: "",
  notation: "",
  /** The grammar that the one in the editor is compared with. */
  old: NO_FILE,
  exercise: "first",
  /** The kind of question, and the seed of its input or of its hidden subject. */
  ask: "items",
  draw: 0,
  /** @type {Record<string, string>} What has been written in the exercises. */
  written: {},
  moveStep: 0,
  /** The first row on the page of an exercise. */
  page: 0,
  /** The sheet whose marks are shown, if any. */
  checked: "",
  /** Whether the attributes show every arrow of the dependency graph. */
  allArrows: false,
  lesson: "",
  /** @type {Record<string, string>} The link of each live example, under its lesson and its number. */
  live: {},
  /** "light" or "dark", or empty to follow the system. */
  theme: "",
  /** The shares of the first panes, in percent, or zero until a bar is dragged. */
  columns: 0,
  rows: 0,
  /** The pane that a narrow screen shows. */
  pane: "main",
  /** Whether the page is a part of another, and so has no bar of its own. */
  embedded: false,
};

/** @typedef {typeof USUAL} State */
/** @typedef {{ [Key in keyof State]: State[Key] extends number ? Key : never }[keyof State]} Counter */

/** @type {State} */
export const state = { ...USUAL };

/** @type {(() => void)[]} */
const listeners = [];
/** @type {((before: State) => void)[]} */
const keepers = [];

/** @param {() => void} listener */
export function onChange(listener) {
  listeners.push(listener);
}

/**
 * A keeper hears of every change, before anything is drawn.
 * @param {(before: State) => void} keeper
 */
export function keepWith(keeper) {
  keepers.push(keeper);
}

/** @param {Partial<State>} changes */
export function change(changes) {
  remember(changes);
  for (const listener of listeners) listener();
}

/**
 * For what a view has shown already, such as its step.
 * @param {Partial<State>} changes
 */
export function remember(changes) {
  const before = { ...state };
  Object.assign(state, changes);
  for (const keeper of keepers) keeper(before);
}
