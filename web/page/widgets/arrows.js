// Draws arrows between the lines of a tree's nodes. An arrow runs only in the margins of nodes and in
// the gaps between levels, so it crosses no label. Each has a place of its own for its head.

import { svg } from "page/dom.js";
import { clamp } from "page/small.js";

/** @import { Box } from "page/widgets/folding.js" */
/** @import { Spacing } from "page/widgets/layout.js" */

/** @typedef {{ box: Box, y: number, half: number }} Anchor A line's middle, and half its width. */
/** @typedef {{ from: Anchor, to: Anchor, kind: string }} Arrow */
/** @typedef {{ top: number, bottom: number, boxes: Box[] }} Level Its boxes are from left to right. */
/**
 * @typedef {object} End Where an arrow meets a line.
 * @property {Anchor} anchor
 * @property {Anchor} other
 * @property {boolean} isHead
 * @property {number} side -1 for the left, and 1 for the right.
 * @property {number} y
 * @property {number} room The height that it has to itself.
 * @property {number} offset From the middle of its node's lanes to its own lane.
 * @property {number} lane The `x` at which the arrow runs up or down beside the node.
 */

/** @type {Spacing} The spacing of a tree that leaves room for arrows. */
export const ROOMY = { line: 24, margin: 16, levelGap: 34 };
const HEAD_LENGTH = 8;
/** The width of the band beside a node that its lanes share. */
const LANES = 9;
const CORNER = 5;

/** @type {(arrows: Arrow[], boxes: Iterable<Box>) => SVGElement[]} */
export function drawArrows(arrows, boxes) {
  const rows = [...Map.groupBy(boxes, (box) => box.y)].sort(([a], [b]) => a - b);
  const levels = rows.map(([top, boxes]) => {
    const height = boxes.reduce((tallest, box) => Math.max(tallest, box.height), 0);
    return { top, bottom: top + height, boxes };
  });
  const pairs = arrows.map(endsOf);
  const ends = pairs.flat();
  for (const beside of Map.groupBy(ends, sideKey).values()) {
    for (const alike of Map.groupBy(beside, (end) => end.anchor.y).values()) spread(alike);
    chooseLanes(beside);
  }
  return pairs.flatMap(([tail, head], index) => {
    const { kind } = arrows[index];
    const [tip, half] = [edgeOf(head), Math.min(4.5, 0.45 * head.room)];
    const triangle = `M${tip} ${head.y}l${head.side * HEAD_LENGTH} ${-half}v${2 * half}z`;
    return [
      svg("path", { class: `arrow ${kind}`, d: route(tail, head, levels) }),
      svg("path", { class: `arrowhead ${kind}`, d: triangle }),
    ];
  });
}

/** @param {End} end */
const sideKey = ({ anchor, side }) => `${anchor.box.node} ${side}`;

/** @param {End} end */
const edgeOf = ({ anchor, side }) => anchor.box.x + side * anchor.half;

/**
 * An arrow joins the sides that face each other. If one node is above the other, it goes round the
 * side where the lower one lies. In a column, as in a walk of the tree, the way down is on the left.
 * @type {(arrow: Arrow) => End[]}
 */
function endsOf({ from, to }) {
  const across = Math.round(to.box.x - from.box.x);
  const [way, goesDown] = [Math.sign(across), to.y > from.y];
  const areApart = Math.abs(across) >= (from.box.width + to.box.width) / 2;
  const outside = (goesDown ? way : -way) || (goesDown && from.box !== to.box ? -1 : 1);
  const [out, into] = areApart ? [way, -way] : [outside, outside];
  return [
    { anchor: from, other: to, isHead: false, side: out, y: 0, room: 0, offset: 0, lane: 0 },
    { anchor: to, other: from, isHead: true, side: into, y: 0, room: 0, offset: 0, lane: 0 },
  ];
}

/**
 * Shares one side of a line among its arrows. All that leave it start from one point.
 * @param {End[]} ends
 */
function spread(ends) {
  // Those that go up come first. Among each kind, a short arrow lies inside a long one.
  const goesDown = (/** @type {End} */ end) => Number(end.other.y > end.anchor.y);
  const sorted = ends.toSorted(
    (a, b) => goesDown(a) - goesDown(b) || b.other.y - a.other.y || distance(b) - distance(a),
  );
  const places = [...Map.groupBy(sorted, (end) => (end.isHead ? end : null)).values()];
  const room = (ROOMY.line - 2) / places.length;
  for (const [index, place] of places.entries()) {
    for (const end of place) {
      [end.y, end.room] = [end.anchor.y + (index - (places.length - 1) / 2) * room, room];
    }
  }
}

