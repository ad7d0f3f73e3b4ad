// Plays the program in the editor.

import { Declined, playerModule } from "page/ask.js";
import { fromBase64 } from "page/bytes.js";
import { playFolder } from "page/files/attachments.js";
import { messageList } from "page/frame/source.js";
import { serverEngine, workerEngine } from "page/player/engine.js";
import { Player } from "page/player/player.js";
import { Links } from "page/pointer.js";
import { askProgram } from "page/program/questions.js";
import { secretQuery } from "page/secret.js";
import { state } from "page/state.js";

/** @import { CheckedRom, Outputs } from "page/answers.js" */
/** @import { Context, View } from "page/frame/pane.js" */

/** @returns {Promise<Outputs>} */
export const askOutputs = () => askProgram({ view: "outputs", level: state.level });

/** @param {string} fault */
async function explain(fault) {
  try {
    return messageList([await askProgram({ view: "explain", level: state.level, fault })]);
  } catch (error) {
    // The text may have an error by now. The player has already said that the program stopped.
    if (error instanceof Declined) return [];
    throw error;
  }
}

/** @type {(context: Context) => View} */
export function playView({ pointer }) {
  const engine = playerModule
    ? workerEngine(playerModule)
    : serverEngine(`/private/play${secretQuery}`);
  const player = new Player({ engine, files: playFolder() });
  new Links(player.element, pointer);
  return {
    element: player.element,
    // An edit that changes no byte of the ROM or of its checks leaves the program running.
    needs() {
      /** @type {Promise<CheckedRom>} */
      const checked = askProgram({ view: "checked", level: state.level });
      return [checked.then((it) => it.rom), checked.then((it) => it.checks), state.program.input];
    },
    /** @type {(rom: string, checks: string) => void} */
    draw(rom, checks) {
      const { name, input } = state.program;
      const takesFocus = !document.activeElement?.closest(".source");
      player.start({
        rom: fromBase64(rom),
        checks,
        explain,
        name,
        input: input || null,
        takesFocus,
      });
    },
  };
}
