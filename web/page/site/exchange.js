// Calls a module of `crates/wasm`. Workers get this function as text, and Node.js imports it, so it uses
// nothing from outside itself.

/** @type {(instance: WebAssembly.Instance, request: Uint8Array) => Uint8Array<ArrayBuffer>} */
export function exchange(instance, request) {
  /** @type {any} */
  const { memory, buffer, answer } = instance.exports;
  /** @param {number} length */
  const shared = (length) => {
    // The call may grow the memory, so it comes first. An address over 2 GiB arrives as a negative number.
    const address = buffer(length) >>> 0;
    return new Uint8Array(memory.buffer, address, length);
  };
  shared(request.length).set(request);
  return shared(answer()).slice();
}
