// Gets answers: from the server, from the site's Worker, or in a handout from the page itself.

import { cameWithSecret, secretQuery } from "page/secret.js";
import { Core } from "page/site/core.js";
import { keepForOffline } from "page/site/offline.js";

/** @import { File, QuestionSubject, Start, Topic } from "page/answers.js" */
/** @typedef {Partial<Omit<QuestionSubject, "file"> & { file: File }>} Subject */

/**
 * @type {{
 *   start: Start,
 *   answers: { keys: Record<string, number>, texts: string[] } | null,
 *   site?: { core: string, decompress: string, player: string },
 * }}
 */
const given = JSON.parse(document.getElementById("given")?.textContent ?? "");

/** There is no answer, for a reason that the user should read. */
export class Declined extends Error {
  isTooLarge = false;
}

export const isHandout = given.answers !== null;
export const isSite = given.site !== undefined;

/** @param {string} name */
async function fetchModule(name) {
  const response = await fetch(name).catch(() => null);
  if (response?.ok) return response.arrayBuffer();
  throw new Declined(
    "The compiler could not be loaded. Check the connection, and reload the page.",
  );
}

const core =
  given.site && new Core(fetchModule(given.site.core), fetchModule(given.site.decompress));
/** It is fetched now, because a new version of the site would remove it. */
export const playerModule = given.site && fetchModule(given.site.player);
if (core) Promise.all([core.module, playerModule]).then(keepForOffline, () => {});

/** What the page opens with, and why that lacks the user's files if it does. */
export const { start, whyNoFiles } = await open();

/** @returns {Promise<{ start: Start, whyNoFiles: string }>} */
async function open() {
  let { start } = given;
  // A reload has no secret in its address, so the page came without the user's files. It also does
  // if the file is gone, and then this request gets the reason.
  if (!isHandout && !isSite && secretQuery && (!cameWithSecret || start.withholds_files)) {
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

/** The text of the last question that had one. */
let latest = "";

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
  latest = subject.file?.text ?? latest;
  const answer =
    kept.get(key) ?? (isHandout ? lookUp(key) : send(key, subject.file?.text)).then(read);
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
  if (!answer?.declined) return answer;
  throw Object.assign(new Declined(answer.declined), { isTooLarge: answer.is_too_large });
}

/** @param {string} key */
async function lookUp(key) {
  const text = given.answers?.texts[given.answers.keys[key]];
  if (text) return text;
  throw new Declined("This handout does not hold that.");
}

/** Work on a text that has changed since is stopped, once it has taken this many milliseconds. */
const PATIENCE = 300;
/** @type {Map<AbortController, string | undefined>} The open questions, each with the text that it is about. */
const pending = new Map();

export function stopWork() {
  for (const stopper of pending.keys()) stopper.abort();
}

/** @type {(body: string, text: string | undefined) => Promise<string>} */
async function send(body, text) {
  for (const [other, about] of pending) {
    if (text !== undefined && about !== undefined && about !== text) {
      // An undo may bring the old text back meanwhile.
      setTimeout(() => about !== latest && other.abort(), PATIENCE);
    }
  }
  const stopper = new AbortController();
  pending.set(stopper, text);
  try {
    return await (core ? core.answer(body, stopper.signal) : post(body, stopper.signal));
  } catch (error) {
    // The same question may well have an answer later.
    kept.delete(body);
    if (stopper.signal.aborted) throw new Declined("The work was stopped.");
    throw new Declined(error instanceof Error ? error.message : String(error));
  } finally {
    pending.delete(stopper);
  }
}

/** @type {(body: string, signal: AbortSignal) => Promise<string>} */
async function post(body, signal) {
  const request = fetch(`/private/answer${secretQuery}`, { method: "POST", body, signal });
  const response = await request.catch(() => {
    throw new Error("The explorer has stopped. Start it again; your text is still here.");
  });
  if (response.ok) return response.text();
  throw new Error(await response.text());
}