/** @param {End} end */
const distance = ({ anchor, other }) => Math.abs(other.box.x - anchor.box.x);

/**
 * Shares one margin of a node among its arrows. The one with the shortest run there is innermost,
 * so that few cross.
 * @param {End[]} ends
 */
function chooseLanes(ends) {
  /** @param {End} end */
  const run = ({ anchor: { box }, other, y }) =>
    Math.abs(clamp(other.y, box.y, box.y + box.height) - y);
  const apart = Math.min(4.5, LANES / Math.max(1, ends.length - 1));
  for (const [index, end] of ends.toSorted((a, b) => run(a) - run(b)).entries()) {
    const { x, width } = end.anchor.box;
    end.offset = end.side * (index - (ends.length - 1) / 2) * apart;
    end.lane = x + end.side * (width / 2 - ROOMY.margin + HEAD_LENGTH + CORNER + index * apart);
  }
}

/** @type {(tail: End, head: End, levels: Level[]) => string} */
function route(tail, head, levels) {
  const [first, last] = [tail, head].map((end) =>
    levels.findIndex((level) => level.top === end.anchor.box.y),
  );
  const { top, boxes } = levels[first];
  const apart = Math.abs(boxes.indexOf(tail.anchor.box) - boxes.indexOf(head.anchor.box));
  const start = `M${edgeOf(tail)} ${tail.y}`;
  const finish = `H${edgeOf(head) + head.side * (HEAD_LENGTH - 1)}`;
  /** @type {(lane: number, way: number, radius?: number) => string} */
  const leave = (lane, way, radius = CORNER) =>
    `${start}H${lane - tail.side * radius}q${tail.side * radius} 0 ${tail.side * radius} ${way * radius}`;
  /** @type {(way: number, radius?: number) => string} */
  const arrive = (way, radius = CORNER) =>
    `V${head.y - way * radius}q0 ${way * radius} ${-head.side * radius} ${way * radius}${finish}`;

  if (first === last && apart === 0) {
    const [way, radius] = [
      Math.sign(head.y - tail.y),
      Math.min(CORNER, Math.abs(head.y - tail.y) / 2),
    ];
    return leave(head.lane, way, radius) + arrive(way, radius);
  }
  if (first === last && apart === 1) {
    const [out, into] = [tail, head].map(
      ({ anchor: { box }, side }) => box.x + side * (box.width / 2 - ROOMY.margin),
    );
    const base = into + head.side * HEAD_LENGTH;
    const middle = (out + base) / 2;
    return `${start}H${out}C${middle} ${tail.y} ${middle} ${head.y} ${base} ${head.y}${finish}`;
  }
  if (first === last) {
    const over = top - 0.7 * ROOMY.levelGap;
    return `${leave(tail.lane, -1)}V${top}C${tail.lane} ${over} ${head.lane} ${over} ${head.lane} ${top}${arrive(1)}`;
  }
  const way = Math.sign(last - first);
  let [path, x] = [leave(tail.lane, way), tail.lane];
  for (let at = first; at !== last; at += way) {
    const [here, next] = [levels[at], levels[at + way]];
    const [out, into] = way > 0 ? [here.bottom, next.top] : [here.top, next.bottom];
    const straight = x + (head.lane - x) / Math.abs(last - at);
    const lane = at + way === last ? head.lane : passage(next, straight);
    // Arrows that run side by side cross the gap at different heights, or they would merge there.
    const stagger = -way * Math.sign(lane - x) * 3 * (way > 0 ? head : tail).offset;
    const middle = (out + into) / 2 + clamp(stagger, -ROOMY.levelGap / 2, ROOMY.levelGap / 2);
    path += `V${out}C${x} ${middle} ${lane} ${middle} ${lane} ${into}`;
    x = lane;
  }
  return path + arrive(way);
}

/**
 * The nearest `x` at which an arrow can pass through a level.
 * @type {(level: Level, x: number) => number}
 */
function passage({ boxes }, x) {
  const box = boxes.find((it) => Math.abs(x - it.x) < it.width / 2);
  return box ? box.x + (x < box.x ? -0.5 : 0.5) * box.width : x;
}
