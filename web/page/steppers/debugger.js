// The Run view as a debugger. The state holds only a step, and the core finds where each motion ends.

import { Declined } from "page/ask.js";
import { button, checkbox, fill, html, prose, VERBATIM } from "page/dom.js";
import { messageList } from "page/frame/source.js";
import { Links } from "page/pointer.js";
import { romRows } from "page/program/listings.js";
import { askProgram } from "page/program/questions.js";
import { clamp } from "page/small.js";
import { change, remember, state } from "page/state.js";
import { BreakpointList } from "page/steppers/breakpoints.js";
import { Controls, storyElement } from "page/steppers/controls.js";
import { MachinePanel, story } from "page/steppers/panel.js";
import { VariablesPanel } from "page/steppers/variables.js";
import { List } from "page/widgets/list.js";

/** @import { Arrival, DebugMoment, DebugRequest, Inspection, MotionName, RomRow, Run, ScreenPicture } from "page/answers.js" */
/** @import { Context, Kind } from "page/frame/pane.js" */

/** No run is this long, so the view shows the last step. */
export const AT_THE_END = { debugStep: 2 ** 40, writer: -1, frame: 0 };

/** @type {[text: string, title: string, motion: MotionName, isBackward: boolean][]} */
const MOTIONS = [
  ["Continue back", "Go back to the previous breakpoint or watched write", "continue", true],
  ["Line back", "Go back one line of this call", "over", true],
  ["Next line", "Go to the next line of this call", "over", false],
  ["Into", "Go to the next line, even inside a call", "into", false],
  ["Out", "Go to the end of this call", "out", false],
  ["Continue", "Go to the next breakpoint or watched write", "continue", false],
];

/** @type {(request: DebugRequest) => Promise<any>} */
const askDebugger = (request) => askProgram({ view: "debug", events: state.events, request }, true);

export function debuggerSwitch() {
  const { box, element } = checkbox("Debugger", state.debug, (debug) => {
    change({ debug });
    // The other view has its own box, which takes over the focus.
    document.getElementById(box.id)?.focus();
  });
  box.id = "debugger-switch";
  element.title = "Step by line through a checked build, with its calls and variables";
  return element;
}

