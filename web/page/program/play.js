// Plays the program in the editor.

import { playerModule } from "page/ask.js";
import { fromBase64 } from "page/bytes.js";
import { playFolder } from "page/files/attachments.js";
import { serverEngine, workerEngine } from "page/player/engine.js";
import { Player } from "page/player/player.js";
import { askProgram } from "page/program/questions.js";
import { secretQuery } from "page/secret.js";
import { state } from "page/state.js";

/** @import { Outputs } from "page/answers.js" */
/** @import { View } from "page/frame/pane.js" */

/** @returns {Promise<Outputs>} */
export const askOutputs = () => askProgram({ view: "outputs", level: state.level });

/** @returns {View} */
export function playView() {
  const engine = playerModule
    ? workerEngine(playerModule)
    : serverEngine(`/private/play${secretQuery}`);
  const player = new Player({ engine, files: playFolder() });
  return {
    element: player.element,
    // An edit that changes no byte of the ROM leaves the program running.
    needs: () => [askOutputs().then(({ rom }) => rom), state.program.input],
    /** @param {string} rom */
    draw(rom) {
      const { name, input } = state.program;
      const takesFocus = !document.activeElement?.closest(".source");
      player.start({ rom: fromBase64(rom), name, input: input || null, takesFocus });
    },
  };
}
