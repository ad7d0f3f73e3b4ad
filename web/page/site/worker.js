// Runs a module of `crates/wasm` in a Worker, one request at a time.

import { exchange } from "page/site/exchange.js";
import { trusted } from "page/site/trust.js";

/**
 * The Worker's whole script, so it can use nothing else in this file. Its first message is the module.
 * @param {typeof exchange} call
 */
function serve(call) {
  /** @type {Promise<WebAssembly.Instance> | undefined} */
  let instance;
  self.onmessage = async ({ data }) => {
    if (!instance) {
      instance = WebAssembly.instantiate(/** @type {WebAssembly.Module} */ (data));
      return;
    }
    try {
      const reply = call(await instance, data);
      postMessage(reply, { transfer: [reply.buffer] });
    } catch (error) {
      postMessage(error instanceof Error ? error.message : String(error));
    }
  };
}

/** @type {string | undefined} */
let script;

export class ModuleWorker {
  #worker;
  /** @type {{ resolve(reply: Uint8Array<ArrayBuffer>): void, reject(error: unknown): void } | undefined} */
  #waiting;
  /** @type {unknown} Why the Worker has ended, if it has. */
  #end;

  /**
   * @param {WebAssembly.Module} module
   * @param {(fault: string) => string} explain Words a failure for the user.
   */
  constructor(module, explain) {
    script ??= URL.createObjectURL(
      new Blob([`(${serve})(${exchange})`], { type: "text/javascript" }),
    );
    this.#worker = new Worker(trusted(script));
    /** @param {string} fault */
    const fail = (fault) => this.close(new Error(explain(fault)));
    this.#worker.onerror = (event) => fail(event.message ?? "the browser cannot start it");
    this.#worker.onmessage = ({ data }) =>
      typeof data === "string" ? fail(data) : this.#waiting?.resolve(data);
    this.#worker.postMessage(module);
  }

  get hasEnded() {
    return this.#end !== undefined;
  }

  /** @type {(request: Uint8Array<ArrayBuffer>) => Promise<Uint8Array<ArrayBuffer>>} */
  send(request) {
    if (this.hasEnded) return Promise.reject(this.#end);
    this.#worker.postMessage(request, [request.buffer]);
    return new Promise((resolve, reject) => {
      this.#waiting = { resolve, reject };
    });
  }

  /** @param {unknown} reason The open request fails with this, and so do all later ones. */
  close(reason) {
    this.#worker.terminate();
    this.#end ??= reason;
    this.#waiting?.reject(this.#end);
  }
}
