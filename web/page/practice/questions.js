// The questions that an assignment can have, and the button that makes a new exercise.

import { ask, Declined, start } from "page/ask.js";
import { button, fill, html, menu, prose } from "page/dom.js";
import { create, shelves } from "page/files/documents.js";
import { deleteFile } from "page/files/mine.js";
import { notify } from "page/frame/notice.js";
import { chain } from "page/grammar/why.js";
import { among } from "page/small.js";
import { change, remember, state } from "page/state.js";
import { Form } from "page/widgets/form.js";

/** @import { File, Paper, PracticeRequest, QuestionMarks } from "page/answers.js" */
/** @import { View } from "page/frame/pane.js" */

/** @param {string} name */
const hidesSubject = (name) => start.asks.some((it) => it[0] === name && it[2]);

/** @type {(wants: PracticeRequest, name?: string, seed?: number) => Promise<any>} */
function askPractice(wants, name = state.ask, seed = state.draw) {
  const isGenerated = wants.for === "subject" || hidesSubject(name);
  const file = { name: state.grammar.name, text: state.grammar.text, input: null };
  const topic = { ask: name, method: state.method, seed: Math.abs(Math.trunc(seed)), wants };
  return ask(isGenerated ? {} : { file }, { about: "practice", ...topic });
}

/** @type {File | undefined} The file that the button made last. */
let made;

/** @param {() => string} kind Gives the name of the question that the exercise is for. */
export function newExerciseButton(kind) {
  const element = button("New exercise", async () => {
    const draw = Math.floor(Math.random() * 1e9);
    if (hidesSubject(kind())) return change({ draw });
    element.ariaBusy = "true";
    try {
      /** @type {File} */
      const { name, text } = await askPractice({ for: "subject" }, kind(), draw);
      // An exercise that was only looked at is not worth a file.
      const isUntouched = shelves.grammar === "mine" && state.grammar === made;
      if (isUntouched && Object.keys(state.written).length === 0) deleteFile(state.grammar.name);
      create(name, { text }, { draw });
      made = state.grammar;
    } catch (error) {
      if (!(error instanceof Declined)) throw error;
      notify(error.message);
    } finally {
      element.ariaBusy = null;
    }
  });
  return element;
}

/**
 * The answers are kept with the open file, each under its question's fingerprint.
 * @param {Paper} paper
 */
function writtenFor({ fingerprint }) {
  const rows = (state.written[fingerprint] ?? "").split("\u001e");
  return rows.map((row) => row.split("\u001f"));
}

/** @param {QuestionMarks} marks */
function verdictOn({ parts, lost, slips, notes }) {
  const summary = lost
    ? `${Math.floor((100 * (parts - lost)) / parts)}% of the points.`
    : "All right.";
  const faults = slips.map(({ text, reasons }) =>
    html("div", { class: "fault" }, html("p", {}, prose(text)), chain(reasons)),
  );
  return [
    html("h3", { class: !lost && "right" }, summary),
    ...faults,
    ...notes.map((it) => html("p", {}, prose(it))),
  ];
}

/** @returns {View} */
export function questionsView() {
  const names = start.asks.map(([name]) => name);
  const kinds = menu(
    "Question",
    (name) => change({ ask: name }),
    start.asks.map(([name, title]) => [name, title]),
  );
  const paper = html("div", { class: "document" });
  const verdict = html("div", {
    class: "document verdict",
    role: "status",
    "aria-label": "Marks",
    tabindex: 0,
  });
  /** @type {{ form: Form, paper: Paper, written: object } | undefined} */
  let shown;
  /** Counts the changes, so that marks that come late are dropped. */
  let turn = 0;

  function clearMarks() {
    turn++;
    verdict.ariaBusy = null;
    shown?.form.highlight([]);
  }

  function keep() {
    if (!shown) return;
    const text = shown.form.rows.map((row) => row.join("\u001f")).join("\u001e");
    remember({ written: { ...state.written, [shown.paper.fingerprint]: text } });
    shown.written = state.written;
    clearMarks();
    verdict.querySelector("h3.right")?.remove();
  }

  /** @type {(wants: PracticeRequest, draw: (answer: any, own: NonNullable<typeof shown>) => Node[]) => Promise<void>} */
  async function reply(wants, draw) {
    clearMarks();
    const [own, mine] = [shown, turn];
    if (!own) return;
    verdict.ariaBusy = "true";
    try {
      const answer = await askPractice(wants);
      if (mine === turn) fill(verdict, draw(answer, own));
    } catch (error) {
      if (!(error instanceof Declined)) throw error;
      if (mine === turn) fill(verdict, prose(error.message));
    } finally {
      if (mine === turn) verdict.ariaBusy = null;
    }
  }

  const check = () =>
    reply(
      { for: "marks", rows: shown?.form.rows ?? [] },
      (/** @type {QuestionMarks} */ marks, { form }) => {
        form.highlight(marks.slips.flatMap((it) => it.cells));
        return verdictOn(marks);
      },
    );

  const reveal = () =>
    reply({ for: "key" }, (/** @type {string[][]} */ key, { paper }) => {
      if (!key.length) return [html("p", {}, "Many answers are right, and none is known here.")];
      const rows = paper.rows.slice(0, key.length);
      const { element } = new Form({ ...paper, rows, task: "", given: [] }, key, () => {});
      for (const control of element.querySelectorAll("input, textarea"))
        control.setAttribute("readonly", "");
      for (const control of element.querySelectorAll("select")) control.disabled = true;
      element.querySelector("button")?.remove();
      return [html("h3", {}, "One right answer"), element];
    });

  return {
    element: html("div", { class: "exercise" }, paper, verdict),
    tools: [
      kinds,
      button("Check", check, { class: "main" }),
      button("Show an answer", reveal),
      newExerciseButton(() => state.ask),
    ],
    needs() {
      kinds.value = state.ask = among(names, state.ask);
      return [askPractice({ for: "paper" }), state.written];
    },
    /** @param {Paper} answer */
    draw(answer) {
      if (shown?.paper === answer && shown.written === state.written) return;
      clearMarks();
      shown = {
        form: new Form(answer, writtenFor(answer), keep),
        paper: answer,
        written: state.written,
      };
      fill(paper, shown.form.element);
      fill(verdict);
    },
  };
}
