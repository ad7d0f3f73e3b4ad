// The attribute pass over a program, with a choice of the attributes to watch.

import { isHandout } from "page/ask.js";
import { button, checkbox, fill, html } from "page/dom.js";
import { askProgram } from "page/program/questions.js";
import { change, state } from "page/state.js";
import { AttributeView, SIGNS } from "page/steppers/attributes.js";

/** @import { ProgramAttributes } from "page/answers.js" */
/** @import { Context, View } from "page/frame/pane.js" */

/** @type {(context: Context) => View} */
export function attributesView({ pointer }) {
  const view = new AttributeView(pointer, "attrsStep", true);
  const choices = html("div", { class: "choices", popover: "auto", id: "attribute-choices" });
  const watched = html("span", { class: "aside" });
  const open = button("Attributes…", () => {}, { popovertarget: choices.id });
  const shown = () => state.shown.split(",").filter(Boolean);

  /** @type {[name: string, kind: string, meaning: string][]} */
  let all = [];
  let hasTicked = false;
  const offerChoices = () => {
    const groups = ["inherited", "synthesized", "intrinsic"].map((kind) => {
      const boxes = all
        .filter((it) => it[1] === kind)
        .map(([name, , meaning]) => {
          /** @param {boolean} isOn */
          const toggle = (isOn) => {
            const others = shown().filter((other) => other !== name);
            hasTicked = true;
            change({ shown: (isOn ? [...others, name] : others).join() });
          };
          return Object.assign(checkbox(name, shown().includes(name), toggle).element, {
            title: meaning,
          });
        });
      return html("fieldset", {}, html("legend", { class: kind }, `${SIGNS[kind]} ${kind}`), boxes);
    });
    fill(choices, groups);
  };

  choices.addEventListener("beforetoggle", (event) => {
    if (event.newState === "open") offerChoices();
  });
  return {
    element: html("div", { class: "stepper" }, view.parts),
    tools: [open, choices, view.arrowsBox, watched],
    controls: view.controls,
    needs: () => [
      askProgram({ view: "attrs", only: isHandout ? null : state.shown }),
      state.shown,
      state.allArrows,
    ],
    /** @param {ProgramAttributes} answer */
    draw({ evaluation, attributes }) {
      all = attributes;
      const names = new Set(shown());
      watched.textContent = shown().join(", ");
      view.show(evaluation, (name) => names.has(name), hasTicked);
      hasTicked = false;
    },
  };
}
