// The Program tab.

import { isHandout } from "page/ask.js";
import { button, checkbox, menu } from "page/dom.js";
import { identity } from "page/files/documents.js";
import { Loader, Pane } from "page/frame/pane.js";
import { SourcePane } from "page/frame/source.js";
import { Tabs } from "page/frame/tabs.js";
import { arrange } from "page/frame/workspace.js";
import { Pointer } from "page/pointer.js";
import { programOffers } from "page/program/downloads.js";
import { playView } from "page/program/play.js";
import { askProgram } from "page/program/questions.js";
import { SMALL_STAGES, STAGES } from "page/program/stages.js";
import { among } from "page/small.js";
import { change, remember, state, USUAL } from "page/state.js";
import { BreakpointList } from "page/steppers/breakpoints.js";
import { DEBUGGER } from "page/steppers/debugger.js";

/** @import { ProgramCheck } from "page/answers.js" */
/** @import { Kind } from "page/frame/pane.js" */
/** @import { Workspace } from "page/frame/workspace.js" */

const SYNTAX = ["tokens", "trace", "tree", "ast"];
const LEVELS = /** @type {const} */ (["O0", "O2", "Os"]);

/** @type {Record<string, Kind>} A handout has no core to play a program. */
const VIEWS = isHandout ? STAGES : { ...STAGES, play: { name: "Play", make: playView } };

/** @returns {Workspace} */
export function programWorkspace() {
  const pointer = new Pointer();
  const levels = menu(
    "Optimisation",
    (level) => change({ level, runStep: 0 }),
    LEVELS.map((it) => [it, `-${it}`]),
  );
  const dialect = checkbox("My grammar", true, (dialect) => change({ dialect }));
  dialect.element.title = "Parse with the grammar that you chose in the Grammar tab";
  dialect.box.disabled = isHandout;
  const rules = button("", () => change({ beside: "rulesFile", pane: "small" }), { class: "chip" });
  rules.title = "The program is checked with these rules";
  const source = new SourcePane("program", [levels, dialect.element, rules], pointer);
  const checker = new Loader(
    {
      element: source.element,
      needs: () => [askProgram({ view: "check" }), state.embedded && SYNTAX.includes(state.stage)],
      /** @type {(check: ProgramCheck, isAboutSyntax: boolean) => void} */
      draw({ colours, messages }, isAboutSyntax) {
        // An example of syntax, such as `a + b`, need not declare its names.
        const matters = messages.filter(
          (it) => !isAboutSyntax || !it.text.startsWith("unknown name"),
        );
        source.report(colours, matters);
      },
    },
    (reason) => source.decline(reason),
  );

  const tabs = new Tabs("Stage", (stage) => change({ stage }));
  const beside = menu(
    "Second stage",
    (beside) => change({ beside }),
    Object.entries(SMALL_STAGES).map(([key, { name }]) => [key, name]),
  );
  const [main, small] = [
    new Pane("Stage", tabs.element, pointer),
    new Pane("Second stage", beside, pointer),
  ];
  let shown = { file: identity("program"), text: state.program.text };
  /** What the debugger knows about one program means nothing in another. */
  const followText = () => {
    const [before, { breakpoints, watches, opened, debugStep, writer, frame, events }] = [
      shown,
      USUAL,
    ];
    shown = { file: identity("program"), text: state.program.text };
    if (shown.file !== before.file) {
      remember({ breakpoints, watches, opened, debugStep, writer, frame, events });
    } else if (shown.text !== before.text) {
      remember({ breakpoints: BreakpointList.afterEdit(before.text, shown.text), writer });
    }
  };
  return {
    element: arrange(source.element, small.element, main.element, 58, "Second stage"),
    enter: () => source.editor.restoreScroll(),
    offers: programOffers,
    press: (event) => main.view?.controls?.press(event),
    update() {
      levels.value = state.level = among(LEVELS, state.level);
      beside.value = state.beside = among(Object.keys(SMALL_STAGES), state.beside);
      state.stage = among(Object.keys(VIEWS), state.stage);
      dialect.box.checked = state.dialect;
      dialect.element.hidden = !state.dialect;
      [rules.textContent, rules.hidden] = [state.rules.name, !state.rules.name];
      source.update();
      tabs.show(VIEWS, state.stage);
      checker.refresh();
      followText();
      const isDebugging = state.stage === "run" && state.debug && !isHandout;
      if (isDebugging)
        source.editor.showBreakpoints(
          BreakpointList.all().map(([line]) => line),
          BreakpointList.toggle,
        );
      else source.editor.showBreakpoints([]);
      main.show(isDebugging ? DEBUGGER : VIEWS[state.stage], identity("program"));
      small.show(SMALL_STAGES[state.beside], identity("program"));
    },
  };
}