class DebuggerView {
  /** @type {RomRow[]} */
  #rom = [];
  /** @type {Map<number | null, number>} The row of each address. */
  #rowAt = new Map();
  #story = storyElement();
  #machine = new MachinePanel();
  #screen = html("canvas", {
    class: "still",
    role: "img",
    "aria-label": "The screen",
    hidden: true,
  });
  #events = html("textarea", { rows: 1, placeholder: "30 controller left", ...VERBATIM });
  #eventsLabel = html("label", { class: "events", hidden: !state.events }, "Events", this.#events);
  /** Why the last motion ended where it did. */
  #reason = "";
  /** Whether the source is to follow, which it should not while the user types. */
  #hasMoved = true;
  /** Each motion starts where the one before it has ended. */
  #motions = Promise.resolve();
  #pending = 0;

  /** @param {Context} context */
  constructor({ pointer, refresh }) {
    this.pointer = pointer;
    this.refresh = refresh;
    this.list = new List("Instructions", pointer, false);
    this.controls = new Controls({
      counter: {
        get: () => state.debugStep,
        set: (debugStep) => remember({ debugStep, writer: -1, frame: 0 }),
      },
      unit: "source line",
      stride: (way) => this.#travel("into", way < 0),
      moved: () => this.#arrive(""),
    });
    this.variables = new VariablesPanel(pointer, {
      findWriter: (expression) => this.#go((at) => ({ for: "writer", ...at, expression })),
      chooseFrame: (frame) => {
        remember({ frame });
        this.#arrive(this.#reason);
      },
    });
    this.breakpoints = new BreakpointList(pointer);
    this.#events.value = state.events;
    this.#events.addEventListener("input", () => change({ events: this.#events.value }));
    this.tools = [debuggerSwitch(), this.#eventsLabel];
    new Links(this.#story, pointer, { ignoresPin: true });

    const buttons = MOTIONS.map(([text, title, motion, isBackward]) =>
      button(text, () => this.#travel(motion, isBackward), { title }),
    );
    this.motions = html("div", { class: "controls motions" }, buttons);
    this.#machine.element.prepend(this.#screen, this.list.element);
    const left = html(
      "div",
      { class: "inspector" },
      this.variables.element,
      this.breakpoints.element,
    );
    const pair = html("div", { class: "pair debug" }, left, this.#machine.element);
    const parts = [this.motions, this.controls.element, this.#story, pair];
    this.element = html("div", { class: "stepper" }, parts);
  }

  /** @type {(step: number) => { at: DebugMoment, frame: number }} */
  #place(step) {
    return {
      at: { step, writer: state.writer < 0 ? null : state.writer & 0xffff },
      frame: Math.max(state.frame, 0),
    };
  }

  /** @type {(motion: MotionName, isBackward: boolean) => void} */
  #travel(motion, is_backward) {
    this.#go((place) => ({
      for: "travel",
      ...place,
      motion,
      is_backward,
      breakpoints: BreakpointList.all(),
      watchpoints: Object.keys(state.watches).filter((it) => state.watches[it]),
    }));
  }

  /** @param {(place: { at: DebugMoment, frame: number }) => DebugRequest} request */
  #go(request) {
    this.motions.ariaBusy = String(++this.#pending > 0);
    this.#motions = this.#motions.then(async () => {
      try {
        /** @type {Arrival} */
        const { at, reason } = await askDebugger(request(this.#place(this.controls.step)));
        remember({ debugStep: at.step, writer: at.writer ?? -1, frame: 0 });
        this.#arrive(reason);
      } catch (error) {
        if (!(error instanceof Declined)) throw error;
        this.#arrive(error.message);
      } finally {
        if (--this.#pending === 0) this.motions.ariaBusy = null;
      }
    });
  }

  /** @param {string} reason */
  #arrive(reason) {
    [this.#reason, this.#hasMoved] = [reason, true];
    this.refresh();
  }

  needs() {
    const { debugStep, watches, opened, breakpoints } = state;
    /** @type {Promise<Run>} */
    const start = askDebugger({ for: "run", window: 0 });
    const step = start.then(({ instructions }) => clamp(debugStep, 0, instructions));
    const run = Promise.all([start, step]).then(([{ window }, step]) =>
      askDebugger({ for: "run", window: Math.floor(step / window) }),
    );
    const lists = { watches: Object.keys(watches), open: Object.keys(opened) };
    const inspection = step.then((it) =>
      askDebugger({ for: "inspect", ...this.#place(it), ...lists }),
    );
    return [askDebugger({ for: "rom" }), run, inspection, this.#reason, breakpoints, watches];
  }

  /** @type {(rom: RomRow[], run: Run, inspection: Inspection, reason: string) => void} */
  draw(rom, run, inspection, reason) {
    if (rom !== this.#rom) {
      [this.#rom, this.#rowAt] = [rom, new Map(rom.map(([address], row) => [address, row]))];
      this.list.show(romRows(rom, false));
    }
    this.controls.setLast(run.instructions);
    const { step } = this.controls;
    const moment = run.moments[step - run.first];
    this.list.moveTo(this.#rowAt.get(moment?.address ?? null) ?? -1);
    if (this.#hasMoved) this.pointer.pin(inspection.calls[state.frame]?.[2] ?? null, this.element);
    this.#hasMoved = false;

    const fault = step === run.instructions && run.fault;
    const words = html("p", {}, reason && [...prose(reason), " "], story(moment, run, step));
    fill(this.#story, fault && !reason ? messageList([fault]) : words);
    this.#machine.show(moment, run, step);
    this.variables.show(inspection);
    this.breakpoints.show();
    this.#screen.hidden = !inspection.picture;
    if (inspection.picture) {
      this.#eventsLabel.hidden = false;
      paint(this.#screen, inspection.picture);
    }
  }
}

/** @type {(canvas: HTMLCanvasElement, picture: ScreenPicture) => void} */
function paint(canvas, { width, height, runs }) {
  const image = new ImageData(width, height);
  const bytes = new DataView(image.data.buffer);
  let at = 0;
  for (const [length, colour] of runs) {
    for (const end = at + length; at < end; at++) bytes.setUint32(4 * at, colour * 256 + 255);
  }
  Object.assign(canvas, { width, height }).getContext("2d")?.putImageData(image, 0, 0);
}

/** @type {Kind} */
export const DEBUGGER = { name: "Run", make: (context) => new DebuggerView(context) };
