// Both stacks, the input and the output at one moment of a run.

import { isHandout } from "page/ask.js";
import { code, fill, html, prose, VERBATIM } from "page/dom.js";
import { hex } from "page/program/listings.js";
import { counted } from "page/small.js";
import { change, state } from "page/state.js";

/** @import { Moment, Run } from "page/answers.js" */

const STACK_BYTES = 256;

export class MachinePanel {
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

  constructor() {
    this.#input.addEventListener("input", () => {
      change({ program: { ...state.program, input: this.#input.value } });
    });
    this.element = html(
      "div",
      { class: "machine" },
      this.#stacks.flatMap((it) => [html("h2", {}, `${it.name} `, it.depth), it.element]),
      html("h2", {}, "Input ", this.#read),
      this.#input,
      html("h2", {}, "Output ", this.#written),
      this.#output,
      this.#ending,
    );
    new ResizeObserver(() => this.#scrollToLatest()).observe(this.element);
  }

  /** @type {(moment: Moment | undefined, run: Run, step: number) => void} */
  show(moment, run, step) {
    if (this.#input.value !== (state.program.input ?? ""))
      this.#input.value = state.program.input ?? "";
    fill(this.#ending, step < run.instructions && prose(run.ending));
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
export function story(moment, run, step) {
  if (!moment) return prose("This handout holds only the start and the end of this run.");
  if (moment.address === null || step === run.instructions) return prose(run.ending);
  return [`Next, at ${hex(moment.address)}: `, code(moment.instruction), ` ${moment.meaning}.`];
}
