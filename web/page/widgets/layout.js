// Where the boxes of a tree go. Each list of boxes has a parent before its children.

/** @import { Box } from "page/widgets/folding.js" */

export const LINE = 19;
const GAP = 12;
export const LEVEL_GAP = 24;

/**
 * From the root down. Subtrees are pushed together until their outlines meet (Reingold and Tilford,
 * "Tidier drawings of trees", 1981).
 * @type {(roots: Box[], all: Box[]) => void}
 */
export function hang(roots, all) {
  /** @type {Map<Box, [left: number, right: number][]>} For each level, from the deepest up. */
  const outlines = new Map();
  /** Sets each `x` from the middle of the row, and gives the row's outline. */
  const join = (/** @type {Box[]} */ row) => {
    /** @type {[number, number][]} */
    let outline = [];
    for (const box of row) {
      const own = outlines.get(box) ?? [];
      outlines.delete(box);
      const depth = Math.min(own.length, outline.length);
      box.x = depth ? -Infinity : 0;
      for (let level = 1; level <= depth; level++) {
        const reach = outline[outline.length - level][1] - own[own.length - level][0];
        box.x = Math.max(box.x, reach + GAP);
      }
      shift(own, box.x);
      const [short, long] = own.length < outline.length ? [own, outline] : [outline, own];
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
    outline.push([-box.width / 2, box.width / 2]);
    outlines.set(box, outline);
  }
  join(roots);

  for (let [level, top] = [roots, 0]; level.length; level = level.flatMap((it) => it.children)) {
    const tallest = level.reduce((most, box) => Math.max(most, box.height), 0);
    for (const box of level) {
      box.y = top;
      for (const child of box.children) child.x += box.x;
    }
    top += tallest + LEVEL_GAP;
  }
}

/** @type {(outline: [number, number][], distance: number) => void} */
function shift(outline, distance) {
  for (const ends of distance ? outline : []) {
    ends[0] += distance;
    ends[1] += distance;
  }
}

/**
 * A parent stands over its middle child, if it has one.
 * @param {Box[]} row
 */
function middleOf(row) {
  if (row.length === 0) return 0;
  return row.length % 2 ? row[row.length >> 1].x : (row[0].x + row[row.length - 1].x) / 2;
}

/**
 * From the leaves up, which stand in one row as the tokens do. A new parent then moves little.
 * @type {(roots: Box[], all: Box[]) => void}
 */
export function stand(roots, all) {
  /** @type {Map<Box, [left: number, right: number]>} */
  const reaches = new Map();
  /** Sets each `x` from the left of the row, and gives the row's width. */
  const line = (/** @type {Box[]} */ row) => {
    let edge = 0;
    for (const box of row) {
      const [left, right] = reaches.get(box) ?? [0, 0];
      box.x = edge + left;
      edge += left + right + GAP;
    }
    return Math.max(0, edge - GAP);
  };
  for (const box of all.toReversed()) {
    const width = line(box.children);
    const middle = middleOf(box.children);
    for (const child of box.children) child.x -= middle;
    reaches.set(box, [Math.max(middle, box.width / 2), Math.max(width - middle, box.width / 2)]);
    const highest = box.children.reduce((top, child) => Math.min(top, child.y), Infinity);
    box.y = box.children.length ? highest - LEVEL_GAP - box.height : 0;
  }
  line(roots);
  for (const box of all) for (const child of box.children) child.x += box.x;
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
