// Shows the Screen's picture, and tells the Mouse where it is pointed at or touched.

import { html } from "page/dom.js";
import { MOUSE_BUTTONS } from "page/player/protocol.js";
import { clamp } from "page/small.js";

/** @import { Controls } from "page/player/controls.js" */
/** @import { Picture } from "page/player/protocol.js" */

/** The browser's bit for each of the Mouse's buttons: left, middle and right. */
const BROWSER_BITS = [1, 4, 2];

export class Screen {
  canvas = html("canvas", { tabindex: 0, role: "application" });
  element = html("div", { class: "player-screen", hidden: true }, this.canvas);
  /** @type {ImageData | undefined} */
  #image;

  /** @param {Controls} controls */
  constructor(controls) {
    const { canvas } = this;
    new ResizeObserver(() => this.#fit()).observe(this.element);
    /** @param {PointerEvent} event */
    const follow = (event) => {
      if (!event.isPrimary) return;
      if (event.type === "pointerdown") {
        canvas.setPointerCapture(event.pointerId);
        canvas.focus({ preventScroll: true });
      }
      const { left, top, width, height } = canvas.getBoundingClientRect();
      /** @type {(fraction: number, side: number) => number} */
      const pixel = (fraction, side) => clamp(Math.floor(fraction * side), 0, side - 1);
      const moves = event.getCoalescedEvents?.() ?? [];
      for (const { clientX, clientY } of moves.length ? moves : [event]) {
        const [across, down] = [(clientX - left) / width, (clientY - top) / height];
        controls.point(pixel(across, canvas.width), pixel(down, canvas.height));
      }
      hold(event.buttons);
    };
    let held = 0;
    /** @param {number} buttons */
    const hold = (buttons) => {
      for (const [index, bit] of BROWSER_BITS.entries()) {
        if (buttons & ~held & bit) controls.press(`mouse ${bit}`, 1 << index, MOUSE_BUTTONS);
        if (held & ~buttons & bit) controls.release(`mouse ${bit}`, MOUSE_BUTTONS);
      }
      held = buttons;
    };
    canvas.addEventListener("pointerdown", follow);
    canvas.addEventListener("pointermove", follow);
    canvas.addEventListener("pointerup", follow);
    canvas.addEventListener("pointercancel", () => hold(0));
    /** @param {Event} event */
    const keepFromBrowser = (event) => {
      if (canvas.classList.contains("uses-mouse")) event.preventDefault();
    };
    canvas.addEventListener("contextmenu", keepFromBrowser);
    canvas.addEventListener("mousedown", keepFromBrowser);
    canvas.addEventListener("wheel", keepFromBrowser, { passive: false });
    canvas.addEventListener("wheel", (it) => controls.scroll(it.deltaX, it.deltaY), {
      passive: true,
    });
  }

  /** @param {boolean} usesMouse Such a program draws its own pointer. */
  setUsesMouse(usesMouse) {
    this.canvas.classList.toggle("uses-mouse", usesMouse);
  }

  /** @param {Picture} picture */
  show({ width, height, palette, colours }) {
    if (this.#image?.width !== width || this.#image.height !== height) {
      this.#image = new ImageData(width, height);
      Object.assign(this.canvas, { width, height });
      this.#fit();
    }
    const opaque = [0, 3, 6, 9].flatMap((start) => [...palette.subarray(start, start + 3), 255]);
    const shades = new Uint32Array(Uint8Array.from(opaque).buffer);
    const pixels = new Uint32Array(this.#image.data.buffer);
    const rowBytes = Math.ceil(width / 4);
    for (let y = 0; y < height; y++) {
      for (let x = 0; x < width; x++) {
        pixels[y * width + x] = shades[(colours[y * rowBytes + (x >> 2)] >> ((x & 3) * 2)) & 3];
      }
    }
    this.canvas.getContext("2d")?.putImageData(this.#image, 0, 0);
    if (this.element.hidden) {
      this.element.hidden = false;
      this.#fit();
    }
  }

  /** The scale is a whole number of the display's own pixels, so that all pixels have one size. */
  #fit() {
    const { canvas, element } = this;
    const room = Math.min(element.clientWidth / canvas.width, element.clientHeight / canvas.height);
    const whole = Math.floor(room * devicePixelRatio) / devicePixelRatio;
    canvas.style.width = `${canvas.width * (whole || room)}px`;
    canvas.style.height = `${canvas.height * (whole || room)}px`;
    canvas.style.imageRendering = whole ? "pixelated" : "auto";
  }
}
