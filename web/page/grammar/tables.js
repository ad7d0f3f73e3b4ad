// The sets, the table and the automaton. Choosing an entry of any says why it is there.

import { button, checkbox, code, fill, html, menu, offer } from "page/dom.js";
import { askGrammar, askTable, askWhyRow, askWhySets } from "page/grammar/questions.js";
import { cellName, chain, explain, whyCell } from "page/grammar/why.js";
import { placed } from "page/pointer.js";
import { counted } from "page/small.js";
import { change, remember, state } from "page/state.js";
import { DocumentView } from "page/widgets/document.js";
import { GraphView } from "page/widgets/graph.js";
import { columnCount, Grid } from "page/widgets/grid.js";

/** @import { Automaton, ParserTable, Sets } from "page/answers.js" */
/** @import { Context, View } from "page/frame/pane.js" */

/** About how many tokens a column of sets shows before it is asked for more. */
const MOST_CHIPS = 1500;

export const SET_NAMES = ["FIRST", "FOLLOW"];

/** @param {string} text */
const hint = (text) => explain([html("p", { class: "aside" }, text)]);

/** The numbers of the token, the cell or the state that is being explained. */
const chosen = () => (state.chosen ? state.chosen.split(",").map(Number) : []);

/** @type {(context: Context) => View} */
export function setsView({ pointer }) {
  const view = new DocumentView("FIRST and FOLLOW", pointer);
  /** @type {Sets["rows"]} */
  let rows = [];
  const showChoice = () => {
    for (const it of view.element.querySelectorAll("button.chip")) {
      it.ariaPressed = String(it.getAttribute("value") === state.chosen);
    }
    const [row, set, index] = chosen();
    const entry = rows[row]?.sets[set]?.[index];
    if (entry === undefined) return hint("Choose a token to see why it is in its set.");
    const heading = html("h3", {}, code(entry), ` in ${SET_NAMES[set]}(${rows[row].name})`);
    explain(
      askWhySets(row).then((it) => [heading, chain(new Map(it[set].present).get(entry) ?? [])]),
    );
  };
  /** @type {(entry: string, value: string) => HTMLElement} */
  const chip = (entry, value) => {
    const choose = () => {
      remember({ chosen: value });
      showChoice();
    };
    return button(entry, choose, { class: "chip", value });
  };
  return {
    element: view.element,
    needs: () => [askGrammar({ view: "sets" })],
    /** @param {Sets} sets */
    draw(sets) {
      rows = sets.rows;
      const most = Math.ceil(MOST_CHIPS / rows.length);
      const header = ["Symbol", ...SET_NAMES].map((name) => html("th", { scope: "col" }, name));
      const body = rows.map(({ name, sets, place }, row) => {
        const cells = sets.map((entries, set) => {
          const chips = (/** @type {string[]} */ some) =>
            some.map((it, index) => chip(it, `${row},${set},${index}`));
          const showAll = () => fill(cell, chips(entries));
          const more = entries.length > most && button(`${entries.length - most} more`, showAll);
          const cell = html("td", {}, chips(entries.slice(0, most)), more);
          return cell;
        });
        return html("tr", placed(place), html("th", { scope: "row" }, name), cells);
      });
      view.fill(html("table", { class: "sets" }, html("tr", {}, header), body));
      showChoice();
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
    remember({ chosen: `${row},${column}` });
    showChoice();
  });
  const showChoice = () => {
    const [row, column] = chosen();
    if (!table.rows[row] || !(column >= 0 && column < columnCount(table))) {
      return hint("Choose a cell to see why it holds what it does.");
    }
    const heading = html("h3", {}, cellName(table, row, column));
    explain(askWhyRow(row).then(({ cells }) => [heading, ...whyCell(cells[column])]));
  };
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
      const [row, column] = chosen();
      grid.choose(column === undefined ? null : [row, column]);
      showChoice();
    },
  };
}

/** @type {(context: Context) => View} */
export function automatonView({ pointer }) {
  /** @type {number[]} */
  let states = [];
  const graph = new GraphView("Automaton", pointer, {
    choose(node) {
      remember({ chosen: `${states[node]}` });
      showChoice();
    },
    open: (node) => change({ centre: states[node] }),
  });
  const showChoice = () => {
    const [number] = chosen();
    if (!states.includes(number)) {
      return hint(
        "Choose a state to see where it comes from, or double-click for just its neighbours. Inside a state, x⇢5 is an arrow on x to state 5.",
      );
    }
    const heading = html("h3", {}, `State ${number}`);
    const whole = (/** @type {string[]} */ items) =>
      html("pre", { class: "wide" }, items.join("\n"));
    explain(askWhyRow(number).then((it) => [heading, chain(it.origin), whole(it.items)]));
  };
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
      graph.choose(states.indexOf(chosen()[0]));
      showChoice();
    },
  };
}
