// Runs the core as WebAssembly in a Worker, one question at a time. A Worker that is stopped or has
// failed is replaced. It holds only caches, so nothing is lost.

import { ModuleWorker } from "page/site/worker.js";

/** @param {string} fault */
function explain(fault) {
  return /call stack|recursion/i.test(fault)
    ? "This text is nested too deeply for the browser. Your text is still here."
    : `ublc ran out of memory on this text, or has a bug (${fault}). Your text is still here.`;
}

/** @type {(compressed: Promise<ArrayBuffer>, decompressor: Promise<ArrayBuffer>) => Promise<WebAssembly.Module>} */
async function load(compressed, decompressor) {
  /** @param {string} fault */
  const damaged = (fault) => `The compiler could not be loaded (${fault}). Reload the page.`;
  const starting = decompressor.then(
    async (it) => new ModuleWorker(await WebAssembly.compile(it), damaged),
  );
  const [worker, bytes] = await Promise.all([starting, compressed]);
  const module = await worker.send(new Uint8Array(bytes));
  worker.close(new Error("The compiler is loaded."));
  return WebAssembly.compile(module).catch(() =>
    Promise.reject(new Error(damaged("its file is damaged"))),
  );
}

export class Core {
  /** @type {ModuleWorker | null} */
  #worker = null;
  /** @type {Promise<unknown>} Settles when the last question in the queue has. */
  #last = Promise.resolve();

  /**
   * @param {Promise<ArrayBuffer>} compressed
   * @param {Promise<ArrayBuffer>} decompressor
   */
  constructor(compressed, decompressor) {
    this.module = load(compressed, decompressor);
  }

  /** @type {(question: string, signal: AbortSignal) => Promise<string>} */
  answer(question, signal) {
    const answer = this.#last.then(() => this.#work(question, signal));
    this.#last = answer.catch(() => {});
    return answer;
  }

  /** @type {(question: string, signal: AbortSignal) => Promise<string>} */
  async #work(question, signal) {
    const module = await this.module;
    signal.throwIfAborted();
    if (!this.#worker || this.#worker.hasEnded) this.#worker = new ModuleWorker(module, explain);
    const worker = this.#worker;
    const stop = () => worker.close(signal.reason);
    signal.addEventListener("abort", stop);
    try {
      return new TextDecoder().decode(await worker.send(new TextEncoder().encode(question)));
    } finally {
      signal.removeEventListener("abort", stop);
    }
  }
}
