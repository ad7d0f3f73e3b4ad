// What the user has typed and chosen. The address bar follows it.

import { isHandout, start, whyNoFiles } from "page/ask.js";
import { fromLink, toLink } from "page/link.js";

/** @import { AstForm, File } from "page/answers.js" */

/** These names are the fields of a link, which leaves out what is usual. So none may change. */
const USUAL = {
  tab: /** @type {string} */ (start.tab),
  program: start.programs[0],
  level: start.level,
  dialect: start.dialect,
  stage: "ast",
  beside: "tal",
  form: /** @type {AstForm} */ ("plain"),
  shown: "expected_type,dtype,actual_type,final_type,size",
  act: "",
  after: "",
  traceStep: 0,
  attrsStep: 0,
  runStep: 0,
  grammar: start.grammars[0],
  method: start.method,
  analysis: /\.sdd$/i.test(start.grammars[0].name) ? "eval" : "class",
  centre: -1,
  closures: true,
  arrows: false,
  parseStep: 0,
  recover: false,
  evalStep: 0,
  exercise: "first",
  /** @type {Record<string, string>} What has been written in the exercises. */
  written: {},
  moveStep: 0,
  /** The first row on the page of an exercise. */
  page: 0,
  /** The sheet whose marks are shown, if any. */
  checked: "",
  /** Whether the attributes show every arrow of the dependency graph. */
  allArrows: false,
};

/** @typedef {typeof USUAL} State */
/** @typedef {{ [Key in keyof State]: State[Key] extends number ? Key : never }[keyof State]} Counter */

/** @type {State} */
export const state = { ...USUAL };

/** @type {{ programs: File[], grammars: File[] }} They outlast a reload, and are in no link. */
export const drafts = history.state?.drafts ?? { programs: [], grammars: [] };

/** @type {(() => void)[]} */
const listeners = [];

/** @param {() => void} listener */
export function onChange(listener) {
  listeners.push(listener);
}

/** @param {Partial<State>} changes */
export function change(changes) {
  remember(changes);
  for (const listener of listeners) listener();
}

/** Browsers limit how often the address may change. */
const PAUSE = 250;
let timer = 0;

/**
 * For what a view has shown already, such as its step.
 * @param {Partial<State>} changes
 */
export function remember(changes) {
  Object.assign(state, changes);
  clearTimeout(timer);
  timer = setTimeout(writeAddress, PAUSE);
}

/** Gives the link to what is on the screen. */
export async function writeAddress() {
  /** @type {Record<string, unknown>} */
  const fields = { ...state };
  const isNeeded = {
    program: state.tab === "program",
    grammar: state.tab !== "program" || state.dialect,
  };
  const untouched = [];
  for (const [key, usual] of Object.entries(USUAL)) {
    // Whoever opens the link may have started the explorer with other files and flags.
    const comesFromStart = ["tab", "level", "dialect", "method", "analysis"].includes(key);
    if (key === "program" || key === "grammar") {
      if (isHandout || (fields[key] === usual && !isNeeded[key])) delete fields[key];
      else if (fields[key] === usual) untouched.push(key);
    } else if (fields[key] === usual && !comesFromStart) delete fields[key];
  }
  history.replaceState({ untouched, drafts }, "", await toLink(fields));
  return location.href;
}

/** Throws if the link is damaged, and then changes nothing. */
export async function readAddress() {
  const fields = await fromLink(location.hash, USUAL);
  // A reload keeps the history's entry, and then a file that was not edited comes from the disk.
  const untouched = whyNoFiles ? [] : (history.state?.untouched ?? []);
  const fresh = isHandout ? ["program", "grammar", "dialect"] : untouched;
  for (const key of fresh) delete fields[key];
  Object.assign(state, fields);
}
