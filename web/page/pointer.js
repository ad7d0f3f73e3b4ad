// Links the panes. Whatever comes from the source carries its place, and pointing at one place
// lights up what belongs to it everywhere.

import { around } from "page/dom.js";

/** @import { Place } from "page/answers.js" */
/** @typedef {(place: Place | null | undefined) => boolean} Test */
/**
 * @typedef {object} Follower
 * @property {Element} element
 * @property {(moved: "hover" | "pin" | null) => void} follow `null` if the pointing came from itself.
 */

export class Pointer {
  /** @type {Place | null} */
  hovered = null;
  /** @type {Place | null} What was clicked or stepped to, which stays lit. */
  pinned = null;
  /** @type {() => Place | null} The editor's selection, which a step does not move. */
  cursor = () => null;
  /** The text that places refer to. */
  text = "";
  /** @type {Set<Follower>} */
  followers = new Set();

  get place() {
    return this.hovered ?? this.pinned;
  }

  /** @type {(place: Place | null, origin?: Element) => void} */
  hover(place, origin) {
    if (String(place) === String(this.hovered)) return;
    this.hovered = place;
    this.#tell(place && "hover", origin);
  }

  /** @type {(place: Place | null, origin?: Element) => void} */
  pin(place, origin) {
    [this.pinned, this.hovered] = [place, null];
    this.#tell(place && "pin", origin);
  }

  /** @type {(moved: "hover" | "pin" | null, origin?: Element) => void} */
  #tell(moved, origin) {
    for (const follower of this.followers) {
      if (follower.element.isConnected) {
        follower.follow(origin?.contains(follower.element) ? null : moved);
      }
    }
  }

  /** @param {Element} view */
  forget(view) {
    for (const it of this.followers) if (view.contains(it.element)) this.followers.delete(it);
  }
}

/**
 * Which of some places belong to one: those inside it, or else the smallest around it.
 * @param {Iterable<Place | null | undefined>} places
 * @param {Place | null} target
 * @returns {Test}
 */
export function belonging(places, target) {
  if (!target) return () => false;
  const [start, end] = target;
  /** @type {Test} */
  const isInside = (place) => !!place && start <= place[0] && place[1] <= end && start < end;
  /** @type {Place | null} */
  let smallest = null;
  for (const place of places) {
    if (isInside(place)) return isInside;
    if (!place || start < place[0] || place[1] < end) continue;
    if (!smallest || place[1] - place[0] <= smallest[1] - smallest[0]) smallest = place;
  }
  return (place) => !!place && place[0] === smallest?.[0] && place[1] === smallest[1];
}

/** @param {Place | null | undefined} place */
export const placed = (place) => ({ "data-place": place?.join() });

/** @param {Element | null} element */
export function placeOf(element) {
  const text = element?.getAttribute("data-place");
  return text ? /** @type {Place} */ (text.split(",").map(Number)) : null;
}

/** Makes the elements with a place inside one element point and light up. */
export class Links {
  /**
   * @param {HTMLElement} element
   * @param {Pointer} pointer
   * @param {object} options
   * @param {boolean} [options.ignoresPin] For a view that marks its own step.
   * @param {() => Iterable<Place | null>} [options.places] All, if not all are drawn.
   * @param {(moved: "hover" | "pin", test: () => Test) => void} [options.seek] Brings them into view.
   */
  constructor(element, pointer, options = {}) {
    this.element = element;
    this.pointer = pointer;
    this.options = options;
    pointer.followers.add(this);
    /** @param {Event} event */
    const target = (event) => placeOf(around(event, "[data-place]"));
    // Only a mouse that moves points: what is redrawn under a still one must not.
    element.addEventListener("mousemove", (event) => pointer.hover(target(event), element));
    element.addEventListener("mouseleave", () => pointer.hover(null, element));
    element.addEventListener("click", (event) => {
      if (target(event)) pointer.pin(target(event), element);
    });
  }

  #test() {
    const drawn = () => Array.from(this.element.querySelectorAll("[data-place]"), placeOf);
    const place = this.options.ignoresPin ? this.pointer.hovered : this.pointer.place;
    return belonging(place ? (this.options.places ?? drawn)() : [], place);
  }

  /** @param {"hover" | "pin" | null} moved */
  follow(moved) {
    // What an error has left standing no longer matches the text.
    const isStale = this.element.closest(".stale") !== null;
    if (moved && !isStale && this.pointer.place) this.options.seek?.(moved, () => this.#test());
    this.light(isStale ? () => false : this.#test());
  }

  /** Lights what has just been drawn. */
  light(belongs = this.#test()) {
    for (const it of this.element.querySelectorAll("[data-place]")) {
      it.classList.toggle("lit", belongs(placeOf(it)));
    }
  }
}
