// Asks about the program in the editor.

import { ask, start } from "page/ask.js";
import { attachments } from "page/files/attachments.js";
import { state } from "page/state.js";

/** @import { ProgramTopic } from "page/answers.js" */

const parser = () => (state.parser.name ? state.parser : state.grammar);
const dialect = () => (state.dialect ? parser().text : null);
const language = () => ({ dialect: dialect(), rules: state.rules.name ? state.rules : null });

/** @type {(topic: ProgramTopic, needsInput?: boolean) => Promise<any>} */
export function askProgram(topic, needsInput = false) {
  const { name, text, input } = state.program;
  const file = { name, text, input: needsInput ? input : null };
  const { drops_assertions } = start;
  const subject = { file, ...language(), drops_assertions, files: attachments() };
  return ask(subject, { about: "program", ...topic });
}

/**
 * Asks about what is the same for every program.
 * @param {ProgramTopic} topic
 */
export const askLanguage = (topic) => ask(language(), { about: "program", ...topic });
