// Gives each view that is visited an entry in the browser's history. Back and Forward change the view and
// the open file, but never a text, so they lose no work.

import { identity, open, whereIs } from "page/files/documents.js";
import { change, keepWith, state } from "page/state.js";

/** @import { Kind } from "page/files/documents.js" */
/** @import { State } from "page/state.js" */

/** @type {Record<string, { view: keyof State, kind?: Kind } | undefined>} */
const TABS = {
  program: { view: "stage", kind: "program" },
  grammar: { view: "analysis", kind: "grammar" },
  practice: { view: "exercise", kind: "grammar" },
  lessons: { view: "lesson" },
};

/** @type {Map<unknown, { view: Partial<State>, file?: object }>} By the entry's `history.state`. */
const visits = new Map();
let isReturning = false;

/** @param {State} it */
const viewName = (it) => `${it.tab} ${it[TABS[it.tab]?.view ?? "tab"]}`;

function record() {
  const { tab, pane, chosen, page } = state;
  const { view = "tab", kind } = TABS[tab] ?? {};
  const own = { tab, pane, [view]: state[view], ...(kind === "grammar" && { chosen, page }) };
  visits.set(history.state, { view: own, file: kind && identity(kind) });
}

/** @param {"pushState" | "replaceState"} how */
function enter(how) {
  try {
    history[how](`${performance.timeOrigin} ${visits.size}`, "");
  } catch {
    // Browsers limit how often the history may change. The view then shares the last one's entry.
  }
}

/** @param {() => void} follow Opens the link in the address bar, for an entry that this page has not made. */
export function followHistory(follow) {
  enter("replaceState");
  record();
  keepWith((before) => {
    // A frame shares its history with the page around it.
    if (window.parent !== window) return;
    const kind = TABS[state.tab]?.kind;
    const isOtherFile = visits.get(history.state)?.file !== (kind && identity(kind));
    if (!isReturning && (isOtherFile || viewName(before) !== viewName(state))) enter("pushState");
    record();
  });
  addEventListener("popstate", () => {
    const visit = history.state && visits.get(history.state);
    if (!visit) return follow();
    const kind = TABS[visit.view.tab]?.kind;
    const place = kind && visit.file !== identity(kind) && whereIs(visit.file);
    isReturning = true;
    if (kind && place) open(kind, ...place, visit.view);
    // The file may have been deleted since.
    change(visit.view);
    isReturning = false;
  });
}
