// Where the boxes of a tree go. Each list of boxes has a parent before its children.

/** @import { Box } from "page/widgets/folding.js" */

/**
 * @typedef {object} Spacing
 * @property {number} line The height of a note, with the space under it.
 * @property {number} margin The room that is kept free on each side of a node's notes.
 * @property {number} levelGap
 */

/** @type {Spacing} */
export const SNUG = { line: 19, margin: 0, levelGap: 24 };
const GAP = 12;

/** @typedef {[left: number, right: number][]} Outline The ends of each level, from the deepest up. */

/**
 * Subtrees are pushed together until their outlines meet, and a parent is above the middle of its
 * children (Reingold and Tilford, "Tidier drawings of trees", 1981).
 *
 * With `leavesInRow`, all leaves are in one row as the tokens are, so that a parser's next reduction
 * moves little. No subtree can then reach under another, so each outline is one rectangle. That is
 * also the layout of text and SVG trees.
 * @type {(roots: Box[], all: Box[], leavesInRow?: boolean, spacing?: Spacing) => void}
 */
export function arrange(roots, all, leavesInRow = false, { levelGap } = SNUG) {
  /** @type {Map<Box, Outline>} */
  const outlines = new Map();
  /** Sets each `x` from the middle of the row, and returns the row's outline. */
  const join = (/** @type {Box[]} */ row) => {
    /** @type {Outline} */
    let outline = [];
    for (const box of row) {
      const own = outlines.get(box) ?? [];
      outlines.delete(box);
      const [short, long] = own.length < outline.length ? [own, outline] : [outline, own];
      box.x = short.length ? -Infinity : 0;
      for (let level = 1; level <= short.length; level++) {
        const reach = outline[outline.length - level][1] - own[own.length - level][0];
        box.x = Math.max(box.x, reach + GAP);
      }
      shift(own, box.x);
      for (let level = 1; level <= short.length; level++) {
        const [left, right] = [outline[outline.length - level][0], own[own.length - level][1]];
        long[long.length - level] = [left, right];
      }
      outline = long;
    }
    const middle = middleOf(row);
    for (const box of row) box.x -= middle;
    shift(outline, -middle);
    return outline;
  };
  for (const box of all.toReversed()) {
    const outline = join(box.children);
    const [left, right] = (leavesInRow && outline.pop()) || [0, 0];
    outline.push([Math.min(left, -box.width / 2), Math.max(right, box.width / 2)]);
    outlines.set(box, outline);
  }
  join(roots);
  for (const box of all) for (const child of box.children) child.x += box.x;
  if (leavesInRow) rowsFromLeaves(all, levelGap);
  else rowsFromRoots(roots, levelGap);
}

/** @type {(outline: Outline, distance: number) => void} */
function shift(outline, distance) {
  for (const ends of distance ? outline : []) {
    ends[0] += distance;
    ends[1] += distance;
  }
}

/**
 * With an odd number of children, the parent is exactly above the middle one.
 * @param {Box[]} row
 */
function middleOf(row) {
  if (row.length === 0) return 0;
  return row.length % 2 ? row[row.length >> 1].x : (row[0].x + row[row.length - 1].x) / 2;
}

/** @type {(all: Box[], levelGap: number) => void} */
function rowsFromLeaves(all, levelGap) {
  for (const box of all.toReversed()) {
    const highest = box.children.reduce((top, child) => Math.min(top, child.y), Infinity);
    box.y = box.children.length ? highest - levelGap - box.height : 0;
  }
}

/** @type {(roots: Box[], levelGap: number) => void} */
function rowsFromRoots(roots, levelGap) {
  for (let [level, top] = [roots, 0]; level.length; level = level.flatMap((it) => it.children)) {
    for (const box of level) box.y = top;
    top += level.reduce((tallest, box) => Math.max(tallest, box.height), 0) + levelGap;
  }
}

/** @param {Box[]} boxes */
export function extent(boxes) {
  if (boxes.length === 0) return new DOMRect();
  let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
  for (const { x, y, width, height } of boxes) {
    [left, right] = [Math.min(left, x - width / 2), Math.max(right, x + width / 2)];
    [top, bottom] = [Math.min(top, y), Math.max(bottom, y + height)];
  }
  return new DOMRect(left, top, right - left, bottom - top);
}
