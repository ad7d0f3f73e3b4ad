// The machine before one instruction: where it is in the ROM, both stacks, its input and output.

import { isHandout } from "page/ask.js";
import { code, fill, html, VERBATIM } from "page/dom.js";
import { prose } from "page/frame/pane.js";
import { hex, romRows } from "page/program/listings.js";
import { askProgram } from "page/program/questions.js";
import { clamp, counted } from "page/small.js";
import { change, state } from "page/state.js";
import { Controls } from "page/steppers/controls.js";
import { List } from "page/widgets/list.js";

/** @import { Moment, RomRow, Run } from "page/answers.js" */
/** @import { Context, View } from "page/frame/pane.js" */

/** The run with its first window of moments, which also says how long it is. */
export const askRun = (level = state.level, window = 0) =>
  /** @type {Promise<Run>} */ (askProgram({ view: "run", level, window }, true));

export class MachineView {
  /** @type {Run | null} */
  #run = null;
  /** @type {RomRow[]} */
  #rom = [];
  /** @type {Map<number | null, number>} The row of each address. */
  #rowAt = new Map();
  #story = html("div", { class: "story", "aria-live": "polite" });
  #stacks = ["Working stack", "Return stack"].map((it) =>
    html("div", { class: "bytes", "aria-label": it }),
  );
  #input = html("textarea", { "aria-label": "Input", rows: 2, readonly: isHandout, ...VERBATIM });
  #read = html("span", { class: "aside" });
  #output = html("pre", { class: "output", tabindex: 0, "aria-label": "Output" });
  #ending = html("p", { class: "aside" });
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
    this.#input.addEventListener("input", () => {
      change({ program: { ...state.program, input: this.#input.value } });
    });
    const side = html(
      "div",
      { class: "machine" },
      this.#stacks.flatMap((stack) => [html("h3", {}, stack.ariaLabel), stack]),
      html("h3", {}, "Input ", this.#read),
      this.#input,
      html("h3", {}, "Output"),
      this.#output,
      this.#ending,
    );
    const pair = html("div", { class: "pair" }, this.list.element, side);
    this.element = html("div", { class: "stepper" }, this.controls.element, this.#story, pair);
  }

  needs() {
    const { level, runStep } = state;
    const run = askRun(level).then(({ instructions, window }) =>
      askRun(level, Math.floor(clamp(runStep, 0, instructions) / window)),
    );
    // The controls must stay usable even if a handout does not hold this step.
    const held = run.catch((error) => (isHandout ? askRun(level) : Promise.reject(error)));
    return [askProgram({ view: "dis", level }), held, runStep];
  }

  /** @type {(step: number) => Moment | undefined} */
  #moment(step) {
    return this.#run?.moments[step - this.#run.first];
  }

  /** @param {Moment | undefined} moment */
  #placeOf(moment) {
    return this.#rom[this.#rowAt.get(moment?.address ?? null) ?? -1]?.[3] ?? null;
  }

  /**
   * Where the source line of a step starts. A stride also stops where the window ends.
   * @param {number} step
   */
  #lineAt(step) {
    const moment = this.#moment(step);
    return moment ? this.pointer.text.lastIndexOf("\n", this.#placeOf(moment)?.[0] ?? 0) : NaN;
  }

  /** @type {(rom: RomRow[], run: Run) => void} */
  draw(rom, run) {
    if (rom !== this.#rom) {
      this.#rowAt = new Map(rom.map(([address], row) => [address, row]));
      this.list.show(romRows(rom, false));
    }
    [this.#rom, this.#run] = [rom, run];
    this.controls.setLast(run.instructions);
    const { step } = this.controls;
    const moment = this.#moment(step);
    if (this.#input.value !== (state.program.input ?? ""))
      this.#input.value = state.program.input ?? "";
    this.list.moveTo(this.#rowAt.get(moment?.address ?? null) ?? -1);
    if (this.#hasMoved) this.pointer.pin(this.#placeOf(moment), this.list.element);
    this.#hasMoved = false;

    fill(this.#ending, step < run.instructions && prose(run.ending));
    fill(this.#story, html("p", {}, story(moment, run, step)));
    for (const [index, element] of this.#stacks.entries()) {
      const bytes = moment?.stacks[index].match(/../g) ?? [];
      const taken = bytes.length - (moment?.takes[index] ?? 0);
      fill(
        element,
        bytes.map((it, at) => html("span", { class: at >= taken && "handle" }, it)),
      );
      element.scrollTop = element.scrollHeight;
    }
    const written = moment?.written ?? 0;
    fill(this.#read, state.program.input && `${counted(moment?.read ?? 0, "byte")} read`);
    // What is still to come is shown faintly, so that the result needs no stepping.
    const coming = html("span", { class: "coming" }, run.output.slice(written));
    fill(this.#output, html("span", { class: "written" }, run.output.slice(0, written)), coming);
    this.#output.scrollTop = coming.offsetTop - this.#output.clientHeight + 40;
  }
}

/** @type {(moment: Moment | undefined, run: Run, step: number) => (string | Node)[]} */
function story(moment, run, step) {
  if (!moment) return prose("This handout holds only the start and the end of this run.");
  if (moment.address === null || step === run.instructions) return prose(run.ending);
  return [`Next, at ${hex(moment.address)}: `, code(moment.instruction), ` ${moment.meaning}.`];
}

/** @type {(context: Context) => View} */
export const machineView = (context) => new MachineView(context);
