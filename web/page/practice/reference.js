// What a student works from: the numbered rules, and the item sets or FIRST and FOLLOW.

import { html } from "page/dom.js";
import { askGrammar, askRules } from "page/grammar/questions.js";
import { ruleList } from "page/grammar/why.js";
import { state } from "page/state.js";
import { block, DocumentView } from "page/widgets/document.js";

/** @import { Rule, Sets } from "page/answers.js" */
/** @import { Kind } from "page/frame/pane.js" */

/** @type {HTMLElement[]} */
let cards = [];
let current = -1;

/**
 * Marks the state that the student is at.
 * @param {number} number
 */
export function showState(number) {
  cards[current]?.classList.remove("current");
  current = number;
  cards[current]?.classList.add("current");
  cards[current]?.scrollIntoView({ block: "center" });
}

/** @type {Kind} */
export const RULES = {
  name: "The rules",
  make({ pointer }) {
    const view = new DocumentView("Rules", pointer, false);
    return {
      element: view.element,
      needs: () => [askRules()],
      draw: (it) => view.fill(ruleList(it)),
    };
  },
};

/** @type {Kind} */
export const GIVEN = {
  name: "What is given",
  make({ pointer }) {
    const [rules, states] = ["Rules and sets", "States"].map(
      (it) => new DocumentView(it, pointer, false),
    );
    return {
      element: html("div", { class: "pair given" }, rules.element, states.element),
      needs() {
        const { method } = state;
        const items = method === "ll1" ? null : askGrammar({ view: "states", method });
        return [askRules(), askGrammar({ view: "sets" }), items, method];
      },
      /** @type {(numbered: Rule[], sets: Sets, items: string[][] | null, method: string) => void} */
      draw(numbered, sets, items, method) {
        // LL(1) needs both sets, SLR(1) needs FOLLOW, and the other methods' items say it all.
        const from = method === "ll1" ? 0 : 1;
        const rows = sets.rows.map(({ name, sets }) => [
          name,
          ...sets.slice(from).map((it) => it.join(" ")),
        ]);
        const header = ["", ...["FIRST", "FOLLOW"].slice(from)];
        const given = block({ kind: "table", header, rows, places: [] });
        cards = (items ?? []).map((lines, number) => {
          const style = `--rows:${lines.length + 1}`;
          return html(
            "pre",
            { class: "items", style },
            html("b", {}, `state ${number}\n`),
            lines.join("\n"),
          );
        });
        rules.fill(ruleList(numbered), method === "slr" && given);
        states.fill(items ? cards : given);
        showState(current);
      },
    };
  },
};
