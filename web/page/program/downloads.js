// What can be downloaded of a program.

import { playerModule } from "page/ask.js";
import { fromBase64 } from "page/bytes.js";
import { attachments, playFolder } from "page/files/attachments.js";
import { withExtension } from "page/files/download.js";
import { figureOffer, textOffer } from "page/frame/saving.js";
import { standalone } from "page/player/standalone.js";
import { askOutputs } from "page/program/play.js";
import { askProgram } from "page/program/questions.js";
import { STAGES } from "page/program/stages.js";
import { state } from "page/state.js";

/** @import { Listing, ProgramFigure } from "page/answers.js" */
/** @import { Offer } from "page/frame/saving.js" */

/** @type {ProgramFigure[]} */
const FIGURES = ["tokens", "trace", "tree", "ast", "symbols", "attrs", "rules", "cfg"];

const rom = async () => fromBase64((await askOutputs()).rom);

async function uxntal() {
  /** @type {Listing} */
  const { lines } = await askProgram({ view: "tal", level: state.level });
  const texts = lines.map(
    ([indent, words]) => " ".repeat(indent) + words.map((it) => it[0]).join(" "),
  );
  return `${texts.join("\n")}\n`;
}

/** @param {Promise<ArrayBuffer>} module */
async function webPage(module) {
  // The page will be published, so it gets only the files that the program names.
  const named = attachments().map(([name]) => name);
  const isNamed = (/** @type {string} */ name) => named.some((it) => `/${it}`.endsWith(`/${name}`));
  const files = playFolder()
    .all()
    .filter(([name]) => !name.endsWith(".ubl") && isNamed(name));
  const name = withExtension(state.program.name, "");
  return standalone({ rom: await rom(), name, files: { all: () => files }, wasm: module });
}

/** @returns {Offer[]} */
export function programOffers() {
  const { program, level, after, form, shown } = state;
  /** @type {Offer["files"]} */
  const files = [
    ["ROM", withExtension(program.name, ".rom"), rom],
    ["Uxntal", withExtension(program.name, ".tal"), uxntal],
  ];
  const module = playerModule;
  if (module) {
    files.push([
      "Web page that plays it",
      withExtension(program.name, ".html"),
      () => webPage(module),
    ]);
  }
  const figures = FIGURES.filter((stage) => stage === state.stage).map((stage) =>
    figureOffer(STAGES[stage].name, program, (format) => {
      const act = state.act || "main";
      return askProgram({ view: "export", stage, format, level, act, after, form, only: shown });
    }),
  );
  return [...figures, { title: "The compiled program", files }, textOffer(program)];
}
