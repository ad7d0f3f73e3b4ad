// The attribute pass over a program, with a choice of the attributes to watch.

import { Declined, isHandout } from "page/ask.js";
import { button, checkbox, fill, html } from "page/dom.js";
import { CauseList } from "page/program/causes.js";
import { askProgram } from "page/program/questions.js";
import { goToRule } from "page/program/rules.js";
import { change, remember, state } from "page/state.js";
import { AttributeView, SIGNS } from "page/steppers/attributes.js";

/** @import { ProgramAttributes, Causes } from "page/answers.js" */
/** @import { Context, View } from "page/frame/pane.js" */

/** @type {(context: Context) => View} */
export function attributesView({ pointer }) {
  const view = new AttributeView(pointer, "attrsStep", true, (wasClicked) => {
    if (wasClicked && !isHandout) remember({ why: true });
    explain(wasClicked);
  });
  const causes = new CauseList(pointer);
  const why = checkbox("Why?", state.why, (why) => {
    remember({ why });
    explain(why);
  });
  why.element.title = "Show the chain of attributes behind this one, and go to its equation";
  why.element.hidden = isHandout;

  let asked = 0;
  /** @param {boolean} opensRules */
  async function explain(opensRules) {
    const [current, turn] = [view.current, ++asked];
    why.box.checked = state.why;
    if (!current || !state.why || isHandout) return causes.show(null);
    causes.element.ariaBusy = "true";
    try {
      /** @type {Causes} */
      const answer = await askProgram({
        view: "causes",
        node: current.node,
        attribute: current.name,
      });
      if (turn !== asked) return;
      causes.show(answer);
      const rule = answer.chain[0]?.rule;
      if (rule && opensRules) goToRule(rule);
    } catch (error) {
      // The pane's banner gives the reason.
      if (!(error instanceof Declined)) throw error;
    } finally {
      causes.element.ariaBusy = null;
    }
  }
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
    element: html("div", { class: "stepper" }, view.parts, causes.element),
    tools: [open, choices, view.arrowsBox, why.element, watched],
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
      explain(false);
    },
  };
}
