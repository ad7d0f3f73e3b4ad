// A bare Chromium. A test driver would watch every request and frame, and that takes processor time
// from what is being measured.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { chromiumPath } from "../tests/explorer.js";

const FLAGS = [
  "--headless",
  "--remote-debugging-pipe",
  "--disable-gpu",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
];

/** @param {string} url */
export async function openPage(url) {
  const profile = mkdtempSync(join(tmpdir(), "ublc-"));
  const stdio = ["ignore", "ignore", "ignore", "pipe", "pipe"];
  const browser = spawn(chromiumPath(), [...FLAGS, `--user-data-dir=${profile}`, "about:blank"], {
    stdio,
  });
  const waiting = [];
  let unread = "";
  browser.stdio[4].on("data", (chunk) => {
    const messages = (unread + chunk).split("\0");
    unread = messages.pop();
    for (const message of messages.map((text) => JSON.parse(text))) waiting[message.id]?.(message);
  });
  const send = async (method, params, sessionId) => {
    const { result, error } = await new Promise((resolve) => {
      const id = waiting.push(resolve) - 1;
      browser.stdio[3].write(`${JSON.stringify({ id, method, params, sessionId })}\0`);
    });
    if (error ?? result.exceptionDetails) throw new Error(JSON.stringify(error ?? result));
    return result;
  };
  const { targetId } = await send("Target.createTarget", { url: "about:blank" });
  const { sessionId } = await send("Target.attachToTarget", { targetId, flatten: true });
  const size = { width: 1280, height: 720, deviceScaleFactor: 1, mobile: false };
  await send("Emulation.setDeviceMetricsOverride", size, sessionId);
  const visit = (url) => send("Page.navigate", { url }, sessionId);
  await visit(url);
  return {
    visit,
    /** Runs a function in the page. */
    async run(work, argument) {
      const expression = `(${work})(${JSON.stringify(argument)})`;
      const params = { expression, awaitPromise: true, returnByValue: true };
      return (await send("Runtime.evaluate", params, sessionId)).result.value;
    },
    async close() {
      await Promise.all([once(browser, "exit"), send("Browser.close")]);
      rmSync(profile, { recursive: true, maxRetries: 5 });
    },
  };
}
