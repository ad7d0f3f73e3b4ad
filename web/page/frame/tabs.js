// A row of tabs, of which the arrow keys choose one.

import { button, fill, html, press } from "page/dom.js";

export class Tabs {
  /** @type {Map<string, HTMLButtonElement>} */
  #buttons = new Map();

  /**
   * @param {string} name
   * @param {(key: string) => void} choose
   */
  constructor(name, choose) {
    this.choose = choose;
    this.element = html("div", { class: "tabs", role: "tablist", "aria-label": name });
    this.element.addEventListener("keydown", (event) => {
      // After a click the arrows are wanted for stepping.
      if (this.element.classList.contains("clicked")) return;
      press(event, { ArrowLeft: () => this.#move(-1), ArrowRight: () => this.#move(1) });
    });
    this.element.addEventListener("pointerup", () => this.element.classList.add("clicked"));
    this.element.addEventListener("focusout", () => this.element.classList.remove("clicked"));
  }

  /** @param {number} way */
  #move(way) {
    const all = [...this.#buttons];
    const here = all.findIndex(([, tab]) => tab === document.activeElement);
    const [key, tab] = all[(here + way + all.length) % all.length];
    tab.focus();
    this.choose(key);
  }

  /**
   * @param {Record<string, { name: string }>} names
   * @param {string} chosen
   */
  show(names, chosen) {
    if (String(Object.keys(names)) !== String([...this.#buttons.keys()])) {
      this.#buttons.clear();
      for (const [key, { name }] of Object.entries(names)) {
        const choose = () => this.choose(key);
        this.#buttons.set(key, button(name, choose, { role: "tab" }));
      }
      fill(this.element, [...this.#buttons.values()]);
    }
    for (const [key, tab] of this.#buttons) {
      tab.ariaSelected = String(key === chosen);
      tab.tabIndex = key === chosen ? 0 : -1;
    }
  }
}
