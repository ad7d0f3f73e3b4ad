// Gets answers: from the server, or in a handout from the page itself.

import { cameWithSecret, secretQuery } from "page/secret.js";

/** @import { File, Start, Topic } from "page/answers.js" */
/** @typedef {{ file?: Partial<File>, dialect?: string, drops_assertions?: boolean }} Subject */

/** @type {{ start: Start, answers: { keys: Record<string, number>, texts: string[] } | null }} */
const given = JSON.parse(document.getElementById("given")?.textContent ?? "");

export const isHandout = given.answers !== null;

/** What the page opens with, and why that lacks the user's files if it does. */
export const { start, whyNoFiles } = await open();

/** @returns {Promise<{ start: Start, whyNoFiles: string }>} */
async function open() {
  let { start } = given;
  // A reload has no secret in its address, so the page came without the user's files.
  if (!isHandout && secretQuery && !cameWithSecret) {
    try {
      const response = await fetch(`/private/start${secretQuery}`);
      if (!response.ok) throw new Error(await response.text());
      start = await response.json();
    } catch (error) {
      const cause = error instanceof Error && error.message;
      return { start, whyNoFiles: `Your file is not open: ${cause}` };
    }
  }
  const advice = "For your own files, open the address that ublc explore printed";
  return { start, whyNoFiles: start.withholds_files ? advice : "" };
}

/** There is no answer, for a reason that the user should read. */
export class Declined extends Error {}

const MOST_KEPT = 40;
/** @type {Map<string, Promise<unknown>>} The latest used is last. */
const kept = new Map();

/**
 * The same question gives the same object for as long as it is kept, so a view can tell that it
 * has nothing new to draw.
 * @param {Subject} subject
 * @param {Topic} topic
 * @returns {Promise<any>}
 */
export function ask(subject, topic) {
  const key = isHandout
    ? JSON.stringify(topic, Object.keys(topic).sort())
    : JSON.stringify({ subject, topic }, wellFormed);
  const answer = kept.get(key) ?? (isHandout ? lookUp(key) : post(key)).then(read);
  kept.delete(key);
  kept.set(key, answer);
  if (kept.size > MOST_KEPT) kept.delete(kept.keys().next().value ?? "");
  return answer;
}

/** @type {(key: string, value: unknown) => unknown} */
const wellFormed = (_, value) => (typeof value === "string" ? value.toWellFormed() : value);

/** @param {string} text */
function read(text) {
  const answer = JSON.parse(text);
  if (answer.declined) throw new Declined(answer.declined);
  return answer;
}

/** @param {string} key */
async function lookUp(key) {
  const text = given.answers?.texts[given.answers.keys[key]];
  if (text) return text;
  throw new Declined("This handout does not hold that. `ublc explore` shows it.");
}

/** @param {string} body */
async function post(body) {
  let reason = "The explorer has stopped. Start `ublc explore` again; your text is still here.";
  try {
    const response = await fetch(`/private/answer${secretQuery}`, { method: "POST", body });
    if (response.ok) return await response.text();
    reason = await response.text();
  } catch {
    // The same question may well have an answer later.
    kept.delete(body);
  }
  throw new Declined(reason);
}
