// The small pane beside a grammar: why the chosen entry is there, and the numbered rules.

import { Declined } from "page/ask.js";
import { code, fill, html, prose } from "page/dom.js";
import { askRules } from "page/grammar/questions.js";
import { placed } from "page/pointer.js";
import { DocumentView } from "page/widgets/document.js";

/** @import { ParserTable, Reasons } from "page/answers.js" */
/** @import { Child } from "page/dom.js" */
/** @import { Kind } from "page/frame/pane.js" */

const explanation = html("div", { class: "why", "aria-live": "polite" });
let latest = 0;

/** @param {Promise<Child[]> | Child[]} content */
export async function explain(content) {
  const turn = ++latest;
  explanation.ariaBusy = "true";
  const shown = await Promise.resolve(content).catch((error) => {
    if (error instanceof Declined) return prose(error.message);
    throw error;
  });
  if (turn !== latest) return;
  explanation.ariaBusy = null;
  fill(explanation, shown);
  explanation.parentElement?.scrollTo(0, 0);
}

/** @param {string[]} lines */
export function chain(lines) {
  return html(
    "ul",
    {},
    lines.map((line) => html("li", {}, line)),
  );
}

/**
 * Why a cell or a set does not hold an entry.
 * @type {(reasons: Reasons, entry: string) => string[]}
 */
export function whyNot({ absent }, entry) {
  const key = [entry, entry.replace(/^([sr])\d+$/, "$1"), ""].find((it) =>
    Object.hasOwn(absent, it),
  );
  return key === undefined ? [] : absent[key];
}

/**
 * Why a cell holds what it does, or else nothing.
 * @param {Reasons} reasons
 */
export function whyCell({ present, absent }) {
  if (present.length) return present.map(([, lines]) => chain(lines));
  const keys = Object.keys(absent);
  // The reasons against single rules say more than the one against all the others.
  const isNamed = keys.some((key) => /^r\d/.test(key));
  const telling = keys.filter((key) => key !== "acc" && !(isNamed && ["r", ""].includes(key)));
  return [
    html("p", {}, "The cell is empty:"),
    chain([...new Set(telling.flatMap((it) => absent[it]))]),
  ];
}

/** @type {(table: ParserTable, row: number, column: number) => HTMLElement} */
export function cellName({ rows, symbols, predictive }, row, column) {
  const name = predictive ? code(rows[row].name) : `State ${rows[row].name}`;
  return html("span", {}, name, " on ", code(symbols[column]));
}

/** @param {ParserTable["rules"]} rules */
export function ruleList(rules) {
  const items = rules.slice(1).map(({ text, place }) => html("li", placed(place), text));
  return html("ol", { class: "rules" }, items);
}

/** @type {Kind} */
export const WHY = {
  name: "Why, and the rules",
  make({ pointer }) {
    const view = new DocumentView("Why", pointer, false);
    return {
      element: view.element,
      needs: () => [askRules()],
      draw: (it) => view.fill(explanation, ruleList(it)),
    };
  },
};
