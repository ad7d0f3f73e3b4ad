// The debugger's breakpoints. The state holds the condition of each under the number of its line.

import { around, button, html, refill, VERBATIM } from "page/dom.js";
import { shared } from "page/frame/lines.js";
import { change, state } from "page/state.js";
import { without } from "page/steppers/variables.js";

/** @import { Pointer } from "page/pointer.js" */

/** @type {(text: string, offset: number) => number} */
const lineAt = (text, offset) => text.slice(0, offset).split("\n").length;

export class BreakpointList {
  #rows = html("div");

  /** @param {Pointer} pointer */
  constructor(pointer) {
    const atCursor = () => BreakpointList.toggle(lineAt(pointer.text, pointer.cursor()?.[0] ?? 0));
    const advice = html(
      "p",
      { class: "aside" },
      "Click a line's number, or ",
      button("Break at the cursor", atCursor),
    );
    this.element = html("div", {}, html("h2", {}, "Breakpoints"), this.#rows, advice);
    this.#rows.addEventListener("input", ({ target }) => {
      if (!(target instanceof HTMLInputElement)) return;
      change({ breakpoints: { ...state.breakpoints, [target.dataset.line ?? ""]: target.value } });
    });
    this.#rows.addEventListener("click", (event) => {
      const line = around(event, "button")?.dataset.line;
      if (line) BreakpointList.toggle(Number(line));
    });
  }

  /** @returns {[line: number, condition: string][]} */
  static all() {
    const lines = Object.entries(state.breakpoints).filter(([line]) => /^[1-9]\d{0,8}$/.test(line));
    return lines.map(([line, condition]) => [Number(line), condition]);
  }

  /** @param {number} line */
  static toggle(line) {
    const { breakpoints } = state;
    change({
      breakpoints:
        line in breakpoints ? without(breakpoints, String(line)) : { ...breakpoints, [line]: "" },
    });
  }

  /**
   * Returns the breakpoints after an edit, so that each stays with its line.
   * @type {(before: string, after: string) => Record<string, string>}
   */
  static afterEdit(before, after) {
    const growth = lineAt(after, after.length) - lineAt(before, before.length);
    if (growth === 0 || BreakpointList.all().length === 0) return state.breakpoints;
    const [start, tail] = shared(before, after);
    const [first, last] = [lineAt(before, start), lineAt(before, before.length - tail)];
    // Lines that are added or removed before a line's first letter move that line too.
    const fixed = /(^|\n)\s*$/.test(before.slice(0, start)) ? first - 1 : first;
    const kept = BreakpointList.all().filter(([line]) => line <= fixed || line >= last);
    return Object.fromEntries(kept.map(([line, it]) => [line <= fixed ? line : line + growth, it]));
  }

  show() {
    const all = BreakpointList.all();
    const rows = all.map(([line]) =>
      html(
        "div",
        { class: "breakpoint" },
        `Line ${line}, if`,
        html("input", {
          type: "text",
          "data-line": line,
          "aria-label": `Condition at line ${line}`,
          placeholder: "always",
          ...VERBATIM,
        }),
        html(
          "button",
          {
            type: "button",
            "data-line": line,
            "aria-label": `Remove the breakpoint at line ${line}`,
          },
          "×",
        ),
      ),
    );
    refill(this.#rows, rows);
    for (const [index, field] of [...this.#rows.querySelectorAll("input")].entries()) {
      if (field !== document.activeElement) field.value = all[index][1];
    }
  }
}
