// Times the calls of a WebAssembly module for `cargo bench --bench interpreter -- wasm`. Each line of
// input is a request, as a JSON array of bytes. Each line of output is the seconds and the reply.

import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { exchange } from "../page/site/exchange.js";

const instance = new WebAssembly.Instance(new WebAssembly.Module(readFileSync(process.argv[2])));

/** @type {(request: Uint8Array) => [seconds: number, reply: number[]]} */
function time(request) {
  const start = performance.now();
  const reply = exchange(instance, request);
  return [(performance.now() - start) / 1000, [...reply]];
}

for await (const line of createInterface({ input: process.stdin })) {
  console.log(JSON.stringify(time(Uint8Array.from(JSON.parse(line)))));
}
