// The format of a link: `#v=1&tab=grammar&parseStep=3&grammar=…`. People keep links, so every later
// page must read this one. A value that is an object is JSON, deflated, in base64url.

import { fromBase64, tidy, toBase64 } from "page/bytes.js";

const VERSION = "1";
/** A short link can inflate to gigabytes. */
const MOST_BYTES = 8 << 20;

/** @param {Record<string, unknown>} fields */
export async function toLink(fields) {
  const link = new URLSearchParams({ v: VERSION });
  const packed = Object.entries(fields).filter(([, value]) => typeof value === "object");
  for (const [key, value] of Object.entries(fields)) {
    if (typeof value !== "object") link.set(key, String(value));
  }
  for (const [key, value] of packed) link.set(key, await pack(value));
  return `#${link}`;
}

/**
 * @param {string} hash
 * @param {Record<string, unknown>} model Has a value of the right type for each field.
 */
export async function fromLink(hash, model) {
  const link = new URLSearchParams(hash.slice(1));
  if ((link.get("v") ?? VERSION) !== VERSION) throw new Error("it comes from a later ublc");
  /** @type {Record<string, unknown>} */
  const fields = {};
  for (const [key, usual] of Object.entries(model)) {
    const text = link.get(key);
    if (text === null) continue;
    try {
      fields[key] = await read(text, usual);
    } catch {
      throw new Error(`its “${key}” is damaged or cut short`);
    }
  }
  return fields;
}

/** @type {(text: string, usual: unknown) => Promise<unknown>} */
async function read(text, usual) {
  if (typeof usual === "string") return text;
  if (typeof usual === "boolean") return text === "true";
  if (typeof usual === "number") {
    if (!Number.isSafeInteger(Number(text))) throw new RangeError();
    return Number(text);
  }
  const value = await unpack(text);
  const isWhole = Object.keys(usual ?? {}).every((key) => key in value);
  const isText = Object.entries(value).every(
    ([key, it]) => typeof it === "string" || (key === "input" && it === null),
  );
  if (!isWhole || !isText) throw new TypeError();
  return value.text ? { ...value, text: tidy(value.text) } : value;
}

/** @param {unknown} value */
async function pack(value) {
  const json = new Blob([JSON.stringify(value)]).stream();
  const deflated = new Response(json.pipeThrough(new CompressionStream("deflate-raw")));
  const bytes = new Uint8Array(await deflated.arrayBuffer());
  return toBase64(bytes).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/** @param {string} text */
async function unpack(text) {
  const bytes = new Blob([fromBase64(text.replaceAll("-", "+").replaceAll("_", "/"))]).stream();
  const reader = bytes.pipeThrough(new DecompressionStream("deflate-raw")).getReader();
  const chunks = [];
  for (let size = 0, next = await reader.read(); !next.done; next = await reader.read()) {
    size += next.value.length;
    if (size > MOST_BYTES) throw new RangeError();
    chunks.push(next.value);
  }
  return JSON.parse(await new Blob(chunks).text());
}
