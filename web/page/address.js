// Keeps the state in the address bar, and brings it back from a link or after a reload.

import { isHandout, start } from "page/ask.js";
import { fromBase64, tidy } from "page/bytes.js";
import { attachments } from "page/files/attachments.js";
import {
  changeWithoutKeeping,
  examples,
  find,
  KINDS,
  linked,
  notesKey,
  select,
  shelves,
} from "page/files/documents.js";
import { isSame, keptOf, myFile } from "page/files/mine.js";
import { load, save } from "page/files/storage.js";
import { fromLink, toLink } from "page/link.js";
import { keepWith, NO_FILE, state, USUAL } from "page/state.js";
import { followHistory } from "page/visits.js";

/** @import { File } from "page/answers.js" */
/** @import { Kind, Shelf } from "page/files/documents.js" */
/** @import { Kept } from "page/files/mine.js" */
/** @import { State } from "page/state.js" */
/** @typedef {Partial<State> & { files?: Record<string, string> }} LinkFields */
/** @typedef {Record<Kind, [shelf: Shelf, name: string]>} OpenFiles */

/** Whoever opens a link may have started the explorer with other files and flags. */
const ALWAYS = ["tab", "level", "dialect", "method", "analysis"];
/** Browsers limit how often the address may change. */
const PAUSE = 250;
/** A frame shares the storage of its tab, and must leave that alone. */
const SESSION = window.parent === window ? `ublc${location.pathname}` : "";

let timer = 0;
/** Whether another link is being opened, which this page must not write over. */
let isLeaving = false;

function openAddress() {
  isLeaving = true;
  keepSession();
  location.reload();
}

/**
 * Returns the part of a link from its `#`, for what is on the screen.
 * @param {Partial<State>} [changes]
 */
export function linkToScreen(changes) {
  const now = { ...state, ...changes };
  const { tab, dialect, parser, grammar, written, lesson, theme, embedded } = now;
  if (tab === "home") return Promise.resolve("");
  const isGrammar = tab === "grammar" || tab === "practice";
  const isNeeded = {
    program: !isHandout && tab === "program",
    grammar: !isHandout && (isGrammar || (tab === "program" && dialect && !parser.name)),
    parser: tab === "program" && dialect && parser.name !== "",
    rules: !isHandout && tab === "program" && (now.rules.name !== "" || start.rules !== null),
    old: tab === "grammar" && now.analysis === "diff" && now.old.name !== "",
    written: false,
    live: false,
  };
  const all = tab === "lessons" ? { tab, lesson, theme, embedded } : now;
  /** @type {Record<string, unknown>} */
  const fields = Object.fromEntries(
    Object.entries(all).filter(([key, value]) => {
      if (key in isNeeded) return isNeeded[/** @type {keyof isNeeded} */ (key)];
      // Rules from the command line change what is usual here, but not for whoever opens the link.
      if (start.rules && ["stage", "beside"].includes(key)) return true;
      return ALWAYS.includes(key) || value !== USUAL[/** @type {keyof State} */ (key)];
    }),
  );
  const files = isNeeded.program ? attachments() : [];
  if (files.length) fields.files = Object.fromEntries(files);
  // In a link, each answer has its grammar's name before it.
  const answers = Object.entries(written).map(([key, text]) => [`${grammar.name} ${key}`, text]);
  if (tab === "practice" && answers.length) fields.written = Object.fromEntries(answers);
  const live = Object.entries(now.live).filter(([key]) => key.startsWith(`${lesson} `));
  if (tab === "lessons" && live.length) fields.live = Object.fromEntries(live);
  return toLink(fields);
}

