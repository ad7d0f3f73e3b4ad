// The parser, the parse tree and the AST of a program.

import { fill, html, menu, prose } from "page/dom.js";
import { askLanguage, askProgram } from "page/program/questions.js";
import { counted, search } from "page/small.js";
import { change, state } from "page/state.js";
import { Controls } from "page/steppers/controls.js";
import { ParserView } from "page/steppers/parser.js";
import { Replay } from "page/steppers/replay.js";
import { DocumentView } from "page/widgets/document.js";
import { astFace, forestOf, plainFace } from "page/widgets/paint.js";
import { TreeView } from "page/widgets/tree.js";

/** @import { AstForm, Block, ParserTable, ProgramTrace } from "page/answers.js" */
/** @import { Context, View } from "page/frame/pane.js" */

const parse = () => [askLanguage({ view: "table" }), askProgram({ view: "trace" })];

/** @type {(table: ParserTable, answer: ProgramTrace) => Replay} */
const replayOf = (table, answer) => new Replay(table, answer.trace, false, answer);

/** @type {(context: Context) => View} */
export function parserView({ pointer }) {
  const parser = new ParserView(pointer);
  /** @type {Replay} */
  let replay;
  const controls = new Controls({
    counter: "traceStep",
    countsFrom: 1,
    unit: "token",
    unitAt: (step) => replay.before[step].position,
    moved() {
      const { step } = controls;
      parser.show(replay, step);
      // A reduction is about the node that it makes, and a shift about its token.
      const made = replay.before[step + 1]?.top;
      const own = made && replay.nodes[made.node].place;
      pointer.pin(own ?? replay.token(replay.before[step].position)[2], element);
    },
    atCursor: () =>
      search(replay.before.length, (step) => {
        const place = replay.token(replay.before[step].position)[2];
        return !place || place[1] > (pointer.cursor()?.[0] ?? 0);
      }),
  });
  const element = html("div", { class: "stepper" }, controls.element, parser.parts);
  return {
    element,
    controls,
    needs: parse,
    draw(table, trace) {
      replay = replayOf(table, trace);
      controls.setLast(replay.before.length - 1);
      parser.show(replay, controls.step);
    },
  };
}

/** @type {(context: Context) => View} */
export function parseTreeView({ pointer }) {
  const tree = new TreeView("Parse tree", pointer, { leaves: 12, skipsChains: true });
  const count = html("span", { class: "aside" });
  return {
    element: tree.element,
    tools: [count],
    needs: parse,
    draw(table, trace) {
      const replay = replayOf(table, trace);
      const [{ nodes }, last] = [replay, replay.before.length - 1];
      const size = counted(nodes.filter((node) => node.symbol !== null).length, "node");
      const isWhole = replay.step(last).move === "accept";
      fill(count, isWhole ? size : `${size}, up to the syntax error`);
      tree.show({ nodes, forest: replay.forest(last), face: (node) => plainFace(nodes[node]) });
    },
  };
}

/** @type {[AstForm, string][]} */
const FORMS = [
  ["plain", "As a tree"],
  ["binary", "First child, next sibling"],
  ["parens", "Fully bracketed"],
];

/** @type {(context: Context) => View} */
export function astView({ pointer }) {
  const tree = new TreeView("Abstract syntax tree", pointer, { leaves: 26 });
  const text = new DocumentView("Bracketed syntax tree", pointer);
  const [element, count] = [html("div", { class: "pair" }), html("span", { class: "aside" })];
  const forms = menu("Form of the tree", (form) => change({ form }), FORMS);
  return {
    element,
    tools: [forms, count],
    needs() {
      const form = FORMS.some(([form]) => form === state.form) ? state.form : "plain";
      forms.value = form;
      return [askProgram({ view: "ast", form })];
    },
    /** @param {Block[]} blocks */
    draw(blocks) {
      const nodes = blocks.find((block) => block.kind === "trees")?.trees[0].nodes;
      const shown = nodes ? tree.element : text.element;
      if (!shown.isConnected) fill(element, shown);
      fill(
        count,
        blocks.flatMap((it) => (it.kind === "paragraph" ? prose(it.text) : [])),
      );
      if (nodes) tree.show({ nodes, forest: forestOf(nodes), face: (it) => astFace(nodes[it]) });
      else text.show(blocks.filter((block) => block.kind !== "paragraph"));
    },
  };
}
