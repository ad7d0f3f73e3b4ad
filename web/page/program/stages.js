// The view of each stage of a program.

import { fill, html, prose } from "page/dom.js";
import { attributesView } from "page/program/attributes.js";
import { flowView } from "page/program/flow.js";
import { romRows, tableRows, uxntalRows } from "page/program/listings.js";
import { askLanguage, askProgram } from "page/program/questions.js";
import { RULES_FILE } from "page/program/rules.js";
import { astView, parserView, parseTreeView } from "page/program/syntax.js";
import { counted } from "page/small.js";
import { state } from "page/state.js";
import { askRun, machineView } from "page/steppers/machine.js";
import { DocumentView } from "page/widgets/document.js";
import { List } from "page/widgets/list.js";

/** @import { LevelName, Listing, Run } from "page/answers.js" */
/** @import { Context, Kind, View } from "page/frame/pane.js" */
/** @import { Rows } from "page/widgets/list.js" */

/** @type {(name: string, ask: () => unknown, rows: (answer: any) => Rows) => Kind} */
function listKind(name, ask, rows) {
  /** @type {Kind["make"]} */
  const make = ({ pointer }) => {
    const list = new List(name, pointer);
    return { element: list.element, needs: () => [ask()], draw: (it) => list.show(rows(it)) };
  };
  return { name, make };
}

/** @type {(view: "symbols" | "tal" | "dis") => () => unknown} */
const atLevel = (view) => () => askProgram({ view, level: state.level });

/** @type {(context: Context) => View} */
function compareView({ pointer }) {
  const sides = [0, 1].map((side) => {
    const [list, heading] = [new List(side ? "Optimised" : "Textbook", pointer), html("h2")];
    const ending = html("p", { class: "ending" });
    return {
      list,
      heading,
      ending,
      element: html("div", { class: "half" }, heading, ending, list.element),
    };
  });
  /** @type {() => LevelName[]} */
  const levels = () => ["O0", state.level === "Os" ? "Os" : "O2"];
  return {
    element: html(
      "div",
      { class: "stepper" },
      html(
        "div",
        { class: "pair compare" },
        sides.map((it) => it.element),
      ),
    ),
    needs: () => levels().flatMap((level) => [askProgram({ view: "tal", level }), askRun(level)]),
    draw(...answers) {
      for (const [side, { list, heading, ending }] of sides.entries()) {
        const [listing, run] = /** @type {[Listing, Run]} */ (answers.slice(2 * side));
        const steps = `${run.finished ? "" : "over "}${counted(run.instructions, "instruction")}`;
        heading.textContent = `-${levels()[side]}: ${counted(listing.bytes, "byte")}, ${steps} run`;
        // The count of a run that failed says nothing about the speed of the code.
        fill(ending, !run.succeeded && prose(run.ending));
        list.show(uxntalRows(listing));
      }
    },
  };
}

/** @type {Record<string, Kind>} The keys are in links. */
export const STAGES = {
  tokens: listKind("Tokens", () => askProgram({ view: "tokens" }), tableRows),
  trace: { name: "Parser", make: parserView },
  tree: { name: "Tree", make: parseTreeView },
  ast: { name: "AST", make: astView },
  symbols: DocumentView.kind("Symbols", atLevel("symbols")),
  attrs: { name: "Attributes", make: attributesView },
  rules: DocumentView.kind("Rules", () => askLanguage({ view: "rules" })),
  cfg: { name: "CFG", make: flowView },
  tal: listKind("Uxntal", atLevel("tal"), uxntalRows),
  dis: listKind("ROM", atLevel("dis"), (rom) => romRows(rom, true)),
  run: { name: "Run", make: machineView },
  compare: { name: "Compare", make: compareView },
};

const { tokens, tree, ast, symbols, cfg, tal, dis } = STAGES;
/** @type {Record<string, Kind>} Those that are of use in the small pane. */
export const SMALL_STAGES = { tokens, tree, ast, symbols, rulesFile: RULES_FILE, cfg, tal, dis };
