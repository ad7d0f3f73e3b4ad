// The machine before one instruction: where it is in the ROM, both stacks, its input and output.

import { isHandout } from "page/ask.js";
import { code, fill, html, VERBATIM } from "page/dom.js";
import { prose } from "page/frame/pane.js";
import { hex, romRows } from "page/program/listings.js";
import { askProgram } from "page/program/questions.js";
import { clamp, counted } from "page/small.js";
import { change, state } from "page/state.js";
import { Controls, storyElement } from "page/steppers/controls.js";
import { List } from "page/widgets/list.js";

/** @import { Moment, RomRow, Run } from "page/answers.js" */
/** @import { Context, View } from "page/frame/pane.js" */

/** The run with its first window of moments, which also says how long it is. */
export const askRun = (level = state.level, window = 0) =>
  /** @type {Promise<Run>} */ (askProgram({ view: "run", level, window }, true));

const STACK_BYTES = 256;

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
  #stacks = ["Working stack", "Return stack"].map((name) => ({
    name,
    depth: html("span", { class: "aside depth" }),
    element: html("div", { class: "bytes", role: "group", tabindex: 0, "aria-label": name }),
  }));
  #input = html("textarea", { "aria-label": "Input", rows: 2, readonly: isHandout, ...VERBATIM });
  #read = html("span", { class: "aside" });
  #output = html("pre", { class: "output", role: "group", tabindex: 0, "aria-label": "Output" });
  #written = html("span", { class: "aside" });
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
      this.#stacks.flatMap((it) => [html("h2", {}, `${it.name} `, it.depth), it.element]),
      html("h2", {}, "Input ", this.#read),
      this.#input,
      html("h2", {}, "Output ", this.#written),
      this.#output,
      this.#ending,
    );
    new ResizeObserver(() => this.#scrollToLatest()).observe(side);
    const pair = html("div", { class: "pair run" }, this.list.element, side);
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

  /** @type {(rom: RomRow[], run: Run) => void} */
  draw(rom, run) {
    if (rom !== this.#rom) {
      this.#rowAt = new Map(rom.map(([address], row) => [address, row]));
      this.list.show(romRows(rom, false));
    }
    [this.#rom, this.#run, this.#searched] = [rom, run, []];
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
    for (const [index, { depth, element }] of this.#stacks.entries()) {
      const bytes = moment?.stacks[index].match(/../g) ?? [];
      const taken = bytes.length - (moment?.takes[index] ?? 0);
      fill(
        element,
        bytes.map((it, at) => html("span", { class: at >= taken && "handle" }, it)),
      );
      depth.textContent = `${bytes.length} of ${STACK_BYTES} bytes`;
    }
    const written = moment?.written ?? 0;
    fill(this.#read, state.program.input && `${counted(moment?.read ?? 0, "byte")} read`);
    const progress = written ? "the marked part is written" : "none of it is written yet";
    fill(this.#written, written < run.output.length && progress);
    // What is still to come is shown too, so that the result needs no stepping.
    const coming = html("span", { class: "coming" }, run.output.slice(written));
    fill(this.#output, html("span", { class: "written" }, run.output.slice(0, written)), coming);
    this.#scrollToLatest();
  }

  /** Brings the top of each stack into view, and the end of what is written. */
  #scrollToLatest() {
    for (const { element } of this.#stacks) element.scrollTop = element.scrollHeight;
    const coming = this.#output.lastElementChild;
    if (coming instanceof HTMLElement) {
      this.#output.scrollTop = coming.offsetTop - 0.7 * this.#output.clientHeight;
    }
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
