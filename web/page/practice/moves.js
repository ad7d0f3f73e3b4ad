// The student is the parser, and names each move before it is made.

import { Declined } from "page/ask.js";
import { button, code, fill, html, menu, prose } from "page/dom.js";
import { askTable, askTrace, askWhyRow, inputField } from "page/grammar/questions.js";
import { chain, whyCell, whyNot } from "page/grammar/why.js";
import { showState } from "page/practice/reference.js";
import { clamp } from "page/small.js";
import { remember, state } from "page/state.js";
import { choice, ParserView, situation, tell } from "page/steppers/parser.js";
import { Replay } from "page/steppers/replay.js";

/** @import { GrammarTrace, ParserTable } from "page/answers.js" */
/** @import { Move } from "page/steppers/replay.js" */
/** @import { Child } from "page/dom.js" */
/** @import { Context } from "page/frame/pane.js" */

/** With more rules than this, they are offered in a menu. */
const MOST_BUTTONS = 10;

/** The name of the progress in `state.written`. Its value is a number of moves, and then the input. */
const progressKey = () => `moves ${state.method}`;

export class MovesView {
  /** @type {Replay | null} */
  #replay = null;
  /** The input of that parse. */
  #parsed = "";
  #input = inputField();
  #choices = html("div", { class: "moves", role: "group", "aria-label": "Moves" });
  #verdict = html("div", {
    class: "document verdict",
    role: "status",
    "aria-label": "Marks",
    tabindex: 0,
  });
  /** @type {unknown[]} The table, the parse and the step that are on the screen. */
  #shown = [];

  /** @param {Context} context */
  constructor({ pointer }) {
    this.parser = new ParserView(pointer, true);
    const [story, tape, tree] = this.parser.parts;
    this.element = html("div", { class: "stepper quiz" }, tape, story, this.#choices, tree);
    tree.append(this.#verdict);
    const back = button("Back", () => this.#moveTo(this.#isFinished ? this.#step : this.#step - 1));
    this.tools = [this.#input.element, back, button("Start again", () => this.#moveTo(0))];
  }

  /** How many moves have been named. Each file keeps that with its answers, for each method. */
  get #named() {
    const [, count, input] = state.written[progressKey()]?.match(/^(\d+) (.*)$/s) ?? [];
    return state.moveStep || (input === this.#parsed ? Number(count) : 0);
  }

  get #step() {
    return clamp(this.#named, 0, (this.#replay?.before.length ?? 1) - 1);
  }

  /** The last move has been named when the step is one past it. */
  get #isFinished() {
    return this.#named === this.#replay?.before.length;
  }

  needs() {
    this.#input.show();
    // The view changes the step itself, so only it can tell whether it has something new to draw.
    return [askTable(), askTrace(), Symbol()];
  }

  /** @type {(table: ParserTable, answer: GrammarTrace) => void} */
  draw(table, { input, trace, guided }) {
    if ([table, trace, this.#named].every((it, index) => it === this.#shown[index])) return;
    this.#replay = new Replay(table, trace, guided);
    this.#parsed = input;
    this.#input.show(input);
    /** @type {[Move, Move]} */
    const [reading, ruling] = table.predictive ? ["match", "predict"] : ["shift", "reduce"];
    /** @type {[string, string][]} */
    const rules = table.rules
      .slice(1)
      .map(({ text }, index) => [`${index + 1}`, `${ruling} ${text}`]);
    const list = menu("Rule", () => {}, rules, "1");
    const byRule =
      rules.length > MOST_BUTTONS
        ? [list, button(`${ruling} by that rule`, () => this.#guess(ruling, Number(list.value)))]
        : rules.map(([rule, text]) => button(text, () => this.#guess(ruling, Number(rule))));
    /** @param {Move} move */
    const plain = (move) => button(move, () => this.#guess(move, 0));
    fill(this.#choices, plain(reading), byRule, plain("accept"), plain("error"));
    this.#show();
  }

  /** @param {number} step */
  #moveTo(step) {
    if (!this.#replay) return;
    const moveStep = Math.max(0, step);
    const written = { ...state.written, [progressKey()]: `${moveStep} ${this.#parsed}` };
    remember({ moveStep, written });
    this.#show();
  }

  #show() {
    if (!this.#replay) return;
    this.#shown = [this.#replay.table, this.#replay.trace, this.#named];
    this.parser.show(this.#replay, this.#step);
    const question = [situation(this.#replay, this.#step), ": what comes next?"];
    fill(this.parser.story, html("p", {}, this.#isFinished ? "The parse is over." : question));
    fill(this.#verdict, this.#isFinished && praise(this.#replay, this.#step));
    showState(this.#replay.before[this.#step].top?.state ?? 0);
  }

  /** @type {(move: Move, rule: number) => Promise<void>} */
  async #guess(move, rule) {
    const [replay, step] = [this.#replay, this.#step];
    if (!replay || this.#isFinished) return;
    const real = replay.step(step);
    if (move === real.move && rule === real.rule) {
      this.#moveTo(step + 1);
      return fill(this.#verdict, praise(replay, step));
    }
    this.#verdict.ariaBusy = "true";
    const isRival = isInCell(replay, step, move, rule);
    const lines = await objection(replay, step, move, rule).catch((error) => {
      if (error instanceof Declined) return prose(error.message);
      throw error;
    });
    this.#verdict.ariaBusy = null;
    if (replay !== this.#replay || step !== this.#step || this.#isFinished) return;
    const guess = rule ? [`${move} `, code(replay.table.rules[rule].text)] : [move];
    const heading = isRival
      ? html("h3", {}, "The cell allows ", guess, " too.")
      : html("h3", { class: "wrong" }, "Not ", guess, ".");
    fill(this.#verdict, heading, lines);
  }
}

/** @type {(replay: Replay, step: number) => HTMLElement[]} */
function praise(replay, step) {
  const words = step === replay.before.length - 1 ? "Right, and that ends the parse." : "Right.";
  const account = html("p", {}, situation(replay, step), ": ", tell(replay, step));
  return [html("h3", { class: "right" }, words), account];
}

/** @type {(move: Move, rule: number) => string} */
const entryOf = (move, rule) => (move === "shift" ? "s" : move === "accept" ? "acc" : `r${rule}`);

/** @type {(replay: Replay, step: number, move: Move, rule: number) => boolean} */
function isInCell(replay, step, move, rule) {
  return replay.entries(step).some((it) => it.replace(/^s\d+/, "s") === entryOf(move, rule));
}

/** @type {(replay: Replay, step: number, move: Move, rule: number) => Promise<Child[]>} */
async function objection(replay, step, move, rule) {
  const [[cell], { top, position }] = [replay.cells(step), replay.before[step]];
  if (replay.table.predictive && (!cell || move === "match" || move === "accept")) {
    const [onTop, next] = [top ? replay.nodes[top.node].label : "$", replay.token(position)[1]];
    const rules = {
      match: "a terminal on top is matched if it is the next token, and a nonterminal never is",
      accept: "the parser accepts only when both the stack and the input are down to $",
      error: "a terminal on top is an error only if the next token is another",
    };
    const reason =
      rules[/** @type {keyof rules} */ (move)] ?? "only a nonterminal on top is replaced by a rule";
    return [chain([`${onTop} is on top, and ${next} is next`, reason])];
  }
  const reasons = (await askWhyRow(cell[0])).cells[cell[1]];
  if (move === "error") return [html("p", {}, "The cell is not empty:"), ...whyCell(reasons)];
  if (!isInCell(replay, step, move, rule)) return [chain(whyNot(reasons, entryOf(move, rule)))];
  return [html("p", {}, choice(replay), " Name that one to go on."), ...whyCell(reasons)];
}
