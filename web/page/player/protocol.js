// Writes requests to the Uxn machine and reads its replies. crates/player/src/protocol.rs defines them.

export const SAMPLE_RATE = 44_100;

/** The kinds of control. */
export const [BUTTONS, KEY, POINTER, MOUSE_BUTTONS, SCROLL] = [0, 1, 2, 3, 4];

/** @typedef {[kind: number, x: number, y: number]} Control */
/** @typedef {{ width: number, height: number, palette: Uint8Array, colours: Uint8Array }} Picture */
/** @typedef {ReturnType<typeof readReply>} Reply */

const [encoder, decoder] = [new TextEncoder(), new TextDecoder("utf-8", { ignoreBOM: true })];

/** @param {number} value */
const short = (value) => [(value >> 8) & 0xff, value & 0xff];

/** @param {[tag: string, ...parts: ArrayLike<number>[]][]} records */
function join(records) {
  /** @param {ArrayLike<number>[]} parts */
  const lengthOf = (parts) => parts.reduce((sum, part) => sum + part.length, 0);
  const pieces = records.flatMap(([tag, ...parts]) => {
    const length = lengthOf(parts);
    return [[tag.charCodeAt(0), ...short(length >> 16), ...short(length)], ...parts];
  });
  const bytes = new Uint8Array(lengthOf(pieces));
  let offset = 0;
  for (const piece of pieces) {
    bytes.set(piece, offset);
    offset += piece.length;
  }
  return bytes;
}

function localTime() {
  const now = new Date();
  const year = now.getFullYear();
  // One of January and July is in winter, on either side of the equator.
  const winter = Math.max(...[0, 6].map((month) => new Date(year, month).getTimezoneOffset()));
  const clock = [now.getHours(), now.getMinutes(), now.getSeconds()];
  const isSummer = now.getTimezoneOffset() < winter;
  return [...short(year), now.getMonth() + 1, now.getDate(), ...clock, Number(isSummer)];
}

/**
 * @param {Uint8Array} rom
 * @param {[name: string, bytes: Uint8Array][]} files
 * @param {string[]} words The program's arguments.
 * @param {boolean} checksStacks
 * @param {string} [checks] The table of a checked ROM.
 */
export function startRequest(rom, files, words, checksStacks, checks) {
  /** @type {Parameters<typeof join>[0]} */
  const records = [
    ["R", rom],
    ["T", localTime()],
  ];
  for (const [name, bytes] of files) records.push(["W", encoder.encode(`${name}\0`), bytes]);
  for (const word of words) records.push(["A", encoder.encode(word)]);
  if (checksStacks) records.push(["C"]);
  if (checks) records.push(["K", encoder.encode(checks)]);
  return join(records);
}

/**
 * @param {number} samples The time since the last request.
 * @param {number} frames
 * @param {Control[]} controls They come before the first of those frames.
 * @param {{ bytes: Uint8Array, ends: boolean } | null} input
 */
export function advanceRequest(samples, frames, controls, input) {
  /** @type {Parameters<typeof join>[0]} */
  const records = [
    ["T", localTime()],
    ["P", short(samples)],
  ];
  if (frames > 0) {
    records.push(["F", controls.flatMap(([kind, x, y]) => [kind, ...short(x), ...short(y)])]);
    records.push(["L", [frames - 1]]);
  }
  if (input) records.push(["I", input.bytes]);
  if (input?.ends) records.push(["Z"]);
  return join(records);
}

/** @param {Uint8Array} bytes */
export function readReply(bytes) {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  /** @type {Record<string, Uint8Array | undefined>} */
  const records = {};
  /** @type {[name: string, bytes: Uint8Array | null][]} A deleted file has no bytes. */
  const files = [];
  for (let offset = 0; offset < bytes.length; ) {
    const tag = String.fromCharCode(bytes[offset]);
    const content = bytes.subarray(offset + 5, offset + 5 + view.getUint32(offset + 1));
    offset += 5 + content.length;
    if (tag === "W") {
      const zero = content.indexOf(0);
      files.push([decoder.decode(content.subarray(0, zero)), content.slice(zero + 1)]);
    } else if (tag === "D") files.push([decoder.decode(content), null]);
    else records[tag] = content;
  }
  /** @param {number} bit */
  const status = (bit) => Boolean(((records.S?.[0] ?? 0) >> bit) & 1);
  return {
    isBusy: status(0),
    needsFrames: status(1),
    usesScreen: status(2),
    usesMouse: status(3),
    wantsInput: status(4),
    picture: records.P && readPicture(records.P),
    sound: records.A,
    output: records.O,
    files,
    exitStatus: records.X?.[0],
    fault: records["!"] && decoder.decode(records["!"]),
    cause: records["?"] && decoder.decode(records["?"]),
  };
}

/** @type {(bytes: Uint8Array) => Picture} */
const readPicture = (bytes) => ({
  width: (bytes[0] << 8) | bytes[1],
  height: (bytes[2] << 8) | bytes[3],
  palette: bytes.subarray(4, 16),
  colours: bytes.subarray(16),
});
