// An evaluation at one step: the tree with the values so far, and arrows from what the last
// equation read to what it wrote.

import { checkbox, code, fill, html, svg } from "page/dom.js";
import { belonging } from "page/pointer.js";
import { clipped } from "page/small.js";
import { Controls } from "page/steppers/controls.js";
import {
  indexes,
  instance,
  kindOf,
  NO_EVALUATION,
  nameOf,
  nodeOf,
} from "page/steppers/instances.js";
import { LINE } from "page/widgets/layout.js";
import { forestOf, noteWidth, plainFace, widthOf } from "page/widgets/paint.js";
import { TreeView } from "page/widgets/tree.js";

/** @import { Evaluation } from "page/answers.js" */
/** @import { Pointer } from "page/pointer.js" */
/** @import { Counter } from "page/state.js" */
/** @import { Box } from "page/widgets/folding.js" */
/** @import { Note } from "page/widgets/paint.js" */

/** @type {Record<string, string>} */
export const SIGNS = { inherited: "↓", synthesized: "↑", intrinsic: "•", effect: "!", check: "?" };

export class AttributeView {
  #data = NO_EVALUATION;
  #forest = forestOf([]);
  /** @type {number[]} The instances that are shown, in order. Step n has computed n of them. */
  #order = [];
  /** @type {Map<number, number[]>} Those of each node. */
  #atNode = new Map();
  #story = html("div", { class: "story tall", "aria-live": "polite" });
  #allArrows = checkbox("All arrows", false, () => this.draw());
  arrowsBox = this.#allArrows.element;

