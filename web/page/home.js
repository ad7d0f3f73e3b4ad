// The first screen: what this is, and the ways in. It asks no question, so it needs no core.

import { isSite } from "page/ask.js";
import { button, fill, html } from "page/dom.js";
import { kindOf, open } from "page/files/documents.js";
import { myFile, myNames } from "page/files/mine.js";
import { change } from "page/state.js";

/** @import { Workspace } from "page/frame/workspace.js" */

/** A longer list belongs under Files. */
const MOST_RECENT = 8;

function pasteGrammar() {
  open("grammar", "example", "new.txt", {
    tab: "grammar",
    analysis: "class",
    pane: "source",
  });
  // The first thing that is pasted or typed then replaces the example.
  const area = document.querySelector("textarea");
  area?.focus();
  area?.select();
}

/** @type {[title: string, text: string, act: () => void, picture: string][]} */
const WAYS = [
  [
    "Paste a grammar",
    "FIRST and FOLLOW, LL and LR tables, and every conflict with its cause. From a textbook, Yacc or LALRPOP.",
    pasteGrammar,
    "E → E <keyword +> T | T\nT → T <keyword *> F | F\nF → <keyword (> E <keyword )> | <keyword id>",
  ],
  [
    "See a program compiled",
    "Tokens, parser, attributes, optimiser and machine code. Step through each, forwards and back.",
    () => open("program", "example", "squares.ubl", { stage: "ast", pane: "main" }),
    "total = n * <number 2>;\n<comment ↓>\n<keyword LDZ2> <number #10> <keyword SFT2>",
  ],
  [
    "Take a lesson",
    "From tokens to translation schemes, in short lessons. Every example runs, and you can change it.",
    () => change({ tab: "lessons" }),
    "T * • id   <shift shift>\nT * id •   <reduce reduce>\nT * F •    <reduce reduce>",
  ],
];

/**
 * Colours the parts of a picture that are written as `<class text>`.
 * @param {string} picture
 */
function coloured(picture) {
  const parts = picture.split(/<(\w+ [^>]+)>/);
  return parts.map((part, index) => {
    const [kind, text] = part.split(" ");
    return index % 2 ? html("span", { class: kind }, text) : part;
  });
}

/** @returns {Workspace} */
export function homeWorkspace() {
  const cards = WAYS.map(([title, text, act, picture]) =>
    html(
      "li",
      {},
      html("pre", { "aria-hidden": "true" }, coloured(picture)),
      html("h3", {}, button(title, act)),
      html("p", {}, text),
    ),
  );
  const play = () => open("program", "example", "game.ubl", { stage: "play", pane: "main" });
  const own = html("p", { class: "own" });
  const where = isSite ? "in this browser, even with no network" : "on this computer";
  const parts = [
    html("h2", {}, "A real compiler that shows its work"),
    html(
      "p",
      { class: "lead" },
      "Analyse any grammar, step through LR parsers and attribute grammars, and compile programs for the Uxn machine.",
    ),
    html("ul", { class: "ways" }, cards),
    html(
      "p",
      { class: "play" },
      button("Play the game", play, { class: "main" }),
      " It is compiled as you open it, and you can change its source.",
    ),
    own,
    html("p", { class: "aside" }, `Everything runs ${where}. Your files go nowhere else.`),
  ];
  return {
    element: html("div", { class: "home" }, html("div", {}, parts)),
    update() {
      const texts = myNames().filter((name) => !myFile(name)?.isOutput && myFile(name)?.text);
      const files = texts
        .slice(0, MOST_RECENT)
        .map((name) => button(name, () => open(kindOf(name), "mine", name), { class: "chip" }));
      fill(own, files.length > 0 && "Your files: ", files);
    },
  };
}
