// Keeps a run's time by the clock, so that the display's refresh rate does not matter.

import { SAMPLE_RATE } from "page/player/protocol.js";

const FRAME_MILLISECONDS = 1000 / 60;
/**
 * A browser's timers are often a little late, and that much is made up for. A slow program does not
 * catch up, so it runs at an even speed.
 */
const MOST_LATE = 2 * FRAME_MILLISECONDS;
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

  countFrame() {
    const earliest = performance.now() - MOST_LATE;
    this.#nextFrame = Math.max(this.#nextFrame, earliest) + FRAME_MILLISECONDS;
  }

  /** The samples of sound that have become due since the last call. */
  takeSamples() {
    const before = this.#sample;
    this.#sample = sampleNow();
    return Math.min(this.#sample - before, MOST_SAMPLES);
  }
}
