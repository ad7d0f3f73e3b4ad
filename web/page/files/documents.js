// Which file each editor shows, and where its changes go. An example is never changed: the first edit
// makes a file of the user's own.

import { isSite, start } from "page/ask.js";
import { tidy } from "page/bytes.js";
import {
  addTogether,
  deleteFile,
  freeName,
  isText,
  keepFile,
  myFile,
  myNames,
} from "page/files/mine.js";
import { load, onOtherTab, save } from "page/files/storage.js";
import { change, keepWith, NO_FILE, state } from "page/state.js";

/** @import { File } from "page/answers.js" */
/** @import { Kept } from "page/files/mine.js" */
/** @import { State } from "page/state.js" */
/** @typedef {"program" | "grammar"} Kind */
/** @typedef {"mine" | "example" | "link"} Shelf */

/** @type {Kind[]} */
export const KINDS = ["program", "grammar"];
export const DEFINITION = /\.sdd$/i;
/** The state that is about one table. */
export const AFRESH = { centre: -1, parseStep: 0, moveStep: 0, page: 0, checked: "", chosen: "" };

/** @type {Record<Kind, Shelf>} */
export const shelves = { program: "example", grammar: "example" };
/** @type {Record<Kind, Map<string, Kept>>} The files that came in a link. */
export const linked = { program: new Map(), grammar: new Map() };

/** @param {Kind} kind */
export const examples = (kind) => (kind === "program" ? start.programs : start.grammars);

/** @param {string} name */
export const isRules = (name) => /\.ag$/i.test(name);

/** @type {(name: string) => Kind} */
export const kindOf = (name) => (/\.ubl$/i.test(name) ? "program" : "grammar");

/**
 * The input and the answers that were written for an example. They are kept under its text, because
 * the file that `ublc explore` opens can have any name.
 * @param {File} example
 */
export function notesKey({ name, text, input }) {
  let hash = 0;
  for (const character of text + input) hash = (Math.imul(hash, 31) + character.charCodeAt(0)) | 0;
  return `notes/${name}/${hash}`;
}

/** @type {(kind: Kind, shelf: Shelf, name: string) => Kept | null} */
export function find(kind, shelf, name) {
  if (shelf === "mine") return myFile(name);
  if (shelf === "link") return linked[kind].get(name) ?? null;
  const example = examples(kind).find((it) => it.name === name);
  if (!example) return null;
  const isBesideDisk = !isSite && start.tab === kind && example === examples(kind)[0];
  return { ...example, isBesideDisk, ...load(notesKey(example)) };
}

/** @type {(kind: Kind, shelf: Shelf) => string[]} */
export function namesOn(kind, shelf) {
  if (shelf === "example") return [...new Set(examples(kind).map((it) => it.name))];
  const names = shelf === "mine" ? myNames() : [...linked[kind].keys()];
  return names.filter((name) => {
    const isOpen = shelves[kind] === shelf && state[kind].name === name;
    if (isOpen || kindOf(name) !== kind || isRules(name)) return isOpen;
    return shelf === "mine" ? isText(name) : linked[kind].get(name)?.text !== undefined;
  });
}

/** @type {Map<string, object>} */
const identities = new Map();

/**
 * Returns an object that stands for the open file, even after an edit has given it another name.
 * @type {(kind: Kind, name?: string) => object}
 */
export function identity(kind, name = state[kind].name) {
  const key = `${shelves[kind]}/${name}`;
  if (!identities.has(key)) identities.set(key, {});
  return identities.get(key) ?? {};
}

/**
 * Returns where the file that an object stands for is now.
 * @type {(file: object) => [Shelf, string] | undefined}
 */
export function whereIs(file) {
  const [, shelf, name] =
    [...identities].find((it) => it[1] === file)?.[0].match(/^(\w+)\/(.*)$/s) ?? [];
  return shelf ? [/** @type {Shelf} */ (shelf), name] : undefined;
}

/** What the page itself puts in the state is no edit. */
let isOpening = false;

/** @param {Partial<State>} changes */
export function changeWithoutKeeping(changes) {
  isOpening = true;
  change(changes);
}

/**
 * Returns the state that shows a file, or `null` if it is no text or is gone.
 * @type {(kind: Kind, shelf: Shelf, name: string) => Partial<State> | null}
 */
