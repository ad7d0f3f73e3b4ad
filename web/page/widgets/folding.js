// Chooses the part of a tree to draw. A small tree is whole; a large one is open around its focus.

/**
 * @typedef {object} Forest
 * @property {number[]} roots
 * @property {(node: number) => number[]} children
 * @property {(node: number) => number | undefined} parent
 */

/**
 * @typedef {object} Box A node that is drawn.
 * @property {number} node
 * @property {Box[]} children
 * @property {boolean} isFolded
 * @property {number} skipped The links of a chain that are left out above it.
 * @property {number} width
 * @property {number} height
 * @property {number} x Of its middle.
 * @property {number} y Of its top.
 */

/** The fewest links of a chain that are worth leaving out. */
const LEAST_SKIPPED = 3;

export class Folding {
  /** @type {Map<number, boolean>} What the user has opened or closed. */
  chosen = new Map();
  /** @type {Set<number>} The last links of chains that the user has opened. */
  stretched = new Set();
  /** @type {Set<number>} */
  #open = new Set();
  isAllOpen = false;

  /** @param {boolean} skipsChains As in `Expr → Or → And → … → Primary`. */
  constructor(skipsChains) {
    this.skipsChains = skipsChains;
  }

  reset() {
    this.chosen.clear();
    this.stretched.clear();
  }

  /**
   * Opens the way to the focus, and then what is nearest to it, breadth first.
   * @param {Forest} forest
   * @param {number | undefined} focus
   * @param {number} leaves How many to open up to.
   */
  focusOn(forest, focus, leaves) {
    const way = [];
    for (let node = focus; node !== undefined; node = forest.parent(node)) way.push(node);
    for (const node of way.slice(1)) this.chosen.delete(node);
    this.#open = new Set(focus === undefined ? forest.roots.slice(-1) : way);
    let left = leaves;
    const seen = new Set();
    // Each list grows as it is read. After the focus's own tree, the last one has the best claim.
    const others =
      focus === undefined ? [[...forest.roots]] : forest.roots.toReversed().map((it) => [it]);
    for (const queue of [...way.map((node) => [node]), ...others]) {
      for (const node of queue) {
        const children = seen.has(node) ? [] : forest.children(node);
        const cost = this.#open.has(node) ? 0 : children.length - 1;
        seen.add(node);
        if (children.length === 0 || cost > left) continue;
        if (left === 0 && !this.#open.has(node)) continue;
        left -= cost;
        this.#open.add(node);
        for (const child of children) queue.push(child);
      }
    }
  }

  /**
   * Each box comes before its children.
   * @param {Forest} forest
   */
  boxes(forest) {
    /** @type {(node: number, skipped: number) => Box} */
    const box = (node, skipped) => {
      return { node, skipped, children: [], isFolded: false, width: 0, height: 0, x: 0, y: 0 };
    };
    const roots = forest.roots.map((root) => box(root, 0));
    const all = [];
    const waiting = roots.toReversed();
    for (let next = waiting.pop(); next; next = waiting.pop()) {
      all.push(next);
      const children = forest.children(next.node);
      const isOpen = this.chosen.get(next.node) ?? (this.isAllOpen || this.#open.has(next.node));
      next.isFolded = children.length > 0 && !isOpen;
      if (next.isFolded) continue;
      const chain = children.length === 1 ? this.#chain(forest, children[0]) : null;
      next.children = chain ? [box(...chain)] : children.map((child) => box(child, 0));
      for (const child of next.children.toReversed()) waiting.push(child);
    }
    return { roots, all };
  }

  /**
   * The last inner node of a run of only children, and how many come before it.
   * @type {(forest: Forest, first: number) => [number, number] | null}
   */
  #chain(forest, first) {
    let [last, skipped] = [first, 0];
    for (let below = forest.children(last); below.length === 1; below = forest.children(last)) {
      if (!this.skipsChains || forest.children(below[0]).length === 0) break;
      [last, skipped] = [below[0], skipped + 1];
    }
    return skipped >= LEAST_SKIPPED && !this.stretched.has(last) ? [last, skipped] : null;
  }
}
