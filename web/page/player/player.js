// Plays a ROM in the page. An engine runs the machine, and this passes it time and input.

import { button, html } from "page/dom.js";
import { Console } from "page/player/console.js";
import { Controls } from "page/player/controls.js";
import { listenToKeys } from "page/player/keyboard.js";
import { Pace } from "page/player/pace.js";
import { pad } from "page/player/pad.js";
import { advanceRequest, readReply, startRequest } from "page/player/protocol.js";
import { Screen } from "page/player/screen.js";
import { Speaker } from "page/player/speaker.js";

/** @import { Engine, Session } from "page/player/engine.js" */
/** @import { Reply } from "page/player/protocol.js" */

/**
 * Where the program's files are kept. A change that cannot be kept throws or rejects.
 * @typedef {object} Files
 * @property {() => [name: string, bytes: Uint8Array][]} all
 * @property {(name: string, bytes: Uint8Array) => unknown} write
 * @property {(name: string) => unknown} remove
 */

/**
 * @typedef {object} Program
 * @property {Uint8Array} rom
 * @property {string} name
 * @property {string | null} [input] The start of standard input. The user can type more.
 * @property {boolean} [endsInput] Whether `input` is the whole of standard input.
 * @property {string[]} [words] The program's arguments.
 * @property {boolean} [checksStacks] Whether a stack that wraps around ends the run, as by default.
 * @property {string} [checks] The table of a checked ROM.
 * @property {(cause: string) => Promise<Node[]>} [explain] Makes the report of a fault.
 * @property {boolean} [takesFocus] False for a start that the user did not ask for.
 */

const HINT = "Ctrl is A, Alt is B, Shift is Select and Home is Start. Shift+Tab leaves the screen.";

/** A run that has nothing to do checks at this interval whether it is shown, in milliseconds. */
const IDLE_WAIT = 100;

