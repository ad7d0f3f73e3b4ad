// Runs the core as WebAssembly in a Worker, one question at a time. A Worker that is stopped or has
// failed is replaced. It holds only caches, so nothing is lost.

import { trusted } from "page/site/trust.js";

/** This runs in the Worker, so it can use nothing from outside itself. */
function serve() {
  /** @type {Promise<any>} */
  let instance;
  self.onmessage = async ({ data }) => {
    if (typeof data !== "string") {
      instance = WebAssembly.instantiate(data);
      return;
    }
    try {
      const { memory, buffer, answer } = (await instance).exports;
      const question = new TextEncoder().encode(data);
      const address = buffer(question.length) >>> 0;
      new Uint8Array(memory.buffer, address, question.length).set(question);
      const length = answer();
      const start = buffer(length) >>> 0;
      postMessage({
        answer: new TextDecoder().decode(new Uint8Array(memory.buffer, start, length)),
      });
    } catch (error) {
      postMessage({ fault: String(error) });
    }
  };
}

/** @param {string} fault */
function explain(fault) {
  return /call stack|recursion/i.test(fault)
    ? "This text is nested too deeply for the browser. Your text is still here."
    : `ublc ran out of memory on this text, or has a bug (${fault}). Your text is still here.`;
}

export class Core {
  /** @type {Worker | null} */
  #worker = null;
  /** @type {Promise<unknown>} Settles when the last question in the queue has. */
  #last = Promise.resolve();
  #script = URL.createObjectURL(new Blob([`(${serve})()`], { type: "text/javascript" }));

  /** @param {Promise<ArrayBuffer>} bytes */
  constructor(bytes) {
    this.module = bytes.then((it) => WebAssembly.compile(it));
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
    if (!this.#worker) {
      this.#worker = new Worker(trusted(this.#script));
      this.#worker.postMessage(module);
    }
    const worker = this.#worker;
    try {
      return await new Promise((resolve, reject) => {
        signal.addEventListener("abort", () => reject(signal.reason));
        worker.onerror = (event) => reject(new Error(explain(event.message)));
        worker.onmessage = ({ data }) =>
          data.fault ? reject(new Error(explain(data.fault))) : resolve(data.answer);
        worker.postMessage(question);
      });
    } catch (error) {
      worker.terminate();
      this.#worker = null;
      throw error;
    }
  }
}
