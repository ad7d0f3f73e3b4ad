// Replays the steps of a parse once, and keeps the parser as it was before each. Stacks share their
// lower frames, so that takes no more room than the steps do.

import { clipped } from "page/small.js";

/** @import { ParserTable, Place, Token, Trace, TreeNode } from "page/answers.js" */
/** @import { Forest } from "page/widgets/folding.js" */

/**
 * @typedef {object} Extra
 * @property {number | null} symbol
 * @property {number} since The step from which it has its parent or, going down, its children.
 * @property {string} value
 * @property {number | undefined} parent
 */
/** @typedef {"shift" | "reduce" | "predict" | "match" | "accept" | "error" | Remedy} Move */
/** @typedef {"pop" | "discard" | "insert"} Remedy */
/** @typedef {TreeNode & Extra} ParseNode */
/** @typedef {{ below: Frame | null, node: number, state: number }} Frame */
/**
 * @typedef {object} Configuration
 * @property {Frame | null} top
 * @property {number} position
 * @property {number} [inserted] A terminal that error recovery has put before the input.
 */

const NEVER = 2 ** 30 - 1;

export class Replay {
  /** @type {ParseNode[]} */
  nodes = [];
  /** @type {Configuration[]} */
  before = [];

  /**
   * @param {ParserTable} table
   * @param {Trace} trace
   * @param {boolean} isGuided Whether a search chose at the conflicts, and not the order of entries.
   * @param {{ first_state: number, end: number }} extent A part of a sentence, such as an expression,
   *   starts in another state than 0 and is followed by another token than `$`.
   */
  constructor(table, trace, isGuided = false, extent = { first_state: 0, end: table.end }) {
    this.extent = extent;
    this.isGuided = isGuided;
    this.table = table;
    this.trace = trace;
    /** @type {Configuration} */
    let now = { top: null, position: 0 };
    if (table.predictive)
      now.top = { below: null, node: this.#add(table.rules[0].body[0]), state: 0 };
    for (let step = 0; step < trace.rows.length / 4; step++) {
      this.before.push(now);
      now = this.#take(now, step);
    }
  }

  /** @param {number} index */
  step(index) {
    const { rows, texts } = this.trace;
    const move = /** @type {Move} */ (texts[rows[4 * index]]);
    return {
      move,
      rule: rows[4 * index + 1],
      pushed: rows[4 * index + 2],
      value: texts[rows[4 * index + 3]],
    };
  }

  /**
   * @param {number} position
   * @returns {Token}
   */
  token(position) {
    const { end } = this.extent;
    return this.trace.tokens[position] ?? [end, this.table.symbols[end], null];
  }

  /**
   * The state on top of a stack.
   * @param {Frame | null} top
   */
  stateOf(top) {
    return top?.state ?? this.extent.first_state;
  }

  /** Whether it parses only a part of a sentence, whose end is in no cell of the table. */
  get isPartial() {
    return this.extent.end !== this.table.end;
  }

  /**
   * The token that the parser sees at a step.
   * @param {Configuration} now
   * @returns {Token}
   */
  lookahead({ position, inserted }) {
    return inserted === undefined
      ? this.token(position)
      : [inserted, this.table.symbols[inserted], null];
  }

  /** @type {(symbol: number | null, children?: number[], value?: string) => number} */
  #add(symbol, children = [], value = "") {
    const label = symbol === null ? "ε" : this.table.symbols[symbol];
    const token = symbol !== null && symbol < this.table.terminals;
    /** @type {Place | null} */
    let place = null;
    for (const child of children) {
      const own = this.nodes[child].place;
      place = place && own ? [place[0], own[1]] : (place ?? own);
      this.nodes[child].parent = this.nodes.length;
    }
    return (
      this.nodes.push({
        label,
        children,
        token,
        place,
        symbol,
        since: NEVER,
        value,
        parent: undefined,
      }) - 1
    );
  }

