// The attribute pass over a program, with a choice of the attributes to watch.

import { button, checkbox, fill, html } from "page/dom.js";
import { askProgram } from "page/program/questions.js";
import { change, state } from "page/state.js";
import { AttributeView, SIGNS } from "page/steppers/attributes.js";
import { indexes, kindOf, NO_EVALUATION, nameOf } from "page/steppers/instances.js";

/** @import { Evaluation } from "page/answers.js" */
/** @import { Context, View } from "page/frame/pane.js" */

/** @type {(context: Context) => View} */
export function attributesView({ pointer }) {
  const view = new AttributeView(pointer, "attrsStep", true);
  const choices = html("div", { class: "choices", popover: "auto", id: "attribute-choices" });
  const watched = html("span", { class: "aside" });
  const open = button("Attributes…", () => {}, { popovertarget: choices.id });
  const shown = () => state.shown.split(",").filter(Boolean);

  /** @param {Evaluation} evaluation */
  const offerChoices = (evaluation) => {
    const kinds = new Map(
      indexes(evaluation).map((it) => [nameOf(evaluation, it), kindOf(evaluation, it)]),
    );
    const groups = ["inherited", "synthesized", "intrinsic"].map((kind) => {
      const names = [...kinds.keys()].filter((name) => kinds.get(name) === kind).sort();
      const boxes = names.map((name) => {
        /** @param {boolean} isOn */
        const toggle = (isOn) => {
          const others = shown().filter((other) => other !== name);
          change({ shown: (isOn ? [...others, name] : others).join(), attrsStep: 0 });
        };
        return checkbox(name, shown().includes(name), toggle).element;
      });
      return html("fieldset", {}, html("legend", { class: kind }, `${SIGNS[kind]} ${kind}`), boxes);
    });
    fill(choices, groups);
  };

  let latest = NO_EVALUATION;
  choices.addEventListener("beforetoggle", (event) => {
    if (event.newState === "open") offerChoices(latest);
  });
  return {
    element: html("div", { class: "stepper" }, view.parts),
    tools: [open, choices, view.arrowsBox, watched],
    controls: view.controls,
    needs: () => [askProgram({ view: "attrs" }), state.shown],
    draw(evaluation) {
      latest = evaluation;
      const names = new Set(shown());
      watched.textContent = shown().join(", ");
      view.show(evaluation, (name) => names.has(name));
    },
  };
}
