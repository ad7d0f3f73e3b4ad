// A tree that folds, pans and zooms, and follows the pointer.

import { around, press, refill, signButton } from "page/dom.js";
import { belonging, Links } from "page/pointer.js";
import { clamp, clipped } from "page/small.js";
import { Camera } from "page/widgets/camera.js";
import { Folding } from "page/widgets/folding.js";
import { arrange, extent, SNUG } from "page/widgets/layout.js";
import { branches, measure, paint } from "page/widgets/paint.js";

/** @import { Place, Point } from "page/answers.js" */
/** @import { Pointer } from "page/pointer.js" */
/** @import { Box, Forest } from "page/widgets/folding.js" */
/** @import { Spacing } from "page/widgets/layout.js" */
/** @import { Face } from "page/widgets/paint.js" */

/**
 * @typedef {object} Scene
 * @property {{ place: Place | null }[]} nodes
 * @property {Forest} forest
 * @property {(node: number) => Face} face
 * @property {boolean} [stands] Whether its leaves are in one row.
 * @property {Point} [anchor] Where it stays in the window while it grows.
 * @property {number[]} [subjects] The nodes to keep in view. The first is the focus.
 * @property {(boxes: Map<number, Box>, painted: Box[]) => SVGElement[]} [overlay]
 */

/** With more boxes than this, only those near the window are drawn. */
const MOST_DRAWN = 400;

export class TreeView {
  /** @type {Scene | null} */
  #scene = null;
  /** @type {Map<number, Box>} In preorder. */
  #boxes = new Map();
  /** @type {Map<number, Face>} */
  #faces = new Map();
  /** @type {number | undefined} Where the keyboard is. */
  #cursor;
  /** Whether something was pinned in another pane since the last step. */
  #isPointedAt = false;

