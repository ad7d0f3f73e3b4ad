// The undo history of one file. A browser has one history for the whole page, and forgets it when an
// editor is given another text.

/** @import { Place } from "page/answers.js" */
/** @typedef {{ text: string, selection: Place }} Version */

/** Edits of one kind that follow within this many milliseconds are undone together. */
const PAUSE = 800;
const MOST_VERSIONS = 300;

export class History {
  /** @type {Version[]} */
  #past = [];
  /** @type {Version[]} */
  #future = [];
  #last = { kind: "", time: 0 };
  /** @type {Place} */
  selection = [0, 0];
  scroll = { left: 0, top: 0 };

  /**
   * @param {Version} before
   * @param {string} kind An edit with no kind is always a step of its own.
   */
  record(before, kind = "") {
    const time = performance.now();
    const isQuick = time - this.#last.time < PAUSE || kind === "insertCompositionText";
    if (!kind || kind !== this.#last.kind || !isQuick) this.#past.push(before);
    if (this.#past.length > MOST_VERSIONS) this.#past.shift();
    [this.#future, this.#last] = [[], { kind, time }];
  }

  /** @type {(way: "undo" | "redo", now: Version) => Version | undefined} */
  step(way, now) {
    const [from, to] = way === "undo" ? [this.#past, this.#future] : [this.#future, this.#past];
    const version = from.pop();
    if (version) to.push(now);
    this.#last.kind = "";
    return version;
  }
}
