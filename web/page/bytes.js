// Converts between bytes and the texts that stand for them.

export { fromBase64, toBase64 } from "page/player/base64.js";

/**
 * Returns the text, or `undefined` if the bytes are not text.
 * @param {Uint8Array} bytes
 */
export function decode(bytes) {
  try {
    const text = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
    return text.includes("\0") ? undefined : text;
  } catch {
    return undefined;
  }
}

/**
 * An editor has one kind of line end, and no byte order mark.
 * @param {string} text
 */
export const tidy = (text) => text.replace(/^\ufeff/, "").replace(/\r\n?/g, "\n");
