// A stepped parse, and a stepped evaluation.

import { checkbox, html, prose } from "page/dom.js";
import { messageList } from "page/frame/source.js";
import {
  askGrammar,
  askRecovery,
  askTable,
  askTrace,
  askWhyRow,
  inputField,
} from "page/grammar/questions.js";
import { cellName, explain, whyCell } from "page/grammar/why.js";
import { change, state } from "page/state.js";
import { AttributeView } from "page/steppers/attributes.js";
import { Controls } from "page/steppers/controls.js";
import { ParserView } from "page/steppers/parser.js";
import { Replay } from "page/steppers/replay.js";
import { block } from "page/widgets/document.js";

/** @import { DefinitionRun, GrammarTrace, ParserTable } from "page/answers.js" */
/** @import { Context, View } from "page/frame/pane.js" */

/** @type {(table: ParserTable, synch: GrammarTrace["synch"]) => ParserTable} */
function withSynch(table, synch) {
  if (!synch) return table;
  /** @type {(column: number) => [number, string]} */
  const cell = (column) => [column, "synch"];
  const rows = table.rows.map((row, at) => ({
    ...row,
    cells: [...row.cells, ...synch[at].map(cell)],
  }));
  return { ...table, rows };
}

/** @type {(context: Context) => View} */
export function parseView({ pointer }) {
  const [parser, input] = [new ParserView(pointer), inputField()];
  /** @type {Replay} */
  let replay;
  /** @type {GrammarTrace["errors"]} */
  let errors = [];
  /** @type {GrammarTrace["skipped"]} */
  let skipped = [];
  const recover = checkbox("Recover", state.recover, (recover) => change({ recover }));
  recover.element.title = "Go on after a syntax error";
  const show = () => {
    const { step } = controls;
    parser.show(replay, step);
    const error = errors.find((it) => it.step === step);
    if (error) {
      const notes = error.notes.map((note) => html("p", { class: "aside" }, prose(note)));
      parser.story.append(html("p", {}, "The input is ", prose(error.message)), ...notes);
    }
    // The last step repeats them all, because an input with such a part is never accepted.
    const isLast = step === replay.before.length - 1;
    const here = skipped.filter(
      ([position]) => isLast || position === replay.before[step].position,
    );
    for (const [, message] of here) {
      const start = isLast ? "The input is rejected, because " : "The scanner skips some text: ";
      parser.story.append(html("p", { class: "wrong" }, start, prose(message), "."));
    }
    const [cell] = replay.cells(step);
    const heading = cell && html("h3", {}, cellName(replay.table, ...cell));
    explain(
      cell ? askWhyRow(cell[0]).then(({ cells }) => [heading, ...whyCell(cells[cell[1]])]) : [],
    );
  };
  const controls = new Controls({
    counter: "parseStep",
    countsFrom: 1,
    unit: "token",
    unitAt: (step) => replay.before[step].position,
    moved() {
      show();
      pointer.pin(replay.table.rules[replay.step(controls.step).rule].place);
    },
  });
  return {
    element: html("div", { class: "stepper" }, controls.element, parser.parts),
    tools: [input.element, recover.element],
    controls,
    needs() {
      input.show();
      recover.box.checked = state.recover;
      return [askTable(), state.recover ? askRecovery() : askTrace()];
    },
    /** @type {(table: ParserTable, answer: GrammarTrace) => void} */
    draw(table, answer) {
      replay = new Replay(withSynch(table, answer.synch), answer.trace, answer.guided);
      ({ errors, skipped } = answer);
      input.show(answer.input);
      controls.setLast(replay.before.length - 1);
      show();
    },
  };
}

/** @type {(context: Context) => View} */
export function evaluationView({ pointer }) {
  const [view, input] = [new AttributeView(pointer, "evalStep", false), inputField()];
  const stepper = html("div", { class: "stepper" }, view.parts);
  const failure = html("div", { class: "document" });
  return {
    element: html("div", { class: "pair" }, stepper, failure),
    tools: [input.element, view.arrowsBox],
    controls: view.controls,
    needs() {
      input.show();
      return [askGrammar({ view: "eval" }, true)];
    },
    /** @param {DefinitionRun} it */
    draw(it) {
      input.show(it.input);
      const account = [
        ...messageList(it.messages),
        ...it.summary.flatMap((part) => block(part) ?? []),
      ];
      [stepper.hidden, failure.hidden] = [!it.evaluation, !!it.evaluation];
      explain(it.evaluation ? account : []);
      if (it.evaluation) view.show(it.evaluation);
      else failure.replaceChildren(...account);
    },
  };
}
