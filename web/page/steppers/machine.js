// The machine before one instruction: where it is in the ROM, both stacks, its input and output.

import { isHandout } from "page/ask.js";
import { button, fill, html } from "page/dom.js";
import { messageList } from "page/frame/source.js";
import { Links } from "page/pointer.js";
import { romRows } from "page/program/listings.js";
import { askProgram } from "page/program/questions.js";
import { clamp } from "page/small.js";
import { change, state } from "page/state.js";
import { Controls, storyElement } from "page/steppers/controls.js";
import { AT_THE_END, debuggerSwitch } from "page/steppers/debugger.js";
import { MachinePanel, story } from "page/steppers/panel.js";
import { List } from "page/widgets/list.js";

/** @import { Message, Moment, RomRow, Run } from "page/answers.js" */
/** @import { Context, View } from "page/frame/pane.js" */

/** The run with its first window of moments, which also says how long it is. */
export const askRun = (level = state.level, window = 0) =>
  /** @type {Promise<Run>} */ (askProgram({ view: "run", level, window }, true));

export class MachineView {
  /** @type {Run | null} */
  #run = null;
  /** @type {Run[]} The last two windows that a stride has searched. */
  #searched = [];
  /** @type {RomRow[]} */
  #rom = [];
  /** @type {Map<number | null, number>} The row of each address. */
  #rowAt = new Map();
  #story = storyElement();
  #panel = new MachinePanel();
  #verdict = html("div", { class: "verdict" });
  tools = isHandout ? [] : [debuggerSwitch()];
  /** Whether the source is to follow, which it should not while the user types. */
  #hasMoved = false;

  /** @param {Context} context */
  constructor({ pointer, refresh }) {
    this.pointer = pointer;
    this.list = new List("Instructions", pointer, false);
    this.controls = new Controls({
      counter: "runStep",
      unit: "source line",
      unitAt: (step) => this.#lineAt(step),
      moved: () => {
        this.#hasMoved = true;
        refresh();
      },
    });
    new Links(this.#verdict, pointer);
    const pair = html("div", { class: "pair run" }, this.list.element, this.#panel.element);
    const parts = [this.#verdict, this.controls.element, this.#story, pair];
    this.element = html("div", { class: "stepper" }, parts);
  }

  needs() {
    const { level, runStep } = state;
    const run = askRun(level).then(({ instructions, window }) =>
      askRun(level, Math.floor(clamp(runStep, 0, instructions) / window)),
    );
    // The controls must stay usable even if a handout does not hold this step.
    const held = run.catch((error) => (isHandout ? askRun(level) : Promise.reject(error)));
    // This view steps through the plain ROM, so a second run has the checks.
    const verdict = !isHandout && askProgram({ view: "verdict", level }, true);
    return [askProgram({ view: "dis", level }), held, verdict, runStep];
  }

  /** @type {(step: number) => Moment | undefined} */
  #moment(step) {
    return [this.#run, ...this.#searched].map((it) => it?.moments[step - it.first]).find(Boolean);
  }

  /** @param {Moment | undefined} moment */
  #placeOf(moment) {
    return this.#rom[this.#rowAt.get(moment?.address ?? null) ?? -1]?.[3] ?? null;
  }

  /**
   * Where the source line of a step starts. It is a promise for a step of another window.
   * @param {number} step
   */
  #lineAt(step) {
    /** @param {Moment | undefined} moment */
    const line = (moment) => {
      const place = this.#placeOf(moment);
      return place && this.pointer.text.lastIndexOf("\n", place[0]);
    };
    const moment = this.#moment(step);
    if (moment || !this.#run) return line(moment);
    return askRun(state.level, Math.floor(step / this.#run.window)).then((run) => {
      this.#searched = [run, ...this.#searched.slice(0, 1)];
      return line(run.moments[step - run.first]);
    });
  }

  /** @type {(rom: RomRow[], run: Run, verdict: Message | null) => void} */
  draw(rom, run, verdict) {
    if (rom !== this.#rom) {
      this.#rowAt = new Map(rom.map(([address], row) => [address, row]));
      this.list.show(romRows(rom, false));
    }
    [this.#rom, this.#run, this.#searched] = [rom, run, []];
    this.controls.setLast(run.instructions);
    const { step } = this.controls;
    const moment = this.#moment(step);
    this.list.moveTo(this.#rowAt.get(moment?.address ?? null) ?? -1);
    if (this.#hasMoved) this.pointer.pin(this.#placeOf(moment), this.list.element);
    this.#hasMoved = false;

    fill(this.#story, html("p", {}, story(moment, run, step)));
    this.#panel.show(moment, run, step);
    const debug = button("Debug from there", () => change({ debug: true, ...AT_THE_END }));
    const advice = html("p", {}, "A checked run stops with this report. ", debug);
    fill(this.#verdict, verdict && [advice, ...messageList([verdict])]);
  }
}

/** @type {(context: Context) => View} */
export const machineView = (context) => new MachineView(context);
