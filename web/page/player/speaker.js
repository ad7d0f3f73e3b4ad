// Plays the machine's sound, which arrives a frame at a time.

import { SAMPLE_RATE } from "page/player/protocol.js";

/** Playback starts three frames late, so that a late frame leaves no gap. */
const LATENCY = SAMPLE_RATE / 20;
/** The audio device's clock can be slower than the page's. Sound that would wait longer is dropped. */
const MOST_WAITING = SAMPLE_RATE / 3;

export class Speaker {
  isMuted = false;
  /** @type {AudioContext | undefined} */
  #context;
  /** The sample, on the context's clock, at which the next sound starts. */
  #next = 0;

  /** Some browsers start sound only while they handle a click or a key. */
  wake() {
    if (this.#context && this.#context.state !== "running") this.#context.resume().catch(() => {});
  }

  /**
   * @param {Uint8Array | undefined} sound Silence has no bytes.
   * @param {number} samples
   */
  play(sound, samples) {
    if (sound && !this.isMuted && navigator.userActivation?.hasBeenActive !== false) {
      this.#context ??= new AudioContext({ sampleRate: SAMPLE_RATE });
    }
    const context = this.#context;
    if (!context) return;
    const now = Math.ceil(context.currentTime * SAMPLE_RATE);
    if (this.#next <= now || (!sound && this.#next > now + LATENCY)) this.#next = now + LATENCY;
    if (this.#next > now + MOST_WAITING) return;
    if (sound && !this.isMuted) {
      const view = new DataView(sound.buffer, sound.byteOffset, sound.length);
      const buffer = context.createBuffer(2, sound.length / 4, SAMPLE_RATE);
      for (const side of [0, 1]) {
        const levels = buffer.getChannelData(side);
        for (let index = 0; index < levels.length; index++) {
          levels[index] = view.getInt16(4 * index + 2 * side) / 0x8000;
        }
      }
      const source = new AudioBufferSourceNode(context, { buffer });
      source.connect(context.destination);
      source.start(this.#next / SAMPLE_RATE);
    }
    this.#next += samples;
  }

  /** Gives the audio device back, once what is waiting has been played. */
  close() {
    const context = this.#context;
    [this.#context, this.#next] = [undefined, 0];
    if (context) setTimeout(() => context.close(), (2000 * MOST_WAITING) / SAMPLE_RATE);
  }
}
