// An evaluation at one step: the tree with the values so far, and arrows from what the last
// equation read to what it wrote.

import { around, checkbox, code, fill, html } from "page/dom.js";
import { belonging } from "page/pointer.js";
import { clipped } from "page/small.js";
import { change, remember, state } from "page/state.js";
import { Controls, storyElement } from "page/steppers/controls.js";
import {
  indexes,
  instance,
  kindOf,
  NO_EVALUATION,
  nameOf,
  nodeOf,
} from "page/steppers/instances.js";
import { drawArrows, ROOMY } from "page/widgets/arrows.js";
import { forestOf, noteWidth, PLATE, plainFace, widthOf } from "page/widgets/paint.js";
import { TreeView } from "page/widgets/tree.js";

/** @import { Evaluation } from "page/answers.js" */
/** @import { Pointer } from "page/pointer.js" */
/** @import { Counter } from "page/state.js" */
/** @import { Box } from "page/widgets/folding.js" */
/** @import { Note } from "page/widgets/paint.js" */

/** @type {Record<string, string>} */
export const SIGNS = { inherited: "↓", synthesized: "↑", intrinsic: "•", effect: "!", check: "?" };

const OPENING = [
  "In the dependency graph, an arrow leads from an attribute to each one that needs it.",
  "Nothing is computed yet. ↓ is inherited, ↑ synthesized, • from the input, ! an effect and ? a check.",
];

