// The control-flow graph of one act, after any pass.

import { fill, html, menu, offer } from "page/dom.js";
import { prose } from "page/frame/pane.js";
import { askProgram } from "page/program/questions.js";
import { change, state } from "page/state.js";
import { DocumentView } from "page/widgets/document.js";
import { GraphView } from "page/widgets/graph.js";

/** @import { ActGraph, Place, ProgramCheck } from "page/answers.js" */
/** @import { Context, View } from "page/frame/pane.js" */

/** @type {(context: Context) => View} */
export function flowView({ pointer }) {
  const graph = new GraphView("Control-flow graph", pointer, { follows: true });
  const text = new DocumentView("Control-flow graph as text", pointer);
  const [element, about] = [html("div", { class: "pair" }), html("span", { class: "aside" })];
  const acts = menu("Act", (act) => {
    pointer.pin(null);
    change({ act });
  });
  const passes = menu("After which pass", (after) => change({ after }));
  /** @type {[string, Place | null][]} */
  let known = [];
  /** @type {(place: Place | null) => string | undefined} */
  const actAt = (place) =>
    known.find(([, own]) => place && own && own[0] <= place[0] && place[1] <= own[1])?.[0];

  // A click in another act brings up that act's graph.
  pointer.followers.add({
    element,
    follow(moved) {
      const act = moved === "pin" && actAt(pointer.pinned);
      if (act && act !== acts.value) change({ act });
    },
  });

  /** @param {ProgramCheck} check */
  const askGraph = (check) => {
    known = check.acts;
    const names = known.map(([name]) => name);
    const act = [actAt(pointer.pinned), state.act, "main"].find((it) => it && names.includes(it));
    offer(
      acts,
      names.map((name) => [name, `act ${name}`]),
      act ?? names[0],
    );
    const after = state.level === "O0" ? "" : state.after;
    return askProgram({ view: "cfg", level: state.level, act: acts.value, after });
  };
  return {
    element,
    tools: [acts, passes, about],
    needs: () => [askProgram({ view: "check" }).then(askGraph)],
    /** @param {ActGraph} answer */
    draw({ blocks, passes: all, after }) {
      /** @type {[string, string][]} */
      const choices = all.map(([name]) => [name, `after ${name}`]);
      offer(
        passes,
        [...choices, ["", all.length ? "after all passes" : "-O0 runs no pass"]],
        after,
      );
      passes.disabled = all.length === 0;
      const notes = blocks.flatMap((block) => (block.kind === "paragraph" ? block.text : []));
      const isReset = blocks.some(
        (it) => it.kind === "graph" && it.graph.nodes[0].title.startsWith("on-reset"),
      );
      if (isReset) notes.push("`main` is inlined in the reset vector.");
      about.title = [...notes, all.find(([name]) => name === after)?.[1] ?? ""].join(" ");
      fill(about, prose(about.title));
      const drawn = blocks.find((block) => block.kind === "graph");
      const shown = drawn ? graph.element : text.element;
      if (!shown.isConnected) fill(element, shown);
      if (drawn) graph.show(drawn.graph);
      else text.show(blocks.filter((block) => block.kind !== "paragraph"));
    },
  };
}
