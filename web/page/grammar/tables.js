// The sets, the table and the automaton. Choosing an entry of any says why it is there.

import { button, checkbox, code, fill, html, menu, offer } from "page/dom.js";
import { askGrammar, askTable, askWhyRow, askWhySets } from "page/grammar/questions.js";
import { cellName, chain, explain, whyCell } from "page/grammar/why.js";
import { placed } from "page/pointer.js";
import { counted } from "page/small.js";
import { change, state } from "page/state.js";
import { DocumentView } from "page/widgets/document.js";
import { GraphView } from "page/widgets/graph.js";
import { Grid } from "page/widgets/grid.js";

/** @import { Automaton, ParserTable, Sets } from "page/answers.js" */
/** @import { Context, View } from "page/frame/pane.js" */

/** About how many tokens a column of sets shows before it is asked for more. */
const MOST_CHIPS = 1500;

export const SET_NAMES = ["FIRST", "FOLLOW"];

/** @param {string} text */
const hint = (text) => explain([html("p", { class: "aside" }, text)]);

/** @type {(context: Context) => View} */
export function setsView({ pointer }) {
  const view = new DocumentView("FIRST and FOLLOW", pointer);
  /** @type {(name: string, row: number, set: number, entry: string) => HTMLElement} */
  const chip = (name, row, set, entry) => {
    const why = async () => {
      const lines = new Map((await askWhySets(row))[set].present).get(entry) ?? [];
      return [html("h3", {}, code(entry), ` in ${SET_NAMES[set]}(${name})`), chain(lines)];
    };
    return button(entry, () => explain(why()), { class: "chip" });
  };
  return {
    element: view.element,
    needs: () => [askGrammar({ view: "sets" })],
    /** @param {Sets} sets */
    draw({ rows }) {
      const most = Math.ceil(MOST_CHIPS / rows.length);
      const header = ["", ...SET_NAMES].map((name) => html("th", { scope: "col" }, name));
      const body = rows.map(({ name, sets, place }, row) => {
        const cells = sets.map((entries, set) => {
          const chips = (/** @type {string[]} */ some) =>
            some.map((it) => chip(name, row, set, it));
          const showAll = () => fill(cell, chips(entries));
          const more = entries.length > most && button(`${entries.length - most} more`, showAll);
          const cell = html("td", {}, chips(entries.slice(0, most)), more);
          return cell;
        });
        return html("tr", placed(place), html("th", { scope: "row" }, name), cells);
      });
      view.fill(html("table", { class: "sets" }, html("tr", {}, header), body));
      hint("Choose a token to see why it is in its set.");
    },
  };
}

/** @type {(context: Context) => View} */
export function tableView({ pointer }) {
  /** @type {ParserTable} */
  let table;
  const grid = new Grid(([row, column]) => {
    const rule = new Map(table.rows[row].cells).get(column)?.match(/r(\d+)/)?.[1];
    pointer.pin(rule ? table.rules[Number(rule)].place : null);
    const heading = html("h3", {}, cellName(table, row, column));
    explain(askWhyRow(row).then(({ cells }) => [heading, ...whyCell(cells[column])]));
  });
  const size = html("span", { class: "aside" });
  return {
    element: grid.element,
    tools: [size],
    needs: () => [askTable()],
    draw(answer) {
      table = answer;
      const conflicts = table.rows.flatMap((row) => row.cells.filter((it) => it[1].includes("/")));
      const rows = counted(table.rows.length, table.predictive ? "nonterminal" : "state");
      const key = table.predictive
        ? ""
        : " s5 shifts to state 5, r2 reduces by rule 2, and GOTO is right of the bar.";
      size.textContent = `${rows}, ${counted(conflicts.length, "cell")} in conflict.${key}`;
      grid.show(table);
      hint("Choose a cell to see why it holds what it does.");
    },
  };
}

/** @type {(context: Context) => View} */
export function automatonView({ pointer }) {
  /** @type {number[]} */
  let states = [];
  const graph = new GraphView("Automaton", pointer, {
    choose(node) {
      const heading = html("h3", {}, `State ${states[node]}`);
      const whole = (/** @type {string[]} */ items) =>
        html("pre", { class: "wide" }, items.join("\n"));
      explain(askWhyRow(states[node]).then((it) => [heading, chain(it.origin), whole(it.items)]));
    },
    open: (node) => change({ centre: states[node] }),
  });
  const around = menu("Part of the automaton", (centre) => change({ centre: Number(centre) }));
  const closures = checkbox("Closures", state.closures, (closures) => change({ closures }));
  const arrows = checkbox("All arrows", state.arrows, (arrows) => change({ arrows }));
  return {
    element: graph.element,
    tools: [around, closures.element, arrows.element],
    needs() {
      const { method, closures } = state;
      const centre = state.centre < 0 ? null : state.centre;
      return [
        askGrammar({
          view: "automaton",
          method,
          centre,
          closures,
          arrows: state.arrows && centre === null,
        }),
      ];
    },
    /** @param {Automaton} it */
    draw(it) {
      states = it.states;
      /** @type {[string, string][]} */
      const choices = Array.from({ length: it.count }, (_, at) => [
        `${at}`,
        `Around state ${at} of ${it.count}`,
      ]);
      if (it.drawable) choices.unshift(["-1", `All ${counted(it.count, "state")}`]);
      offer(around, choices, String(it.centre ?? -1));
      arrows.element.hidden = it.centre !== null;
      graph.show(it.graph);
      hint(
        "Choose a state to see where it comes from, or double-click for just its neighbours. Inside a state, x⇢5 is an arrow on x to state 5.",
      );
    },
  };
}
