// A parser at one step: its stack and input, the tree so far, and the cell that it reads.

import { code, fill, html, refill } from "page/dom.js";
import { Links, placed } from "page/pointer.js";
import { clipped } from "page/small.js";
import { storyElement } from "page/steppers/controls.js";
import { frames } from "page/steppers/replay.js";
import { Grid } from "page/widgets/grid.js";
import { plainFace } from "page/widgets/paint.js";
import { TreeView } from "page/widgets/tree.js";

/** @import { Child } from "page/dom.js" */
/** @import { Pointer } from "page/pointer.js" */
/** @import { Replay } from "page/steppers/replay.js" */

/** The most frames and tokens that are drawn. */
const WINDOW = 30;

export class ParserView {
  story = storyElement();
  #stack = html("div", { class: "stack", role: "group", "aria-label": "Stack", tabindex: 0 });
  #input = html("div", { class: "unread", role: "group", "aria-label": "Unread" });
  #items = html("pre", { class: "items", role: "group", "aria-label": "Items", tabindex: 0 });
  #grid = new Grid();

  /**
   * @param {Pointer} pointer
   * @param {boolean} isQuiz Then nothing gives the next move away.
   */
  constructor(pointer, isQuiz = false) {
    this.isQuiz = isQuiz;
    this.tree = new TreeView("Parse tree so far", pointer, {
      leaves: 8,
      skipsChains: true,
      isStepped: true,
      staysWithStep: true,
    });
    const tape = html("div", { class: "tape" }, this.#stack, this.#input);
    new ResizeObserver(() => this.#scrollToTop()).observe(this.#stack);
    this.links = new Links(tape, pointer, { ignoresPin: true });
    const side = !isQuiz && html("div", { class: "side" }, this.#grid.element, this.#items);
    this.parts = [this.story, tape, html("div", { class: "pair" }, this.tree.element, side)];
  }

  /** @type {(replay: Replay, step: number) => void} */
  show(replay, step) {
    const { table, nodes } = replay;
    const [{ top }, { move, rule, value }] = [replay.before[step], replay.step(step)];
    const handleLength = table.predictive
      ? 1
      : move === "reduce"
        ? table.rules[rule].body.length
        : 0;
    const handle = frames(top, this.isQuiz ? 0 : handleLength).map((frame) => frame.node);
    this.#showTape(replay, step, handle);

    const waiting = new Set(table.predictive ? frames(top).map((frame) => frame.node) : []);
    /** @param {number} node */
    const face = (node) => {
      const plain = plainFace(nodes[node]);
      const kind = handle.includes(node) ? "handle" : waiting.has(node) ? "waiting" : "";
      return {
        ...plain,
        notes: waiting.has(node) ? [] : plain.notes,
        kind: `${plain.kind} ${kind}`,
      };
    };
    const subjects = top ? [top.node, ...nodes[top.node].children, ...handle] : [];
    const forest = replay.forest(step);
    const stands = !table.predictive;
    this.tree.show(
      { nodes, forest, face, subjects, stands, anchor: stands ? [0, 1] : [0.5, 0] },
      true,
    );
    if (this.isQuiz) return;

    this.parts[2].classList.toggle("stacked", table.predictive);
    this.parts[2].classList.toggle("large", table.symbols.length > 20);
    this.#items.hidden = table.predictive;
    this.story.classList.toggle(
      "tall",
      table.rules.some((it) => it.action),
    );
    this.#grid.show(table);
    this.#grid.mark(replay.cells(step));
    const { name, kernel } = table.rows[replay.stateOf(top)];
    refill(this.#items, !table.predictive && [html("b", {}, `state ${name}\n`), kernel.join("\n")]);
    fill(this.story, html("p", {}, situation(replay, step), ": ", tell(replay, step)));
    const action = move === "reduce" && table.rules[rule].action;
    if (action)
      this.story.append(html("p", { class: "action" }, code(action), " gives ", code(value)));
  }

  /** The top of the stack is at its right end. */
  #scrollToTop() {
    this.#stack.scrollLeft = this.#stack.scrollWidth;
    this.#stack.classList.toggle("cut", this.#stack.scrollLeft > 0);
  }

  /** @type {(replay: Replay, step: number, handle: number[]) => void} */
  #showTape(replay, step, handle) {
    const { table, nodes } = replay;
    const { top, position, inserted } = replay.before[step];
    const shown = frames(top, WINDOW);
    const cards = shown.map(({ node, state }) => {
      const { label, value, token, place } = nodes[node];
      const kind = `card ${token ? "token" : ""} ${handle.includes(node) ? "handle" : ""}`;
      return html(
        "div",
        { class: kind, title: value, ...placed(place) },
        html("span", {}, label, !table.predictive && html("sub", {}, String(state))),
        value && html("small", {}, clipped(value, 18)),
      );
    });
    const bottom = table.predictive ? "$" : html("sub", {}, String(replay.stateOf(null)));
    const floor = shown[0]?.below ? "…" : bottom;
    refill(
      this.#stack,
      html("div", {}, html("div", { class: "card" }, html("span", {}, floor)), cards),
    );
    this.#scrollToTop();

    const count = Math.min(WINDOW, Math.max(1, replay.trace.tokens.length + 1 - position));
    const tokens = Array.from({ length: count }, (_, index) => {
      const [, text, place] = replay.token(position + index);
      return html(
        "div",
        { class: "card token", ...placed(place) },
        html("span", {}, clipped(text, 14)),
      );
    });
    const added =
      inserted !== undefined &&
      html("div", { class: "card token handle" }, html("span", {}, table.symbols[inserted]));
    refill(this.#input, added, tokens);
    this.links.light();
  }
}

/** @type {(replay: Replay, step: number) => HTMLElement} */
export function situation(replay, step) {
  const { top } = replay.before[step];
  const [symbol, text] = replay.lookahead(replay.before[step]);
  const token = code(symbol === null ? clipped(text, 20) : replay.table.symbols[symbol]);
  const where = replay.table.predictive
    ? ["With ", code(top ? replay.nodes[top.node].label : "$"), " on top"]
    : [`In state ${replay.stateOf(top)}`];
  return html("span", {}, where, ", seeing ", token);
}

/**
 * How a parse gets past a conflict.
 * @param {Replay} replay
 */
export function choice({ isGuided }) {
  return isGuided
    ? "The table has a conflict and cannot choose: a search of the whole input found the entry that succeeds."
    : "The table has a conflict, and the parse takes the first entry, as Yacc does.";
}

/**
 * What a step does.
 * @type {(replay: Replay, step: number) => Child[]}
 */
export function tell(replay, step) {
  const { move, rule: number, pushed } = replay.step(step);
  const [cell, goto] = replay.cells(step);
  const { top, position } = replay.before[step];
  const entries = replay.entries(step);
  const conflict = entries.length > 1 && html("span", { class: "wrong" }, " ", choice(replay));
  const [verb, rule] = [html("b", { class: move }, move), code(replay.table.rules[number].text)];
  switch (move) {
    case "shift":
      return [verb, `, and go to state ${pushed}.`, conflict];
    case "reduce":
      return [
        verb,
        " ",
        rule,
        `. That uncovers state ${goto[0]}, which goes to ${pushed}.`,
        conflict,
        !entries.length && " The cell is empty, so this is the state's default reduction.",
      ];
    case "predict":
      return [verb, " ", rule, ".", conflict];
    case "error":
      if (entries[0] === "synch") return [verb, ". The cell has no rule."];
      if (entries.length) return [verb, ". The parser's choices go round in a circle."];
      return [verb, cell ? ". The cell is empty." : ". The token does not fit."];
    case "pop": {
      const symbol = code(replay.nodes[top?.node ?? 0].label);
      if (!replay.table.predictive)
        return [verb, " ", symbol, ", to reach a state with an error rule."];
      return [
        verb,
        " ",
        symbol,
        entries[0] === "synch"
          ? ", because the token is in its synchronising set."
          : ", which is missing.",
      ];
    }
    case "discard":
      return [verb, " ", code(clipped(replay.token(position)[1], 20)), " from the input."];
    case "insert":
      return [verb, " ", code(replay.table.symbols[pushed]), " before the input."];
    case "accept":
      return [verb, replay.isPartial ? ". The text has ended, and it is one expression." : "."];
    default:
      return [verb, "."];
  }
}