export class AttributeView {
  #data = NO_EVALUATION;
  #forest = forestOf([]);
  /** @type {number[]} The instances that are shown, in order. Step n has computed n of them. */
  #order = [];
  /** @type {Map<number, number[]>} Those of each node. */
  #atNode = new Map();
  #story = storyElement("tall");
  #allArrows = checkbox("All arrows", state.allArrows, (allArrows) => {
    change({ allArrows });
    this.draw();
  });
  arrowsBox = this.#allArrows.element;

  /**
   * @param {Pointer} pointer
   * @param {Counter} counter
   * @param {boolean} hasSource Whether the tree is of the text in the editor.
   * @param {(wasClicked: boolean) => void} [moved] Is called when another instance becomes the current one.
   */
  constructor(pointer, counter, hasSource, moved) {
    this.pointer = pointer;
    this.counter = counter;
    this.tree = new TreeView("Annotated tree and dependency graph", pointer, {
      leaves: hasSource ? 5 : 20,
      isStepped: true,
      spacing: ROOMY,
    });
    this.tree.element.append(html("h2", {}, "Dependency graph"));
    let isClicking = false;
    this.tree.element.addEventListener("click", (event) => {
      const key = around(event, "[data-note]")?.dataset.note;
      if (key === undefined) return;
      isClicking = true;
      this.controls.moveTo(this.#order.indexOf(Number(key)) + 1);
      isClicking = false;
    });
    this.controls = new Controls({
      counter,
      unit: "node",
      unitAt: (step) => nodeOf(this.#data, this.#order[step - 1]),
      moved: () => {
        this.draw();
        pointer.pin(this.#place(), this.tree.element);
        moved?.(isClicking);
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

  /** The instance that the last step computed. */
  get current() {
    return this.#current === undefined ? undefined : this.#instance(this.#current);
  }

  /** The equation if it is in the editor, and otherwise the node. */
  #place() {
    if (this.#current === undefined) return null;
    const { place, node } = this.#instance(this.#current);
    return place ?? this.#data.nodes[node].place;
  }

  #stepAtCursor() {
    const places = this.#order.map((index) => this.#data.nodes[nodeOf(this.#data, index)].place);
    return places.findIndex(belonging(places, this.pointer.cursor())) + 1;
  }

  /**
   * @param {Evaluation} data
   * @param {(name: string) => boolean} isShown
   * @param {boolean} keepsPlace Whether it is the same evaluation, with other attributes shown.
   */
  show(data, isShown = () => true, keepsPlace = false) {
    const done = keepsPlace ? this.#keys().slice(0, this.controls.step) : null;
    if (data !== this.#data) this.#forest = forestOf(data.nodes);
    this.#data = data;
    this.#order = indexes(data).filter((index) => isShown(nameOf(data, index)));
    this.#atNode = Map.groupBy(this.#order, (index) => nodeOf(data, index));
    if (done) {
      const known = new Set(done);
      remember({ [this.counter]: this.#keys().findLastIndex((key) => known.has(key)) + 1 });
    }
    this.controls.setLast(this.#order.length);
    this.draw();
  }

  /** Names the instances that are shown, in a way that does not depend on which others are. */
  #keys() {
    return this.#order.map((it) => `${nodeOf(this.#data, it)} ${nameOf(this.#data, it)}`);
  }

  draw() {
    this.#allArrows.box.checked = state.allArrows;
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
    const overlay = this.#arrows.bind(this);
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
      key: index,
    };
  }

  /**
   * The opening step shows the whole dependency graph, and a later one only its own arrows unless
   * all are asked for.
   * @type {(boxes: Map<number, Box>, painted: Box[]) => SVGElement[]}
   */
  #arrows(boxes, painted) {
    const current = this.#current;
    /** An instance's note, or its node's label if it has none. */
    const anchor = (/** @type {number} */ index) => {
      const node = nodeOf(this.#data, index);
      const [box, line] = [boxes.get(node), this.#at(node).indexOf(index)];
      if (!box) return null;
      const y = box.y + (line < 0 ? PLATE / 2 : PLATE + (line + 0.5) * ROOMY.line);
      const label = widthOf(this.#data.nodes[node].label) + 12;
      return { box, y, half: (line < 0 ? label : noteWidth(this.#note(index, []))) / 2 };
    };
    const showsAll = state.allArrows || current === undefined;
    const others = showsAll ? painted.flatMap((box) => this.#at(box.node)) : [];
    // The current arrows come last, so that they lie on top.
    const targets = [
      ...others.filter((it) => it !== current),
      ...(current === undefined ? [] : [current]),
    ];
    const arrows = targets.flatMap((target) =>
      this.#instance(target).needs.flatMap((source) => {
        const [from, to] = [anchor(source), anchor(target)];
        const kind = target === current ? "now" : target > (current ?? Infinity) ? "later" : "";
        return from && to ? [{ from, to, kind }] : [];
      }),
    );
    return drawArrows(arrows, boxes.values());
  }

  #tell() {
    if (this.#current === undefined) {
      const paragraphs = this.#order.length ? OPENING : ["No attribute is shown."];
      return fill(
        this.#story,
        paragraphs.map((text) => html("p", {}, text)),
      );
    }
    const { equation, production, needs, kind, spellings } = this.#instance(this.#current);
    /** @type {(index: number, spelling?: string) => HTMLElement} */
    const fact = (index, spelling) => {
      const { node, name, value } = this.#instance(index);
      const { label } = this.#data.nodes[node];
      const owner = label.includes(" ") ? `(${label})` : label;
      return code(`${spelling || `${owner}.${name}`} = ${value}`);
    };
    const spelt = needs.map((need, index) => ({ need, spelling: spellings[index + 1] ?? "" }));
    const reads = spelt
      .sort((a, b) => equation.lastIndexOf(a.spelling) - equation.lastIndexOf(b.spelling))
      .flatMap(({ need, spelling }, index) => [index ? ", " : "It reads ", fact(need, spelling)]);
    const rule = production && html("span", { class: "aside" }, " in ", code(production));
    const how = equation ? html("code", { class: "equation" }, equation) : "From the input";
    fill(
      this.#story,
      html("p", {}, how, rule),
      html("p", {}, html("b", { class: kind }, kind), " ", fact(this.#current, spellings[0])),
      html("p", {}, reads),
    );
  }
}
