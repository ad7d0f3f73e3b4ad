// The views about a grammar's language: its trees and sentences, and how it differs from another's.

import { button, fill, html, menu, refill } from "page/dom.js";
import { examples, find } from "page/files/documents.js";
import { choiceOf, fileOptions } from "page/frame/source.js";
import { askGrammar, inputField } from "page/grammar/questions.js";
import { counted } from "page/small.js";
import { change, state } from "page/state.js";
import { DocumentView } from "page/widgets/document.js";

/** @import { Sentences, Trees } from "page/answers.js" */
/** @import { Context, View } from "page/frame/pane.js" */

/** @type {(context: Context) => View} */
export function treesView({ pointer }) {
  const [view, input] = [new DocumentView("Trees", pointer), inputField()];
  return {
    element: view.element,
    tools: [input.element],
    needs() {
      input.show();
      return [askGrammar({ view: "trees", method: state.method }, true)];
    },
    /** @param {Trees} answer */
    draw(answer) {
      input.show(answer.input);
      view.show(answer.blocks);
    },
  };
}

/** @type {(context: Context) => View} */
export function sentencesView({ pointer }) {
  const view = new DocumentView("Sentences", pointer);
  const counts = menu(
    "How many",
    (count) => change({ count: Number(count) }),
    [10, 30, 100, 1000].map((it) => [`${it}`, counted(it, "sentence")]),
  );
  const shortest = button("Shortest", () => change({ seed: -1 }));
  const random = button("Random", () => change({ seed: state.seed + 1 }));
  return {
    element: view.element,
    tools: [counts, shortest, random, html("span", { class: "aside" }, "Choose one to parse it.")],
    needs() {
      const { count, seed } = state;
      counts.value = `${count}`;
      [shortest.ariaPressed, random.ariaPressed] = [`${seed < 0}`, `${seed >= 0}`];
      return [
        askGrammar({ view: "sentences", count: Math.abs(count), seed: seed < 0 ? null : seed }),
      ];
    },
    /** @param {Sentences} answer */
    draw({ sentences }) {
      /** @param {string} input */
      const parse = (input) =>
        change({ grammar: { ...state.grammar, input }, analysis: "parse", parseStep: 0 });
      const items = sentences.map((it) =>
        html(
          "li",
          {},
          button(it || "ε", () => parse(it)),
        ),
      );
      const end = sentences.length < state.count && html("p", {}, "No more were found.");
      view.fill(html("ol", { class: "sentences" }, items), end);
    },
  };
}

/** Until the user chooses, a grammar is compared with the example that it came from. */
function oldGrammar() {
  const all = examples("grammar");
  return state.old.name ? state.old : (all.find((it) => it.name === state.grammar.name) ?? all[0]);
}

/** @type {(context: Context) => View} */
export function differencesView({ pointer }) {
  const view = new DocumentView("Differences", pointer);
  const files = menu("Old grammar", (value) => {
    const [shelf, name] = choiceOf(value);
    const text = find("grammar", shelf, name)?.text;
    if (text !== undefined) change({ old: { name, text, input: null } });
  });
  const remark = html("span", { class: "aside" });
  return {
    element: view.element,
    tools: [html("label", { class: "check" }, "Old grammar: ", files), remark],
    needs() {
      const old = oldGrammar();
      refill(files, html("option", { value: "" }, old.name), fileOptions("grammar"));
      files.value = "";
      const isSame = old.text === state.grammar.text;
      fill(
        remark,
        isSame ? "Edit the grammar, or choose another." : "The new one is in the editor.",
      );
      return [askGrammar({ view: "diff", method: state.method, old })];
    },
    draw: (blocks) => view.show(blocks),
  };
}