export class Player {
  #engine;
  #files;
  #controls = new Controls();
  #screen = new Screen(this.#controls);
  #speaker = new Speaker();
  #console = new Console(() => this.#wake());
  #status = html("span", { role: "status", class: "player-status" });
  #warning = html("p", { role: "alert", class: "player-warning", hidden: true });
  #report = html("div", { role: "alert" });
  #restart = button("Restart", () => {
    if (this.#program) this.start({ ...this.#program, takesFocus: true });
  });
  #stop = button("Stop", () => this.stop());
  #pause = this.#toggle("Pause", (isOn) => this.#setPaused(isOn));
  /** @type {Program | undefined} */
  #program;
  /** @type {Session | undefined} Only a program that is running has one. */
  #session;
  #isPaused = false;
  #statusBeforePause = "";
  /** @type {Element | null} The program takes the focus only if it has not moved from here. */
  #focusAtStart = null;
  /** Ends the present wait early. */
  #wake = () => {};

  /** @param {{ engine: Engine, files: Files }} parts */
  constructor({ engine, files }) {
    this.#engine = engine;
    this.#files = files;
    const mute = this.#toggle("Mute", (isOn) => {
      this.#speaker.isMuted = isOn;
    });
    const fullScreen =
      document.fullscreenEnabled && button("Full screen", () => this.#switchFullScreen());
    const buttons = [this.#restart, this.#stop, this.#pause, mute, fullScreen];
    this.element = html(
      "div",
      { class: "player" },
      html("div", { class: "player-bar" }, buttons, this.#status),
      this.#warning,
      this.#report,
      this.#screen.element,
      html("p", { class: "player-hint aside" }, HINT),
      pad(this.#controls),
      this.#console.element,
    );
    this.#restart.disabled = this.#stop.disabled = this.#pause.disabled = true;
    listenToKeys(this.#screen.canvas, this.#controls);
    for (const type of ["keydown", "keyup", "pointerup"]) {
      this.element.addEventListener(type, (event) => {
        this.#speaker.wake();
        if (event instanceof KeyboardEvent) event.stopPropagation();
      });
    }
  }

  /** @param {Program} program */
  start(program) {
    this.#focusAtStart = program.takesFocus === false ? null : document.activeElement;
    this.#end("");
    this.#program = program;
    this.#screen.canvas.ariaLabel = `The screen of ${program.name}. ${HINT}`;
    this.#console.reset(program.input ?? "", program.endsInput ?? false);
    this.#warning.hidden = true;
    this.#report.replaceChildren();
    this.#restart.disabled = this.#stop.disabled = this.#pause.disabled = false;
    this.#controls.discard();
    this.#say("Starting…");
    this.#run(program);
  }

  stop() {
    this.#end("Stopped.");
  }

  /** @param {Program} program */
  async #run({ rom, words = [], checksStacks = true, checks }) {
    /** @type {Session | undefined} */
    let session;
    try {
      session = this.#session = this.#engine.open();
      await this.#play(session, startRequest(rom, this.#files.all(), words, checksStacks, checks));
    } catch (error) {
      if (this.#session !== session) return;
      this.#end(error instanceof Error ? error.message : String(error), true);
    }
  }

  /**
   * Returns when the session is no longer the player's.
   * @param {Session} session
   * @param {Uint8Array<ArrayBuffer>} request
   */
  async #play(session, request) {
    let [pace, samples, wasAttached] = [new Pace(), 0, this.element.isConnected];
    for (let isFirst = true; ; isFirst = false) {
      const reply = readReply(await session.send(request));
      if (this.#session !== session) return;
      if (isFirst) [pace, this.#screen.element.hidden] = [new Pace(), !reply.usesScreen];
      this.#present(reply, samples);
      const hasWork = () => reply.isBusy || (reply.wantsInput && this.#console.hasInput);
      for (;;) {
        if (wasAttached && !this.element.isConnected && this.#session === session) this.stop();
        if (this.#session !== session) return;
        wasAttached ||= this.element.isConnected;
        const isShown = !document.hidden && this.element.checkVisibility();
        if (this.#isPaused || !isShown || !(hasWork() || reply.needsFrames)) {
          await this.#sleep(IDLE_WAIT);
          pace = new Pace();
          this.#controls.discard();
        } else if (!hasWork() && pace.wait >= 1) await this.#sleep(pace.wait);
        else break;
      }
      const frames = reply.needsFrames && !reply.isBusy ? pace.takeFrames() : 0;
      samples = pace.takeSamples();
      const input = reply.wantsInput ? this.#console.takeInput() : null;
      request = advanceRequest(samples, frames, frames ? this.#controls.take() : [], input);
    }
  }

  /** @type {(milliseconds: number) => Promise<void>} */
  #sleep(milliseconds) {
    return new Promise((resolve) => {
      this.#wake = resolve;
      setTimeout(resolve, milliseconds);
    });
  }

  /** @type {(reply: Reply, samples: number) => void} */
  #present(reply, samples) {
    if (reply.picture) this.#screen.show(reply.picture);
    this.#screen.setUsesMouse(reply.usesMouse);
    this.#speaker.play(reply.sound, samples);
    if (reply.output) this.#console.write(reply.output);
    for (const [name, bytes] of reply.files) this.#store(name, bytes);
    if (reply.cause) this.#explain(reply.cause);
    if (reply.fault) return this.#end(reply.fault, true);
    if (reply.exitStatus !== undefined) {
      const status = reply.exitStatus;
      return this.#end(status ? `Ended with status ${status}.` : "Finished.", status > 0);
    }
    if (reply.wantsInput) this.#console.openInput();
    if (!this.#screen.element.hidden) this.#offerFocus(this.#screen.canvas);
    else if (reply.wantsInput && !reply.usesScreen) this.#offerFocus(this.#console.field);
    const isWaiting = !reply.isBusy && !reply.needsFrames && !this.#console.hasInput;
    if (!this.#isPaused) this.#say(isWaiting ? "Waiting for input." : "Running.");
  }

  /** @param {string} cause */
  async #explain(cause) {
    const program = this.#program;
    const report = await program?.explain?.(cause);
    if (report && program === this.#program) this.#report.replaceChildren(...report);
  }

  /** @param {HTMLElement} element */
  #offerFocus(element) {
    if (!this.#focusAtStart || !element.checkVisibility()) return;
    const { activeElement, body } = document;
    if (activeElement === this.#focusAtStart || activeElement === body) element.focus();
    this.#focusAtStart = null;
  }

  /** @type {(name: string, bytes: Uint8Array | null) => Promise<void>} */
  async #store(name, bytes) {
    try {
      await (bytes ? this.#files.write(name, bytes) : this.#files.remove(name));
    } catch {
      this.#warning.textContent = `This browser could not store the change to ${name}.`;
      this.#warning.hidden = false;
    }
  }

  /** @type {(reason: string, isFailure?: boolean) => void} */
  #end(reason, isFailure = false) {
    const session = this.#session;
    if (session || isFailure) this.#say(reason, isFailure);
    this.#session = undefined;
    session?.close();
    this.#speaker.close();
    this.#console.finish();
    this.#screen.setUsesMouse(false);
    [this.#isPaused, this.#pause.ariaPressed] = [false, "false"];
    if (document.activeElement === this.#stop || document.activeElement === this.#pause) {
      this.#restart.focus();
    }
    this.#stop.disabled = this.#pause.disabled = true;
  }

  /** @type {(text: string, isFailure?: boolean) => void} */
  #say(text, isFailure = false) {
    if (this.#status.textContent !== text) this.#status.textContent = text;
    this.#status.classList.toggle("wrong", isFailure);
  }

  /** @param {boolean} isPaused */
  #setPaused(isPaused) {
    this.#isPaused = isPaused;
    if (isPaused) this.#statusBeforePause = this.#status.textContent ?? "";
    this.#say(isPaused ? "Paused." : this.#statusBeforePause);
    this.#wake();
  }

  async #switchFullScreen() {
    const isFull = document.fullscreenElement === this.element;
    // A browser may refuse, and the player then stays as it is.
    await (isFull ? document.exitFullscreen() : this.element.requestFullscreen()).catch(() => {});
    this.#screen.canvas.focus();
  }

  /** @type {(text: string, act: (isOn: boolean) => void) => HTMLButtonElement} */
  #toggle(text, act) {
    const element = html("button", { type: "button", "aria-pressed": "false" }, text);
    element.addEventListener("click", (event) => {
      const isOn = element.ariaPressed !== "true";
      element.ariaPressed = String(isOn);
      act(isOn);
      // After a click with the mouse, the keys still steer the game.
      if (event.detail > 0) this.#screen.canvas.focus();
    });
    return element;
  }
}