export function select(kind, shelf, name) {
  const { text, input = null, written = {} } = find(kind, shelf, name) ?? {};
  if (text === undefined) return null;
  shelves[kind] = shelf;
  const file = { name, text: tidy(text), input };
  return kind === "program" ? { program: file } : { grammar: file, written };
}

/** @type {(kind: Kind, shelf: Shelf, name: string, view?: Partial<State>) => void} */
export function open(kind, shelf, name, view = {}) {
  if (isRules(name)) return openRules(name);
  const file = select(kind, shelf, name);
  if (!file) return;
  const tab = kind === "grammar" && state.tab === "practice" ? state.tab : kind;
  const steps = { act: "", traceStep: 0, attrsStep: 0, runStep: 0 };
  const fresh = kind === "program" ? steps : freshGrammar(file.grammar ?? NO_FILE);
  changeWithoutKeeping({ tab, ...fresh, ...file, ...view });
}

/**
 * Checks the programs with one of the user's `.ag` files, and shows it beside their attributes.
 * @param {string} name
 */
export function openRules(name) {
  const text = myFile(name)?.text;
  if (text === undefined) return;
  const rules = { name, text: tidy(text), input: null };
  change({ tab: "program", stage: "attrs", beside: "rulesFile", rules });
}

/** @type {(grammar: File) => Partial<State>} */
function freshGrammar({ name, text }) {
  const other = state.analysis === "eval" ? "class" : state.analysis;
  // The grammar that parses the program goes on doing so while another is looked at.
  const parser = state.parser.name ? state.parser : state.grammar;
  const isAway = state.dialect && (parser.name !== name || parser.text !== text);
  return {
    ...AFRESH,
    analysis: DEFINITION.test(name) ? "eval" : other,
    evalStep: 0,
    steps: "",
    parser: isAway ? parser : NO_FILE,
  };
}

/**
 * Makes a new file of the user's own, and opens it.
 * @type {(name: string, kept: Kept, view?: Partial<State>) => void}
 */
export function create(name, kept, view) {
  const free = freeName(name);
  keepFile(free, kept);
  open(kindOf(name), "mine", free, view);
}

/** @type {(kind: Kind, before: State) => void} */
function keep(kind, before) {
  const [old, file, shelf] = [before[kind], state[kind], shelves[kind]];
  const written = kind === "grammar" ? state.written : undefined;
  if (old === file && (!written || written === before.written)) return;
  const kept = find(kind, shelf, old.name);
  const isEdited = old.text !== file.text || old.name !== file.name;
  const example = shelf === "example" && examples(kind).find((it) => it.name === old.name);
  if (example && !isEdited) return save(notesKey(example), { input: file.input, written });

  // Another tab may have changed the file a moment ago. Then each text gets a file of its own.
  const isCurrent = shelf === "mine" && tidy(kept?.text ?? "") === old.text;
  const text = isCurrent && !isEdited ? kept?.text : file.text;
  const record = { text, input: file.input, written, isBesideDisk: kept?.isBesideDisk };
  let name = file.name;
  const others = shelf === "link" ? [...linked[kind]].filter((it) => it[0] !== old.name) : [];
  if (others.length) name = addTogether([...others, [name, record]]) + name;
  else {
    if (!isCurrent || name !== old.name) name = freeName(name);
    keepFile(name, record);
    if (isCurrent && name !== old.name) deleteFile(old.name);
  }
  const same = identity(kind, old.name);
  identities.delete(`${shelf}/${old.name}`);
  identities.set(`mine/${name}`, same);
  shelves[kind] = "mine";
  if (name !== file.name) state[kind] = { ...file, name };
}

keepWith((before) => {
  if (!isOpening) for (const kind of KINDS) keep(kind, before);
  isOpening = false;
});

/** Shows the files as they are stored now. */
export function followStorage() {
  const own = KINDS.filter((kind) => shelves[kind] === "mine");
  const files = own.map((kind) => {
    // A file that is gone may only have been renamed.
    const { name, text } = state[kind];
    const isIt = (/** @type {string} */ other) => tidy(myFile(other)?.text ?? "") === text;
    return select(kind, "mine", myFile(name) ? name : (namesOn(kind, "mine").find(isIt) ?? name));
  });
  changeWithoutKeeping(Object.assign({}, ...files));
}

onOtherTab(followStorage);
