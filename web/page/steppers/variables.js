// The debugger's calls, variables and watched expressions.

import { around, html, prose, refill, VERBATIM } from "page/dom.js";
import { Links, placed } from "page/pointer.js";
import { counted } from "page/small.js";
import { change, state } from "page/state.js";

/** @import { Inspection, VariableRow } from "page/answers.js" */
/** @import { Pointer } from "page/pointer.js" */

/** In `state.watches`, this marks an expression at whose writes the run stops. */
const STOPS = "stops";

/** @type {(all: Record<string, string>, key: string) => Record<string, string>} */
export const without = (all, key) =>
  Object.fromEntries(Object.entries(all).filter((it) => it[0] !== key));

export class VariablesPanel {
  #lists = html("div");
  #field = html("input", {
    type: "text",
    "aria-label": "Watch an expression",
    placeholder: "An expression, then Enter",
    ...VERBATIM,
  });
  element = html("div", {}, this.#lists, this.#field);

  /**
   * @param {Pointer} pointer
   * @param {{ findWriter: (expression: string) => void, chooseFrame: (index: number) => void }} view
   */
  constructor(pointer, { findWriter, chooseFrame }) {
    new Links(this.#lists, pointer, { ignoresPin: true });
    /** @type {Record<string, (key: string) => void>} */
    const actions = {
      frame: (index) => chooseFrame(Number(index)),
      open: (key) => {
        const { opened } = state;
        change({
          opened: Object.hasOwn(opened, key) ? without(opened, key) : { ...opened, [key]: "" },
        });
      },
      writer: findWriter,
      stop: (key) =>
        change({ watches: { ...state.watches, [key]: state.watches[key] === STOPS ? "" : STOPS } }),
      remove: (key) => change({ watches: without(state.watches, key) }),
    };
    this.#lists.addEventListener("click", (event) => {
      const { action, key = "" } = around(event, "[data-action]")?.dataset ?? {};
      if (action) actions[action](key);
    });
    this.#field.addEventListener("keydown", (event) => {
      const text = this.#field.value.trim();
      if (event.key !== "Enter" || event.isComposing || !text) return;
      this.#field.value = "";
      change({ watches: { ...state.watches, [text]: "" } });
    });
  }

  /** @param {Inspection} inspection */
  show({ calls, more_calls, locals, globals, watches }) {
    const rows = calls.map(([name, position, place], index) => {
      const attributes = { ...placed(place), "aria-pressed": String(index === state.frame) };
      return action(
        "frame",
        String(index),
        attributes,
        html("code", {}, name),
        html("span", { class: "aside" }, position),
      );
    });
    const more =
      more_calls > 0 && html("p", { class: "aside" }, `and ${counted(more_calls, "more call")}`);
    refill(
      this.#lists,
      html("h2", {}, "Calls"),
      html(
        "div",
        { class: "calls" },
        rows.length ? rows : html("p", { class: "aside" }, "Nothing is running."),
        more,
      ),
      html("h2", { hidden: !locals.length }, "Locals"),
      html(
        "div",
        {},
        locals.map((it) => row(it, false)),
      ),
      html("h2", { hidden: !globals.length }, "Globals"),
      html(
        "div",
        {},
        globals.map((it) => row(it, false)),
      ),
      html("h2", {}, "Watch"),
      html(
        "div",
        {},
        watches.map((it) => row(it, it.depth === 0)),
      ),
    );
  }
}

/** @type {(name: string, key: string, attributes: import("page/dom.js").Attributes, ...children: (string | Node)[]) => HTMLElement} */
const action = (name, key, attributes, ...children) =>
  html("button", { type: "button", "data-action": name, "data-key": key, ...attributes }, children);

/** @type {(variable: VariableRow, isWatch: boolean) => HTMLElement} */
function row({ depth, name, expression, value, ty, has_parts, is_in_memory }, isWatch) {
  /** @type {(kind: string, sign: string, title: string, more?: Record<string, string>) => HTMLElement} */
  const sign = (kind, sign, title, more) =>
    action(kind, expression, { title, "aria-label": title, ...more }, sign);
  const isOpen = Object.hasOwn(state.opened, expression);
  const opener = has_parts
    ? sign("open", isOpen ? "▾" : "▸", `The parts of ${expression}`, {
        "aria-expanded": String(isOpen),
      })
    : html("span");
  const stops = { "aria-pressed": String(state.watches[expression] === STOPS) };
  return html(
    "div",
    { class: "variable", style: `margin-left:${depth}rem` },
    opener,
    ty
      ? html(
          "code",
          {},
          html("b", {}, name),
          html("span", { class: "aside" }, `: ${ty}`),
          ` = ${value}`,
        )
      : html("span", {}, html("code", {}, html("b", {}, name)), " ", prose(value)),
    is_in_memory && sign("writer", "Last write", `Last write to ${expression}`),
    is_in_memory && sign("stop", "Stop", `Stop at each write to ${expression}`, stops),
    isWatch && sign("remove", "×", `Remove ${expression}`),
  );
}