/** @param {string} hash */
export const withHash = (hash) => location.href.split(/[?#]/)[0] + hash;

export async function writeAddress() {
  const address = withHash(await linkToScreen());
  if (!isLeaving) history.replaceState(history.state, "", address);
  keepSession();
  return location.href;
}

/** The address lags behind, so a reload takes the state from here. */
function keepSession() {
  if (!SESSION) return;
  const { program, grammar, written: _, ...view } = state;
  const open = {
    program: [shelves.program, program.name],
    grammar: [shelves.grammar, grammar.name],
  };
  if (!isHandout) save("setting/open", open);
  try {
    const session = isLeaving ? null : { hash: location.hash, view, open };
    sessionStorage.setItem(SESSION, JSON.stringify(session));
  } catch {
    // A reload then has the address alone.
  }
}

/** @returns {{ view: Partial<State>, open: OpenFiles } | null} */
function sessionBeforeReload() {
  try {
    const session = JSON.parse(sessionStorage.getItem(SESSION) ?? "null");
    const [visit] = /** @type {PerformanceNavigationTiming[]} */ (
      performance.getEntriesByType("navigation")
    );
    const isSame = visit?.type === "reload" || (location.hash && session?.hash === location.hash);
    return isSame ? session : null;
  } catch {
    return null;
  }
}

/** @type {(written: Record<string, string>, name: string) => Record<string, string>} */
function answersFor(written, name) {
  const own = Object.entries(written).filter(([key]) => key.startsWith(`${name} `));
  return Object.fromEntries(own.map(([key, text]) => [key.slice(name.length + 1), text]));
}

/**
 * Opens a link's file. If the user has the same file, it is that one, so that no copy is made.
 * @type {(kind: Kind, file: File, fields: LinkFields) => Partial<State>}
 */
function adopt(kind, file, fields) {
  const written = kind === "grammar" ? answersFor(fields.written ?? {}, file.name) : {};
  /** @type {[string, Kept][]} */
  const others = Object.entries((kind === "program" && fields.files) || {}).map(([name, bytes]) => [
    name,
    keptOf(fromBase64(bytes)),
  ]);
  const hasOthers = others.every(([name, kept]) => isSame(myFile(name), kept));
  const shelf = /** @type {Shelf[]} */ (["mine", "example"]).find((shelf) => {
    const kept = find(kind, shelf, file.name);
    const hasAnswers = Object.entries(written).every(([key, it]) => kept?.written?.[key] === it);
    const isIt = kept?.text !== undefined && tidy(kept.text) === file.text;
    return isIt && hasOthers && hasAnswers && (kept.input ?? null) === file.input;
  });
  if (!shelf) linked[kind] = new Map([[file.name, { ...file, written }], ...others]);
  return select(kind, shelf ?? "link", file.name) ?? {};
}

/**
 * A link may also hold answers for examples that it does not show.
 * @param {LinkFields} fields
 */
function keepOtherAnswers({ written = {}, grammar }) {
  for (const example of examples("grammar").filter((it) => it.name !== grammar?.name)) {
    const [theirs, notes] = [answersFor(written, example.name), load(notesKey(example))];
    if (Object.keys(theirs).length) {
      save(notesKey(example), { ...notes, written: { ...theirs, ...notes?.written } });
    }
  }
}

/** @type {(fields: LinkFields) => Partial<State>} */
function stateOf(fields) {
  const session = sessionBeforeReload();
  const { program, grammar, written, files: _, ...view } = fields;
  /** @type {OpenFiles | null} */
  const last = load("setting/open");
  const opened = KINDS.map((kind) => {
    const [first, file] = [examples(kind)[0], fields[kind]];
    if (isHandout) return adopt(kind, first, { written });
    const isGiven = start.tab === kind || (kind === "grammar" && start.dialect);
    return (
      (session && select(kind, ...session.open[kind])) ||
      (file && adopt(kind, file, fields)) ||
      (last && !isGiven && select(kind, ...last[kind])) ||
      select(kind, "example", first.name)
    );
  });
  if (!session && !isHandout) keepOtherAnswers(fields);
  const theme = load("setting/theme") ?? "";
  // A link with a program and no rules means the built-in ones.
  const rules = program ? NO_FILE : USUAL.rules;
  const changes = Object.assign({ theme, rules }, session?.view ?? view, ...opened);
  return isHandout ? { ...changes, dialect: start.dialect, rules: USUAL.rules } : changes;
}

/** Returns why the link cannot be opened, if it cannot. The page then starts as with no link. */
export async function readAddress() {
  let fault = "";
  try {
    changeWithoutKeeping(stateOf(await fromLink(location.hash, { ...USUAL, files: {} })));
  } catch (error) {
    fault = `The link cannot be opened: ${error instanceof Error && error.message}.`;
    changeWithoutKeeping(stateOf({}));
  }
  keepWith(() => {
    keepSession();
    clearTimeout(timer);
    timer = setTimeout(writeAddress, PAUSE);
    // A lesson's link holds the links of its live examples. Another site's frame cannot be reached.
    const frame = window.frameElement;
    if (frame)
      linkToScreen().then((detail) => frame.dispatchEvent(new CustomEvent("link", { detail })));
  });
  followHistory(openAddress);
  return fault;
}
