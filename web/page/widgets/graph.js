// A graph of boxes, as the server has laid it out.

import { around, press, refill, svg } from "page/dom.js";
import { Links, placed } from "page/pointer.js";
import { clamp } from "page/small.js";
import { Camera } from "page/widgets/camera.js";
import { widthOf } from "page/widgets/paint.js";

/** @import { Edge, Graph, GraphNode, Place } from "page/answers.js" */
/** @import { Pointer, Test } from "page/pointer.js" */

// As in `view/formats/layout.rs`.
const LINE = 18;
const PADDING = 8;

let graphsMade = 0;

export class GraphView {
  /** Each graph has its own arrowhead, because one in a hidden pane is not drawn. */
  #head = `arrowhead-${graphsMade++}`;
  /** @type {Graph} */
  #graph = { size: [0, 0], nodes: [], edges: [] };
  #chosen = -1;
  /** @type {((node: number) => void) | undefined} Is told what the user chooses. */
  #report;

  /**
   * @param {string} name
   * @param {Pointer} pointer
   * @param {{ choose?: (node: number) => void, open?: (node: number) => void, follows?: boolean }} options
   */
  constructor(name, pointer, { choose, open, follows = false }) {
    this.#report = choose;
    this.camera = new Camera(name, { least: 0.56 });
    this.element = this.camera.element;
    this.links = new Links(this.element, pointer, {
      seek: (_, test) => follows && this.#seek(test()),
    });
    /** @param {Event} event */
    const nodeOf = (event) => Number(around(event, "[data-node]")?.dataset.node ?? -1);
    this.element.addEventListener("click", (event) => this.#pick(nodeOf(event)));
    this.element.addEventListener(
      "dblclick",
      (event) => nodeOf(event) >= 0 && open?.(nodeOf(event)),
    );
    this.element.addEventListener("keydown", (event) => {
      if (event.target !== this.element) return;
      const [ArrowUp, ArrowDown] = [-1, 1].map((way) => () => {
        this.#pick(clamp(this.#chosen + way, 0, this.#graph.nodes.length - 1));
        pointer.pin(hull(this.#graph.nodes[this.#chosen].places), this.element);
        this.#frame(this.#chosen);
      });
      press(event, { ArrowUp, ArrowDown, Enter: () => this.#chosen >= 0 && open?.(this.#chosen) });
    });
  }

  /** @param {Graph} graph */
  show(graph) {
    [this.#graph, this.#chosen] = [graph, -1];
    const lines = graph.edges.map(({ path }) =>
      svg("path", { class: "edge", d: path, "marker-end": `url(#${this.#head})` }),
    );
    refill(
      this.camera.scene,
      arrowhead(this.#head),
      lines,
      graph.nodes.map(box),
      graph.edges.map(caption),
    );
    this.#frame(0);
    this.links.follow("pin");
  }

  /** @param {Test} belongs */
  #seek(belongs) {
    const node = this.#graph.nodes.findIndex((it) => it.places.some(belongs));
    if (node >= 0) this.#frame(node);
  }

  /** @param {number} index */
  #frame(index) {
    const node = this.#graph.nodes[index];
    const subject = node ? new DOMRect(...node.corner, ...node.size) : null;
    this.camera.frame(new DOMRect(0, 0, ...this.#graph.size), subject);
  }

  /**
   * Marks a node and brings it into view, without calling back. A node that the graph lacks clears
   * the choice, as `null` does.
   * @param {number | null} node
   */
  choose(node) {
    this.#mark(node !== null && this.#graph.nodes[node] ? node : -1);
    if (this.#chosen >= 0) this.#frame(this.#chosen);
  }

  /** @param {number} node */
  #pick(node) {
    if (node < 0) return;
    this.#mark(node);
    this.#report?.(node);
  }

  /** @param {number} node */
  #mark(node) {
    this.#chosen = node;
    const { scene } = this.camera;
    for (const [index, it] of scene.querySelectorAll(".box").entries()) {
      it.classList.toggle("chosen", index === node);
    }
    for (const [index, it] of scene.querySelectorAll(".edge").entries()) {
      const { from, to } = this.#graph.edges[index];
      it.classList.toggle("chosen", from === node || to === node);
    }
  }
}

/** @type {(places: (Place | null)[]) => Place | null} */
export function hull(places) {
  const ends = places.flatMap((place) => place ?? []);
  return ends.length ? [Math.min(...ends), Math.max(...ends)] : null;
}

/** @type {(node: GraphNode, index: number) => SVGElement} */
function box({ title, lines, places, marked, corner, size: [width, height] }, index) {
  const rows = [title, ...lines].map((text, row) => {
    const y = PADDING / 2 + row * LINE;
    const place = row ? places[row - 1] : hull(places);
    return svg(
      "g",
      { class: `line ${row ? "" : "title"} ${text.includes("⇢") ? "ways" : ""}`, ...placed(place) },
      svg("rect", { x: 3, y, width: width - 6, height: LINE, rx: 3 }),
      svg("text", { x: PADDING, y: y + 14 }, text),
    );
  });
  const attributes = { transform: `translate(${corner.join(" ")})`, "data-node": index };
  const frame = svg("rect", { width, height, rx: 6 });
  return svg("g", { class: `box ${marked ? "marked" : ""}`, ...attributes }, frame, rows);
}

/** @param {string} id */
function arrowhead(id) {
  const size = { markerUnits: "userSpaceOnUse", markerWidth: 10, markerHeight: 10 };
  const head = svg("path", { d: "M0 0L10 5L0 10z", fill: "context-stroke" });
  return svg("marker", { id, refX: 9, refY: 5, orient: "auto", ...size }, head);
}

/** @param {Edge} edge */
function caption({ label, middle: [x, y] }) {
  const width = widthOf(label) + PADDING;
  const patch = svg("rect", { x: x - width / 2, y: y - LINE / 2, width, height: LINE, rx: 4 });
  return label && svg("g", { class: "caption" }, patch, svg("text", { x, y: y + 5 }, label));
}