  /**
   * @param {Pointer} pointer
   * @param {Counter} counter
   * @param {boolean} hasSource Whether the tree is of the text in the editor.
   */
  constructor(pointer, counter, hasSource) {
    this.pointer = pointer;
    this.tree = new TreeView("Annotated tree", pointer, {
      leaves: hasSource ? 5 : 20,
      isStepped: true,
    });
    this.controls = new Controls({
      counter,
      unit: "node",
      unitAt: (step) => nodeOf(this.#data, this.#order[step - 1]),
      moved: () => {
        this.draw();
        pointer.pin(this.#place(), this.tree.element);
      },
      atCursor: hasSource ? () => this.#stepAtCursor() : undefined,
    });
    this.parts = [this.controls.element, this.#story, this.tree.element];
  }

  /** @param {number} index */
  #instance(index) {
    return instance(this.#data, index);
  }

  /**
   * The instances that are drawn at a node, with the inherited ones first.
   * @param {number} node
   */
  #at(node) {
    const rank = (/** @type {number} */ it) => Number(kindOf(this.#data, it) !== "inherited");
    return (this.#atNode.get(node) ?? []).sort((a, b) => rank(a) - rank(b));
  }

  /** @returns {number | undefined} */
  get #current() {
    return this.#order[this.controls.step - 1];
  }

  /** The equation if it is in the editor, and otherwise the node. */
  #place() {
    if (this.#current === undefined) return null;
    const { place, node } = this.#instance(this.#current);
    return place ?? this.#data.nodes[node].place;
  }

  #stepAtCursor() {
    const places = this.#order.map((index) => this.#data.nodes[nodeOf(this.#data, index)].place);
    return places.findIndex(belonging(places, this.pointer.pinned)) + 1;
  }

  /**
   * @param {Evaluation} data
   * @param {(name: string) => boolean} isShown
   */
  show(data, isShown = () => true) {
    if (data !== this.#data) this.#forest = forestOf(data.nodes);
    this.#data = data;
    this.#order = indexes(data).filter((index) => isShown(nameOf(data, index)));
    this.#atNode = Map.groupBy(this.#order, (index) => nodeOf(data, index));
    this.controls.setLast(this.#order.length);
    this.draw();
  }

  draw() {
    const [{ nodes }, current] = [this.#data, this.#current];
    const reads = current === undefined ? [] : this.#instance(current).needs;
    /** @param {number} node */
    const face = (node) => {
      const notes = this.#at(node).map((index) => this.#note(index, reads));
      return { ...plainFace(nodes[node]), notes };
    };
    const next = current ?? this.#order[0];
    const subjects =
      next === undefined ? [] : [next, ...reads].map((it) => this.#instance(it).node);
    const overlay = (/** @type {Map<number, Box>} */ boxes) => this.#arrows(boxes);
    this.tree.show({ nodes, forest: this.#forest, face, subjects, overlay });
    this.#tell();
  }

  /** @type {(index: number, reads: number[]) => Note} */
  #note(index, reads) {
    const { name, kind, value, faulty } = this.#instance(index);
    const isKnown = index <= (this.#current ?? -1);
    const text = `${SIGNS[kind]}${kind === "effect" && value !== "?" ? "" : `${name} = `}${clipped(value, 26)}`;
    const role = index === this.#current ? "written" : reads.includes(index) ? "read" : "";
    return {
      text: isKnown ? text : `${SIGNS[kind]}${name}`,
      kind: `${kind} ${isKnown ? role : "unknown"} ${faulty && isKnown ? "faulty" : ""}`,
      // Room for the value is kept from the start, so that stepping moves nothing.
      width: widthOf(text),
    };
  }

  /** @param {Map<number, Box>} boxes */
  #arrows(boxes) {
    const current = this.#current ?? -1;
    /** The middle of an instance's note and half its width, or those of its node's label. */
    const anchor = (/** @type {number} */ index) => {
      const node = nodeOf(this.#data, index);
      const box = boxes.get(node);
      if (!box) return null;
      const line = this.#at(node).indexOf(index) + 1;
      const width = line
        ? noteWidth(this.#note(index, []))
        : widthOf(this.#data.nodes[node].label) + 12;
      return { x: box.x, y: box.y + (line + 0.6) * LINE, half: width / 2 };
    };
    const drawn = [...boxes.keys()].flatMap((node) => this.#at(node));
    const targets = drawn.filter((it) =>
      this.#allArrows.box.checked ? it <= current : it === current,
    );
    return targets
      .sort((a, b) => a - b)
      .flatMap((target) =>
        this.#instance(target).needs.flatMap((source) => {
          const [from, to] = [anchor(source), anchor(target)];
          const kind = target === current ? "arrow" : "arrow earlier";
          return from && to ? [svg("path", { class: kind, d: curve(from, to) })] : [];
        }),
      );
  }

  #tell() {
    if (this.#current === undefined) {
      const text = this.#order.length
        ? "Nothing is computed yet. ↓ is inherited, ↑ synthesized, • from the input, ! an effect and ? a check."
        : "No attribute is shown.";
      return fill(this.#story, html("p", {}, text));
    }
    const { equation, production, needs, kind } = this.#instance(this.#current);
    /** @param {number} index */
    const fact = (index) => {
      const { node, name, value } = this.#instance(index);
      const { label } = this.#data.nodes[node];
      return code(`${label.includes(" ") ? `(${label})` : label}.${name} = ${value}`);
    };
    const reads = needs.flatMap((it, index) => [index ? ", " : "It reads ", fact(it)]);
    const rule = production && html("span", { class: "aside" }, " in ", code(production));
    const how = equation ? html("code", { class: "equation" }, equation) : "From the input";
    fill(
      this.#story,
      html("p", {}, how, rule),
      html("p", {}, html("b", { class: kind }, kind), " ", fact(this.#current)),
      html("p", {}, reads),
    );
  }
}

/** @typedef {{ x: number, y: number, half: number }} Anchor */

/**
 * From the side of one note to the side of another: straight across if there is room between them,
 * and otherwise round the outside of both.
 * @type {(from: Anchor, to: Anchor) => string}
 */
function curve(from, to) {
  const way = Math.sign(to.x - from.x);
  const gap = Math.abs(to.x - from.x) - from.half - to.half;
  const goesDown = to.y - from.y > 3 * LINE;
  // The outside is the side on which the lower note lies. In a column, as in a walk of the tree, the
  // way down is on the left and the way up on the right.
  const outside = (to.y > from.y ? way : -way) || (goesDown ? -1 : 1);
  const [out, into] = gap > 8 ? [way, -way] : [outside, outside];
  const [start, end] = [from.x + out * from.half, to.x + into * to.half];
  const reach = Math.min(60, 14 + gap / 2);
  const turn = outside * (Math.max(outside * start, outside * end) + 34);
  const [first, second] = gap > 8 ? [start + way * reach, end - way * reach] : [turn, turn];
  return `M${start} ${from.y}C${first} ${from.y} ${second} ${to.y} ${end} ${to.y}`;
}
