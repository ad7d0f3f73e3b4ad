// The Program tab.

import { isHandout, start } from "page/ask.js";
import { checkbox, menu } from "page/dom.js";
import { Loader, Pane } from "page/frame/pane.js";
import { SourcePane } from "page/frame/source.js";
import { Tabs } from "page/frame/tabs.js";
import { arrange } from "page/frame/workspace.js";
import { Pointer } from "page/pointer.js";
import { askProgram } from "page/program/questions.js";
import { SMALL_STAGES, STAGES } from "page/program/stages.js";
import { among } from "page/small.js";
import { change, drafts, state } from "page/state.js";

/** @import { ProgramCheck } from "page/answers.js" */
/** @import { Workspace } from "page/frame/workspace.js" */

const LEVELS = /** @type {const} */ (["O0", "O2", "Os"]);

/** @returns {Workspace} */
export function programWorkspace() {
  const pointer = new Pointer();
  const levels = menu(
    "Optimisation",
    (level) => change({ level, runStep: 0 }),
    LEVELS.map((it) => [it, `-${it}`]),
  );
  const dialect = checkbox("My grammar", true, (dialect) => change({ dialect }));
  dialect.element.title = "Parse with the text of the Grammar tab";
  dialect.box.disabled = isHandout;
  const source = new SourcePane({
    name: "Program",
    examples: start.programs,
    drafts: drafts.programs,
    tools: [levels, dialect.element],
    pointer,
    edit: (text) => change({ program: { ...state.program, text } }),
    open: (program) => change({ program, act: "", traceStep: 0, attrsStep: 0, runStep: 0 }),
  });
  const checker = new Loader(
    {
      element: source.element,
      needs: () => [askProgram({ view: "check" })],
      /** @param {ProgramCheck} check */
      draw({ colours, messages }) {
        source.editor.colour(colours);
        source.report(messages);
      },
    },
    (reason) => source.decline(reason),
  );

  const tabs = new Tabs("Stage", (stage) => change({ stage }));
  const beside = menu(
    "Second stage",
    (beside) => change({ beside }),
    SMALL_STAGES.map((it) => [it, STAGES[it].name]),
  );
  const [main, small] = [
    new Pane("Stage", tabs.element, pointer),
    new Pane("Second stage", beside, pointer),
  ];
  return {
    element: arrange(source.element, small.element, main.element, 58),
    press: (event) => main.view?.controls?.press(event),
    update() {
      levels.value = state.level = among(LEVELS, state.level);
      beside.value = state.beside = among(SMALL_STAGES, state.beside);
      state.stage = among(Object.keys(STAGES), state.stage);
      dialect.box.checked = state.dialect;
      dialect.element.hidden = !state.dialect;
      source.show(state.program);
      tabs.show(STAGES, state.stage);
      checker.refresh();
      main.show(STAGES[state.stage]);
      small.show(STAGES[state.beside]);
    },
  };
}
