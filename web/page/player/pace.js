// Keeps a run's time by the clock, so that the display's refresh rate does not matter.

import { SAMPLE_RATE } from "page/player/protocol.js";

const FRAME_MILLISECONDS = 1000 / 60;
/** On a busy computer a request can take longer than a frame. This much lateness is made up for. */
const MOST_LATE = 4 * FRAME_MILLISECONDS;
/** After a longer gap, the sound goes on from where it stopped. */
const MOST_SAMPLES = SAMPLE_RATE / 4;

const sampleNow = () => Math.floor((performance.now() * SAMPLE_RATE) / 1000);

export class Pace {
  #nextFrame = performance.now();
  #sample = sampleNow();

  /** The milliseconds until the next frame is due. */
  get wait() {
    return this.#nextFrame - performance.now();
  }

  /** The frames that have become due since the last call. A timer may be a millisecond early. */
  takeFrames() {
    const now = performance.now() + 1;
    this.#nextFrame = Math.max(this.#nextFrame, now - MOST_LATE);
    const count = Math.max(0, 1 + Math.floor((now - this.#nextFrame) / FRAME_MILLISECONDS));
    this.#nextFrame += count * FRAME_MILLISECONDS;
    return count;
  }

  /** The samples of sound that have become due since the last call. */
  takeSamples() {
    const before = this.#sample;
    this.#sample = sampleNow();
    return Math.min(this.#sample - before, MOST_SAMPLES);
  }
}
