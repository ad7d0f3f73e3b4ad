// A window on a picture that may be far larger: it pans, zooms and follows.

import { html, press, signButton, svg } from "page/dom.js";
import { clamp } from "page/small.js";

const MOST_FIT = 1.25;
/** The scale of a picture that does not fit. */
const PANNED = 0.9;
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

  /**
   * @param {string} name
   * @param {object} options
   * @param {() => void} [options.moved]
   * @param {HTMLElement[]} [options.tools]
   * @param {number} [options.least] Below this scale a picture is left to be panned.
   */
  constructor(name, { moved = () => {}, tools = [], least = 0.78 }) {
    this.least = least;
    this.moved = moved;
    const zoomIn = () => this.#zoom(1.25);
    const zoomOut = () => this.#zoom(0.8);
    const fit = () => this.#fitAll();
    const buttons = [
      signButton("+", "Zoom in", zoomIn),
      signButton("−", "Zoom out", zoomOut),
      signButton("Fit", "Fit the whole picture", fit),
    ];
    const head = svg("path", { d: "M0 0L10 5L0 10z", fill: "context-stroke" });
    const size = { markerUnits: "userSpaceOnUse", markerWidth: 10, markerHeight: 10 };
    const arrow = svg("marker", { id: "arrow", refX: 9, refY: 5, orient: "auto", ...size }, head);
    const canvas = svg("svg", { class: "drawing" }, svg("defs", {}, arrow), this.scene);
    const attributes = { class: "picture", tabindex: 0, role: "group", "aria-label": name };
    this.element = html("div", attributes, canvas, html("div", { class: "zoom" }, tools, buttons));

    this.element.addEventListener("keydown", (event) => {
      press(event, { "+": zoomIn, "=": zoomIn, "-": zoomOut, 0: fit });
    });
    canvas.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    canvas.addEventListener("pointerdown", (event) => this.#drag(canvas, event));
    new ResizeObserver(() => this.frame(this.bounds, this.#subject)).observe(this.element);
  }

  /** @param {WheelEvent} event */
  #wheel(event) {
    event.preventDefault();
    if (event.ctrlKey || event.metaKey) {
      const { x, y } = this.element.getBoundingClientRect();
      this.#zoom(Math.exp(-clamp(event.deltaY, -30, 30) / 150), event.x - x, event.y - y);
    } else this.#moveTo(this.x - event.deltaX, this.y - event.deltaY);
  }

  /** @type {(canvas: SVGElement, down: PointerEvent) => void} */
  #drag(canvas, down) {
    const { x, y } = this;
    const dragging = new AbortController();
    /** @param {PointerEvent} event */
    const move = (event) => {
      // A click that wobbles is still a click. Capturing the pointer makes it a drag.
      if (Math.hypot(event.x - down.x, event.y - down.y) < 4) return;
      canvas.setPointerCapture(event.pointerId);
      this.#moveTo(x + event.x - down.x, y + event.y - down.y);
    };
    canvas.addEventListener("pointermove", move, { signal: dragging.signal });
    for (const end of ["pointerup", "pointercancel"]) {
      addEventListener(end, () => dragging.abort(), { signal: dragging.signal });
    }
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
    return clamp(Math.min(across, down) || 1, 0.001, MOST_FIT);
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
      this.scale = fitting >= this.least ? fitting : PANNED;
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
