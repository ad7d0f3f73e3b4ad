// Where the Uxn machine runs: in the explorer's server, or as WebAssembly in a Worker.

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

/** @type {(wasm: ArrayBuffer | Uint8Array | Promise<ArrayBuffer | Uint8Array>) => Engine} */
export const workerEngine = (wasm) => ({
  open() {
    const worker = new Worker(workerAddress());
    const loaded = Promise.resolve(wasm).then(
      (bytes) => worker.postMessage(bytes),
      () => Promise.reject(new Error("The Uxn machine could not be loaded. Reload the page.")),
    );
    /** @type {{ resolve(reply: Uint8Array): void, reject(error: Error): void } | undefined} */
    let waiting;
    /** @type {Error | undefined} */
    let failure;
    /** @param {string} reason */
    const fail = (reason) => {
      failure = new Error(reason);
      waiting?.reject(failure);
    };
    worker.onmessage = ({ data }) =>
      typeof data === "string" ? fail(`The Uxn machine failed: ${data}.`) : waiting?.resolve(data);
    worker.onerror = () => fail("This browser could not start the Uxn machine.");
    return {
      async send(request) {
        await loaded;
        if (failure) throw failure;
        worker.postMessage(request, [request.buffer]);
        return new Promise((resolve, reject) => {
          waiting = { resolve, reject };
        });
      },
      close() {
        worker.terminate();
        fail("The program was stopped.");
      },
    };
  },
});

/** The Worker's whole script, so it may use nothing else in this file. It first gets the module. */
function serve() {
  /** @type {Promise<any> | undefined} */
  let machine;
  self.onmessage = async ({ data }) => {
    if (!machine) {
      machine = WebAssembly.instantiate(/** @type {ArrayBuffer} */ (data));
      return;
    }
    try {
      const { memory, buffer, answer } = (await machine).instance.exports;
      /** @param {number} length */
      const shared = (length) => {
        // The call may grow the memory, so it comes first.
        const address = buffer(length);
        return new Uint8Array(memory.buffer, address, length);
      };
      shared(data.length).set(data);
      const reply = shared(answer()).slice();
      postMessage(reply, { transfer: [reply.buffer] });
    } catch (error) {
      postMessage(error instanceof Error ? error.message : String(error));
    }
  };
}

/** @type {string | undefined} */
let address;

function workerAddress() {
  if (address) return address;
  const url = URL.createObjectURL(new Blob([`(${serve})()`], { type: "text/javascript" }));
  const { trustedTypes } = /** @type {any} */ (globalThis);
  const policy = trustedTypes?.createPolicy("ublc-player", { createScriptURL: () => url });
  address = /** @type {string} */ (policy?.createScriptURL(url) ?? url);
  return address;
}
