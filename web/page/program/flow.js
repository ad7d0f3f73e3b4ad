// The control-flow graph of one act, which steps through the passes.

import { code, fill, html, menu, offer, prose } from "page/dom.js";
import { askProgram } from "page/program/questions.js";
import { change, remember, state } from "page/state.js";
import { Controls, storyElement } from "page/steppers/controls.js";
import { DocumentView } from "page/widgets/document.js";
import { GraphView, hull } from "page/widgets/graph.js";

/** @import { ActGraph, Block, Place, ProgramCheck } from "page/answers.js" */
/** @import { Context, View } from "page/frame/pane.js" */

/** The values of `state.after` for the graph before the first pass, and for the final one. */
const [LOWERED, FINAL] = ["lowering", ""];

/** @type {(context: Context) => View} */
export function flowView({ pointer }) {
  const graph = new GraphView("Control-flow graph", pointer, { follows: true });
  const text = new DocumentView("Control-flow graph as text", pointer);
  const [pair, story] = [html("div", { class: "pair" }), storyElement()];
  const acts = menu("Act", (act) => {
    pointer.pin(null);
    change({ act });
  });
  const passes = menu("After which pass", (after) => change({ after }));
  /** @type {[string, Place | null][]} */
  let known = [];
  /** The value of `state.after` at each step. */
  let stops = [FINAL];
  /** @type {Set<string>} The places of what is drawn, which include those of inlined acts. */
  let drawn = new Set();
  /** @type {Place | null} The pinned place when the act was last chosen. */
  let heeded = null;

  /** The act that has been newly pointed at, unless the graph shows that place already. */
  const pointedAct = () => {
    const place = pointer.pinned;
    const isNew = place !== heeded && !drawn.has(String(place));
    heeded = place;
    if (!place || !isNew) return undefined;
    return known.find(([, own]) => own && own[0] <= place[0] && place[1] <= own[1])?.[0];
  };
  pointer.followers.add({
    element: pair,
    follow(moved) {
      const act = moved === "pin" && pointedAct();
      if (act && act !== acts.value) change({ act });
    },
  });

  /** @type {(after: string) => Promise<ActGraph>} */
  const askAfter = (after) => {
    // What the passes start from is the graph of -O0.
    const level = after === LOWERED ? "O0" : state.level;
    return askProgram({ view: "cfg", level, act: acts.value, after: level === "O0" ? "" : after });
  };
  const stepOf = (/** @type {string} */ after) =>
    stops.indexOf(stops.includes(after) ? after : FINAL);
  const controls = new Controls({
    counter: { get: () => stepOf(state.after), set: (step) => remember({ after: stops[step] }) },
    unit: "change",
    unitAt: (step) => askAfter(stops[step]).then(appearance),
    // The other pane may show a graph too.
    moved: () => change({}),
  });

  /** @param {ProgramCheck} check */
  const askPasses = async (check) => {
    known = check.acts;
    const names = known.map(([name]) => name);
    const pointed = pointedAct();
    if (pointed) remember({ act: pointed });
    offer(
      acts,
      names.map((name) => [name, name === "on-reset" ? name : `act ${name}`]),
      [state.act, "main"].find((it) => names.includes(it)) ?? names[0],
    );
    const all = (await askAfter(FINAL)).passes;
    stops = all.length ? [LOWERED, ...all.map(([name]) => name), FINAL] : [FINAL];
    return all;
  };
  return {
    element: html("div", { class: "stepper flow" }, controls.element, story, pair),
    tools: [acts, passes],
    controls,
    needs() {
      const all = askProgram({ view: "check" }).then(askPasses);
      /** @param {number} back */
      const graphAt = (back) =>
        all.then(() => askAfter(stops[stepOf(state.after) - back] ?? LOWERED));
      // Only a pass is compared with the graph before it.
      return [all, graphAt(0), state.after === FINAL ? null : graphAt(1), state.after];
    },
    /** @type {(all: ActGraph["passes"], answer: ActGraph, before: ActGraph | null) => void} */
    draw(all, answer, before) {
      const [{ blocks }, after] = [answer, stops[stepOf(state.after)]];
      offer(
        passes,
        stops.map((stop) => [stop, all.length ? stopName(stop) : "-O0 runs no pass"]),
        after,
      );
      passes.disabled = controls.element.hidden = all.length === 0;
      controls.setLast(stops.length - 1);

      const picture = blocks.find((block) => block.kind === "graph")?.graph;
      const notes = blocks.flatMap((block) => (block.kind === "paragraph" ? block.text : []));
      if (acts.value === "main" && picture?.nodes[0].title.startsWith("on-reset")) {
        notes.push("`main` is inlined in the reset vector.");
      }
      const purpose = all.find(([name]) => name === after)?.[1];
      if (purpose && before && appearance(before) === appearance(answer)) {
        notes.unshift("It leaves this graph as it was.");
      }
      const pass = purpose && html("p", {}, "The pass ", code(after), ": ", prose(purpose), ".");
      const asides = notes.map((note) => html("p", { class: "aside" }, prose(note)));
      fill(story, pass, asides);
      story.hidden = all.length === 0 && notes.length === 0;
      if (all.length && !purpose) story.prepend(html("p", {}, ENDS[after]));

      drawn = new Set(blocks.flatMap(placesOf).map(String));
      const shown = picture ? graph.element : text.element;
      if (!shown.isConnected) fill(pair, shown);
      if (picture) graph.show(picture);
      else text.show(blocks.filter((block) => block.kind !== "paragraph"));
    },
  };
}

/** @type {Record<string, string>} */
const ENDS = {
  [LOWERED]: "The graph as it is lowered from the tree, before any pass.",
  [FINAL]: "The graph after all passes, from which the code is generated.",
};

/** @param {string} stop */
const stopName = (stop) => (stop === LOWERED ? "before any pass" : `after ${stop || "all passes"}`);

/** @param {ActGraph} answer */
const appearance = ({ blocks }) => JSON.stringify(blocks.filter((it) => it.kind !== "paragraph"));

/** @type {(block: Block) => (Place | null)[]} */
function placesOf(block) {
  if (block.kind === "table") return block.places;
  if (block.kind !== "graph") return [];
  return block.graph.nodes.flatMap(({ places }) => [hull(places), ...places]);
}