  /**
   * @param {string} name
   * @param {Pointer} pointer
   * @param {object} options
   * @param {number} options.leaves How many to unfold.
   * @param {boolean} [options.skipsChains]
   * @param {boolean} [options.isStepped] It marks its own step, and not what that step pins.
   * @param {boolean} [options.staysWithStep] It does not go to what another pane pins either.
   * @param {Spacing} [options.spacing]
   */
  constructor(
    name,
    pointer,
    { leaves, skipsChains = false, isStepped, staysWithStep, spacing = SNUG },
  ) {
    this.spacing = spacing;
    this.pointer = pointer;
    this.folding = new Folding(skipsChains);
    this.leaves = leaves;
    const unfold = signButton("All", "Unfold all", () => {
      this.folding.isAllOpen = !this.folding.isAllOpen;
      unfold.ariaPressed = String(this.folding.isAllOpen);
      this.folding.reset();
      this.#arrangeAround(this.#cursor ?? this.#scene?.forest.roots[0]);
    });
    const moved = () => this.#boxes.size > MOST_DRAWN && this.#paint();
    this.camera = new Camera(name, { moved, tools: [unfold] });
    this.element = this.camera.element;
    const ignoresPin = () => isStepped && !this.#isPointedAt;
    this.links = new Links(this.element, pointer, {
      places: () => Array.from(this.#faces.values(), (face) => face.place),
      get ignoresPin() {
        return ignoresPin();
      },
      seek: (moved) => moved === "pin" && !staysWithStep && this.#reveal(),
    });
    this.element.addEventListener("click", (event) => this.#click(event));
    this.element.addEventListener("keydown", (event) => {
      if (event.target !== this.element) return;
      const [ArrowUp, ArrowDown] = [-1, 1].map((way) => () => this.#walk(way));
      press(event, { ArrowUp, ArrowDown, Enter: () => this.#toggle(this.#cursor) });
    });
  }

  /**
   * @param {Scene} scene
   * @param {boolean} refolds Even if the subjects are drawn already.
   */
  show(scene, refolds = false) {
    this.#isPointedAt = false;
    this.#showAround(scene, scene.subjects ?? this.#pinnedNode(scene), refolds);
  }

  /** @type {(scene: Scene, subjects: number[], refolds: boolean) => void} */
  #showAround(scene, subjects, refolds) {
    const isNew = scene.nodes !== this.#scene?.nodes;
    this.#scene = scene;
    if (isNew) {
      this.folding.reset();
      this.#cursor = undefined;
    }
    if (isNew || refolds || !this.#boxes.has(subjects[0])) {
      this.#fold(scene, subjects[0]);
    }
    this.#arrange();
    this.#frame(subjects.length ? subjects : scene.forest.roots);
  }

  /**
   * With no focus, it opens as much as can be read at once.
   * @type {(scene: Scene, focus: number | undefined) => void}
   */
  #fold({ forest }, focus) {
    const room = this.element.clientWidth / this.camera.least - 50;
    for (let leaves = this.leaves; leaves > 3; leaves = Math.floor(leaves * 0.8)) {
      this.folding.focusOn(forest, focus, leaves);
      if (focus !== undefined || this.folding.isAllOpen || extent(this.#layOut()).width <= room)
        return;
    }
  }

  /**
   * The highest node that belongs to the pinned place, in a list.
   * @param {Scene} scene
   */
  #pinnedNode({ nodes }) {
    const places = nodes.map((node) => node.place);
    const belongs = belonging(places, this.pointer.pinned);
    const node = places.findLastIndex(belongs);
    return node < 0 ? [] : [node];
  }

  #reveal() {
    if (!this.#scene) return;
    const pinned = this.#pinnedNode(this.#scene);
    this.#isPointedAt = true;
    if (pinned.length) this.#showAround(this.#scene, pinned, false);
  }

  /** @param {number[]} nodes */
  #frame(nodes) {
    const boxes = nodes.flatMap((node) => this.#boxes.get(node) ?? []);
    const [all, { view }] = [extent(boxes), this.camera];
    const fits = all.width < view.width * 0.9 && all.height < view.height * 0.9;
    const subject = fits ? all : extent(boxes.slice(0, 1));
    const bounds = extent([...this.#boxes.values()]);
    this.camera.anchor = this.#scene?.anchor ?? [0.5, 0.5];
    this.camera.frame(bounds, boxes.length ? subject : null);
  }

  #layOut() {
    if (!this.#scene) return [];
    const { forest, face, stands } = this.#scene;
    const { roots, all } = this.folding.boxes(forest);
    this.#boxes = new Map(all.map((box) => [box.node, box]));
    this.#faces = new Map(all.map((box) => [box.node, this.#withExcerpt(box, face(box.node))]));
    for (const box of all)
      measure(box, /** @type {Face} */ (this.#faces.get(box.node)), this.spacing);
    arrange(roots, all, stands, this.spacing);
    return all;
  }

  /** A larger tree is painted when the camera has moved. */
  #arrange() {
    if (this.#layOut().length <= MOST_DRAWN) this.#paint();
  }

  /**
   * A folded node says what it holds.
   * @type {(box: Box, face: Face) => Face}
   */
  #withExcerpt(box, face) {
    if (!box.isFolded) return face;
    const [start, end] = face.place ?? [0, 0];
    const source = this.pointer.text.slice(start, Math.min(end, start + 40)).replace(/\s+/g, " ");
    return {
      ...face,
      notes: [...face.notes, { text: clipped(source, 15) || "…", kind: "excerpt" }],
    };
  }

  #paint() {
    const { view } = this.camera;
    /** @param {Box[]} boxes */
    const isNear = (boxes) => {
      const { left, right, top, bottom } = extent(boxes);
      return right > view.left && left < view.right && bottom > view.top && top < view.bottom;
    };
    const [lines, nodes] = /** @type {SVGElement[][]} */ ([[], []]);
    /** @type {Box[]} */
    const painted = [];
    const isWhole = this.#boxes.size <= MOST_DRAWN;
    for (const [node, box] of this.#boxes) {
      const children = isWhole ? box.children : box.children.filter((it) => isNear([box, it]));
      for (const line of branches(box, !!this.#scene?.stands, children, this.spacing))
        lines.push(line);
      if (!isWhole && !isNear([box])) continue;
      nodes.push(paint(box, /** @type {Face} */ (this.#faces.get(node)), this.spacing));
      painted.push(box);
      if (node === this.#cursor) nodes.at(-1)?.classList.add("cursor");
    }
    refill(this.camera.scene, lines, nodes, this.#scene?.overlay?.(this.#boxes, painted));
    this.links.light();
  }

  /**
   * Lays the tree out again, with one node kept where it is on the screen.
   * @param {number | undefined} node
   */
  #arrangeAround(node = -1) {
    const before = this.#boxes.get(node);
    this.#arrange();
    const after = this.#boxes.get(node);
    if (before && after) this.camera.shift(after.x - before.x, after.y - before.y);
    this.#frame([node, ...(after?.children.map((child) => child.node) ?? [])]);
  }

  /** @param {number | undefined} node */
  #toggle(node) {
    const box = this.#boxes.get(node ?? -1);
    if (!box) return;
    if (box.children[0]?.skipped) this.folding.stretched.add(box.children[0].node);
    else this.folding.chosen.set(box.node, box.isFolded);
    this.#arrangeAround(node);
  }

  /** Whether the first click of a double click has unfolded a node already. */
  #hasUnfolded = false;

  /** @param {MouseEvent} event */
  #click(event) {
    // A note with a key is its owner's to handle.
    if (around(event, "[data-note]")) return;
    const chain = around(event, "[data-chain]")?.dataset.chain;
    const node = Number(around(event, "[data-node]")?.dataset.node);
    if (chain) {
      this.folding.stretched.add(Number(chain));
      this.#arrangeAround(Number(chain));
    } else if (event.detail === 1) {
      this.#cursor = this.#boxes.has(node) ? node : this.#cursor;
      this.#hasUnfolded = this.#boxes.get(node)?.isFolded ?? false;
      if (this.#hasUnfolded) this.#toggle(node);
    } else if (event.detail === 2 && !this.#hasUnfolded && this.#boxes.has(node)) {
      this.folding.chosen.set(node, false);
      this.#arrangeAround(node);
    }
  }

  /** @param {number} way */
  #walk(way) {
    const order = [...this.#boxes.keys()];
    this.#cursor = order[clamp(order.indexOf(this.#cursor ?? -1) + way, 0, order.length - 1)];
    this.pointer.pin(this.#faces.get(this.#cursor)?.place ?? null, this.element);
    this.#frame([this.#cursor]);
    this.#paint();
  }
}
