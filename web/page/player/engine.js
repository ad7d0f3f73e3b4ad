// Where the Uxn machine runs: in the explorer's server, or as WebAssembly in a Worker.

import { ModuleWorker } from "page/site/worker.js";

/**
 * A machine for one run. It takes one request at a time. A failure is an error that the user can read.
 * @typedef {object} Session
 * @property {(request: Uint8Array<ArrayBuffer>) => Promise<Uint8Array>} send
 * @property {() => void} close
 */
/** @typedef {{ open(): Session }} Engine */

/** @type {(url: string) => Engine} */
export const serverEngine = (url) => ({
  open() {
    const headers = { "Play-Session": crypto.getRandomValues(new Uint32Array(4)).join("-") };
    const lost = () => Promise.reject(new Error("The explorer has stopped, and the program too."));
    return {
      async send(body) {
        const response = await fetch(url, { method: "POST", headers, body }).catch(lost);
        if (!response.ok) throw new Error(await response.text());
        return new Uint8Array(await response.arrayBuffer().catch(lost));
      },
      // If this fails, the server has gone, and the session with it.
      close: () => void fetch(url, { method: "POST", headers }).catch(() => {}),
    };
  },
});

/** @type {(wasm: BufferSource | Promise<BufferSource>) => Engine} */
export function workerEngine(wasm) {
  /** @type {Promise<WebAssembly.Module> | undefined} */
  let module;
  return {
    open() {
      module ??= Promise.resolve(wasm).then((bytes) => WebAssembly.compile(bytes));
      const worker = module.then(
        (it) => new ModuleWorker(it, (fault) => `The Uxn machine failed: ${fault}.`),
        () => Promise.reject(new Error("The Uxn machine could not be loaded. Reload the page.")),
      );
      return {
        send: async (request) => (await worker).send(request),
        // If this fails, there is no Worker to end.
        close: () =>
          void worker.then((it) => it.close(new Error("The program was stopped."))).catch(() => {}),
      };
    },
  };
}
