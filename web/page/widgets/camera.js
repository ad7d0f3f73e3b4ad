// A window on a picture that may be far larger: it pans, zooms and follows.

import { html, press, signButton, svg } from "page/dom.js";
import { clamp } from "page/small.js";
import { typeScale } from "page/widgets/paint.js";

// These scales grow with the page's type.
const MOST_FIT = 1.4;
/** The scale of a picture that does not fit. */
const PANNED = 0.95;
const MARGIN = 16;

export class Camera {
  scene = svg("g");
  x = 0;
  y = 0;
  scale = 1;
  /** The extent of the picture. */
  bounds = new DOMRect();
  /** Where a picture that fits goes: from 0 for the left or the top, to 1. */
  anchor = [0.5, 0.5];
  /** Once the user has chosen a scale, redrawing keeps it. */
  #isZoomed = false;
  /** @type {DOMRect | null} */
  #subject = null;
  #least;
  /** @type {Map<number, DOMPoint>} Where the mouse or each finger that holds the picture is. */
  #grips = new Map();

  /**
   * @param {string} name
   * @param {object} options
   * @param {() => void} [options.moved]
   * @param {HTMLElement[]} [options.tools]
   * @param {number} [options.least] Below this scale a picture is left to be panned.
   */
  constructor(name, { moved = () => {}, tools = [], least = 0.78 }) {
    this.#least = least;
    this.moved = moved;
    const zoomIn = () => this.#zoom(1.25);
    const zoomOut = () => this.#zoom(0.8);
    const fit = () => this.#fitAll();
    const buttons = [
      signButton("+", "Zoom in", zoomIn),
      signButton("−", "Zoom out", zoomOut),
      signButton("Fit", "Fit the whole picture", fit),
    ];
    const canvas = svg("svg", { class: "drawing" }, this.scene);
    const attributes = { class: "picture", tabindex: 0, role: "group", "aria-label": name };
    this.element = html("div", attributes, canvas, html("div", { class: "zoom" }, tools, buttons));

    this.element.addEventListener("keydown", (event) => {
      press(event, { "+": zoomIn, "=": zoomIn, "-": zoomOut, 0: fit });
    });
    canvas.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    canvas.addEventListener("pointerdown", (event) => {
      if (event.isPrimary) this.#grips.clear();
      this.#grips.set(event.pointerId, new DOMPoint(event.x, event.y));
    });
    canvas.addEventListener("pointermove", (event) => this.#drag(canvas, event));
    for (const end of /** @type {const} */ (["pointerup", "pointercancel"])) {
      canvas.addEventListener(end, (event) => this.#grips.delete(event.pointerId));
    }
    new ResizeObserver(() => this.frame(this.bounds, this.#subject)).observe(this.element);
  }

  /** Below this scale a picture is left to be panned. */
  get least() {
    return this.#least * typeScale();
  }

  /** @param {WheelEvent} event */
  #wheel(event) {
    event.preventDefault();
    if (event.ctrlKey || event.metaKey) {
      const { x, y } = this.element.getBoundingClientRect();
      this.#zoom(Math.exp(-clamp(event.deltaY, -30, 30) / 150), event.x - x, event.y - y);
    } else this.#moveTo(this.x - event.deltaX, this.y - event.deltaY);
  }

  /**
   * One grip pans. Two also zoom, so that the picture stays under both fingers.
   * @type {(canvas: SVGElement, event: PointerEvent) => void}
   */
  #drag(canvas, { pointerId, buttons, x, y }) {
    const from = this.#grips.get(pointerId);
    if (!from || !buttons) return;
    // A click that wobbles is still a click. Capturing the pointer makes it a drag.
    if (!canvas.hasPointerCapture(pointerId) && Math.hypot(x - from.x, y - from.y) < 4) return;
    canvas.setPointerCapture(pointerId);
    const to = new DOMPoint(x, y);
    this.#grips.set(pointerId, to);
    const other = [...this.#grips.values()].find((it) => it !== to);
    const share = other ? 0.5 : 1;
    this.#moveTo(this.x + share * (x - from.x), this.y + share * (y - from.y));
    if (!other) return;
    const [before, after] = [from, to].map((it) => Math.hypot(it.x - other.x, it.y - other.y) || 1);
    const corner = this.element.getBoundingClientRect();
    this.#zoom(after / before, (x + other.x) / 2 - corner.x, (y + other.y) / 2 - corner.y);
  }

  /** @param {number} factor */
  #zoom(factor, x = this.element.clientWidth / 2, y = this.element.clientHeight / 2) {
    const growth = clamp(this.scale * factor, Math.min(0.05, this.scale), 4) / this.scale;
    this.#isZoomed = true;
    this.scale *= growth;
    this.#moveTo(x - (x - this.x) * growth, y - (y - this.y) * growth);
  }

  /** @type {(x: number, y: number) => void} */
  #moveTo(x, y) {
    [this.x, this.y] = [x, y];
    this.scene.setAttribute("transform", `translate(${x} ${y}) scale(${this.scale})`);
    this.moved();
  }

  #fittingScale() {
    const across = (this.element.clientWidth - 2 * MARGIN) / this.bounds.width;
    const down = (this.element.clientHeight - 2 * MARGIN) / this.bounds.height;
    return clamp(Math.min(across, down) || 1, 0.001, MOST_FIT * typeScale());
  }

  #fitAll() {
    this.scale = this.#fittingScale();
    this.#isZoomed = this.scale < this.least;
    this.frame(this.bounds, null);
  }

  /** The part of the picture that is in the window. */
  get view() {
    const { x, y, scale, element } = this;
    return new DOMRect(
      -x / scale,
      -y / scale,
      element.clientWidth / scale,
      element.clientHeight / scale,
    );
  }

  /**
   * Shows a whole picture if it can be read so, and otherwise the part around its subject.
   * @param {DOMRect} bounds
   * @param {DOMRect | null} subject
   */
  frame(bounds, subject) {
    [this.bounds, this.#subject] = [bounds, subject];
    if (!this.#isZoomed) {
      const fitting = this.#fittingScale();
      this.scale = fitting >= this.least ? fitting : PANNED * typeScale();
    }
    const { view, scale } = this;
    const [x, y] = /** @type {const} */ ([
      ["x", "width"],
      ["y", "height"],
    ]).map(([at, size], axis) => {
      const [room, margin] = [view[size], MARGIN / scale];
      const spare = room - bounds[size];
      if (spare >= margin) {
        const edge = Math.min(spare / 2, 2 * margin);
        return bounds[at] - edge - (spare - 2 * edge) * this.anchor[axis];
      }
      const { [at]: start, [size]: length } = subject ?? view;
      const isInView = start >= view[at] + margin && start + length <= view[at] + room - margin;
      const centred = Math.min(start - margin, start + (length - room) / 2);
      const wanted = isInView || !subject ? view[at] : centred;
      return clamp(wanted, bounds[at] - margin, bounds[at] - spare + margin);
    });
    this.#moveTo(-x * scale, -y * scale);
  }

  /** Leaves the picture where it is, while its extent changes and one point of it moves. */
  shift(across = 0, down = 0) {
    this.#moveTo(this.x - across * this.scale, this.y - down * this.scale);
  }
}
