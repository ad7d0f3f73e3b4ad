// Answers "why this value?" with the chain of attribute instances behind one.

import { code, fill, html } from "page/dom.js";
import { Links, placed } from "page/pointer.js";
import { goToRule } from "page/program/rules.js";
import { clipped } from "page/small.js";
import { SIGNS } from "page/steppers/attributes.js";

/** @import { Cause, Causes } from "page/answers.js" */
/** @import { Pointer } from "page/pointer.js" */

/** @param {Cause} cause */
function row({ depth, node, place, attribute, kind, value, equation, production, rule, outside }) {
  const link =
    rule && html("button", { type: "button", class: "rule", title: production }, equation);
  if (link) link.addEventListener("click", () => goToRule(rule));
  return html(
    "li",
    { style: `--depth:${Math.min(depth, 10)}` },
    html("span", placed(place), clipped(node, 24)),
    " ",
    html("b", { class: kind }, `${SIGNS[kind]}${attribute} = ${clipped(value, 40)}`),
    " ",
    link || html("span", { class: "aside" }, kind === "intrinsic" ? "from the lexer" : "given"),
    outside.length > 0 && [" It reads ", code(outside.join(", ")), " in another file."],
  );
}

export class CauseList {
  element = html("div", { class: "causes", role: "group", "aria-label": "Why", tabindex: 0 });

  /** @param {Pointer} pointer */
  constructor(pointer) {
    new Links(this.element, pointer, { ignoresPin: true });
    this.element.hidden = true;
  }

  /** @param {Causes | null} causes */
  show(causes) {
    this.element.hidden = !causes?.chain.length;
    if (!causes?.chain.length) return;
    const subject = causes.chain[0].attribute.endsWith("type") ? "type" : "value";
    fill(
      this.element,
      html("h2", {}, `Why this ${subject}?`),
      html("ol", {}, causes.chain.map(row)),
      causes.is_cut &&
        html("p", { class: "aside" }, "Click one of these in the tree to go further."),
    );
  }
}
