// Draws the boxes of a tree.

import { svg } from "page/dom.js";
import { placed } from "page/pointer.js";
import { clipped } from "page/small.js";
import { Folding } from "page/widgets/folding.js";
import { arrange, extent, SNUG } from "page/widgets/layout.js";

/** @import { Place, TreeNode } from "page/answers.js" */
/** @import { Box, Forest } from "page/widgets/folding.js" */
/** @import { Spacing } from "page/widgets/layout.js" */

/** @typedef {{ text: string, kind: string, width?: number, key?: number }} Note A line under a label. */
/** @typedef {{ label: string, notes: Note[], kind: string, place: Place | null }} Face */

const ruler = /** @type {CanvasRenderingContext2D} */ (
  document.createElement("canvas").getContext("2d")
);
ruler.font = `14px ${getComputedStyle(document.documentElement).getPropertyValue("--mono")}`;
const COLUMN = ruler.measureText("0").width;

/** The height of a node's label. */
export const PLATE = 21;

/** How much larger than usual the page's type is. What is measured in pixels must grow with it. */
export const typeScale = () =>
  Number.parseFloat(getComputedStyle(document.documentElement).fontSize) / 16;

/** @param {string} text */
export function widthOf(text) {
  return /^[ -~]*$/.test(text) ? text.length * COLUMN : ruler.measureText(text).width;
}

/** @param {Note} note */
export function noteWidth({ text, kind, width = widthOf(text) }) {
  return kind === "sort" ? width * (12 / 14) : width * (13 / 14) + 8;
}

/** @type {(box: Box, face: Face, spacing?: Spacing) => void} */
export function measure(box, { label, notes }, { line, margin } = SNUG) {
  box.width = Math.max(widthOf(label) + 12, ...notes.map(noteWidth)) + 2 * margin;
  box.height = PLATE + line * notes.length;
}

/** @type {(node: TreeNode) => Face} */
export function plainFace({ label, notes = [], token, place }) {
  const kind = token ? "token" : "";
  return { label, notes: notes.map((text) => ({ text, kind: "" })), kind, place };
}

/**
 * An AST's `Name sum` or `Binary +` is narrower with its sort written small, under the rest.
 * @type {(node: TreeNode) => Face}
 */
export function astFace(node) {
  const [, sort, label] = node.label.match(/^(\w+) (.*)/s) ?? [];
  return {
    ...plainFace(node),
    ...(sort && { label: clipped(label, 24), notes: [{ text: sort, kind: "sort" }] }),
  };
}

/**
 * The lines from a box to its children.
 * @type {(box: Box, stands: boolean, children?: Box[], spacing?: Spacing) => SVGElement[]}
 */
export function branches(box, stands, children = box.children, { levelGap } = SNUG) {
  const bottom = box.y + box.height;
  // Lines that are nearly level would run together.
  const isWide = box.children.some((child) => Math.abs(child.x - box.x) > 8 * levelGap);
  return children.flatMap((child) => {
    // A line goes sideways only in the gap between two levels, where it can cross no node.
    const gap = stands ? bottom : child.y - levelGap;
    const across = isWide
      ? `V${gap + levelGap / 2}H${child.x}`
      : `V${gap}L${child.x} ${gap + levelGap}`;
    const d = `M${box.x} ${bottom}${across}V${child.y}`;
    if (!child.skipped) return [svg("path", { class: "branch", d })];
    const where = { x: child.x + 5, y: gap + levelGap / 2 + 4, "data-chain": child.node };
    const hint = svg("title", {}, "Show the rest of this chain");
    const count = svg("text", { class: "skipped", ...where }, `+${child.skipped}`, hint);
    return [svg("path", { class: "branch chain", d }), count];
  });
}

/** @type {(box: Box, face: Face, spacing?: Spacing) => SVGElement} */
export function paint(box, { label, notes, kind, place }, { line } = SNUG) {
  const width = widthOf(label) + 12;
  const lines = notes.flatMap((note, index) => {
    const [y, width] = [PLATE + line * index + 1, noteWidth(note)];
    const patch = svg("rect", { x: -width / 2, y, width, height: line - 2, rx: 3 });
    return svg(
      "g",
      { class: `note ${note.kind}`, "data-note": note.key },
      patch,
      svg("text", { y: y + line / 2 + 3.5 }, note.text),
    );
  });
  const attributes = {
    class: `node ${kind} ${box.isFolded ? "folded" : ""}`,
    transform: `translate(${box.x} ${box.y})`,
    "data-node": box.node,
    ...placed(place),
  };
  const plate = svg("rect", { x: -width / 2, width, height: PLATE, rx: 5 });
  return svg("g", attributes, plate, svg("text", { y: 15 }, label), lines);
}

/**
 * @param {{ children: number[] }[]} nodes
 * @param {number[]} roots
 * @returns {Forest}
 */
export function forestOf(nodes, roots = [nodes.length - 1]) {
  /** @type {(number | undefined)[]} */
  const parents = new Array(nodes.length);
  for (const [parent, { children }] of nodes.entries()) {
    for (const child of children) parents[child] = parent;
  }
  return { roots, children: (node) => nodes[node].children, parent: (node) => parents[node] };
}

/**
 * A tree in running text, which neither folds nor pans.
 * @param {TreeNode[]} nodes
 */
export function stillTree(nodes) {
  const folding = new Folding(false);
  folding.isAllOpen = true;
  const { roots, all } = folding.boxes(forestOf(nodes));
  for (const box of all) measure(box, plainFace(nodes[box.node]));
  arrange(roots, all);
  const { x, y, width, height } = extent(all);
  const size = { width: width + 4, height: height + 4 };
  // It grows with the page's type.
  const style = `width:${size.width / 16}rem;height:${size.height / 16}rem`;
  return svg(
    "svg",
    { class: "drawing", viewBox: `${x - 2} ${y - 2} ${size.width} ${size.height}`, style },
    all.flatMap((box) => branches(box, false)),
    all.map((box) => paint(box, plainFace(nodes[box.node]))),
  );
}