  /** @type {(node: number, now: Configuration) => void} */
  #spell(node, now) {
    const [[, text, place], leaf] = [this.lookahead(now), this.nodes[node]];
    leaf.place = place;
    if (text !== leaf.label) leaf.notes = [clipped(text, 16)];
  }

  /** @type {(now: Configuration, step: number) => Configuration} */
  #take(now, step) {
    const { top, position } = now;
    const { move, rule: number, pushed: state, value } = this.step(step);
    const rule = this.table.rules[number];
    if (move === "shift") {
      const node = this.#add(this.lookahead(now)[0], [], value);
      this.#spell(node, now);
      const read = now.inserted === undefined ? 1 : 0;
      return { top: { below: top, node, state }, position: position + read };
    }
    if (move === "insert") return { ...now, inserted: state };
    if (move === "discard") return { ...now, position: position + 1 };
    if (move === "pop") return { ...now, top: top?.below ?? null };
    if (move === "reduce") {
      const handle = frames(top, rule.body.length);
      const children = handle.length ? handle.map((frame) => frame.node) : [this.#add(null)];
      for (const child of children) this.nodes[child].since = step + 1;
      const node = this.#add(rule.head, children, value);
      return { ...now, top: { below: handle.length ? handle[0].below : top, node, state } };
    }
    if (!top || (move !== "match" && move !== "predict")) return now;
    const open = this.nodes[top.node];
    open.since = step + 1;
    if (move === "match") {
      this.#spell(top.node, now);
      return { top: top.below, position: position + 1 };
    }
    const body = rule.body.map((symbol) => this.#add(symbol));
    open.children = body.length ? body : [this.#add(null)];
    for (const child of open.children) this.nodes[child].parent = top.node;
    const stack = body.reduceRight((below, node) => ({ below, node, state }), top.below);
    return { top: stack, position };
  }

  /**
   * The trees that exist before a step: one for each frame, or the one that grows downwards.
   * @param {number} step
   * @returns {Forest}
   */
  forest(step) {
    const { nodes } = this;
    if (this.table.predictive) {
      const children = (/** @type {number} */ it) =>
        nodes[it].since <= step ? nodes[it].children : [];
      return { roots: [0], children, parent: (it) => nodes[it].parent };
    }
    const roots = frames(this.before[step].top).map((frame) => frame.node);
    return {
      children: (it) => nodes[it].children,
      roots,
      parent: (it) => (nodes[it].since <= step ? nodes[it].parent : undefined),
    };
  }

  /**
   * What the cell of a step holds: nothing, one entry, or a conflict.
   * @param {number} step
   */
  entries(step) {
    const [cell] = this.cells(step);
    return (cell && new Map(this.table.rows[cell[0]].cells).get(cell[1])?.split("/")) ?? [];
  }

  /**
   * The cell that a step reads, and then that of its goto.
   * @param {number} step
   * @returns {[number, number][]}
   */
  cells(step) {
    const [{ top }, { move, rule }] = [this.before[step], this.step(step)];
    const [column] = this.lookahead(this.before[step]);
    if (column === null || (move === "accept" && this.isPartial)) return [];
    if (this.table.predictive) {
      const row = (top ? (this.nodes[top.node].symbol ?? 0) : 0) - this.table.terminals;
      return row < 0 ? [] : [[row, column]];
    }
    /** @type {[number, number][]} */
    const cells = [[this.stateOf(top), column]];
    if (move === "reduce") {
      const { body, head } = this.table.rules[rule];
      const uncovered = body.length ? frames(top, body.length)[0].below : top;
      cells.push([this.stateOf(uncovered), head]);
    }
    return cells;
  }
}

/**
 * The top so many frames, from the bottom up.
 * @type {(top: Frame | null, most?: number) => Frame[]}
 */
export function frames(top, most = Infinity) {
  const all = [];
  for (let frame = top; frame && all.length < most; frame = frame.below) all.push(frame);
  return all.reverse();
}
