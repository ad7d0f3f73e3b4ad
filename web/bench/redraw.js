// The time from a key to the frame that shows its effect in every pane, for each stage. Beside it is
// the time of `ublc build` on the same program, as a whole process.
//
//     cargo build --release && npm --prefix web run bench

import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { ROOT, serve, TARGET } from "../tests/explorer.js";
import { openPage } from "./browser.js";

const PROGRAM = "benches/programs/pack.ubl";
const EDITS = 21;
const ublc = process.env.UBLC ?? join(TARGET, "release/ublc");

/** @type {(name: string, times: number[]) => void} */
function report(name, times) {
  const sorted = times.toSorted((a, b) => a - b).map(Math.round);
  console.log(`| ${name} | ${sorted[times.length >> 1]} | ${sorted.at(-1)} |`);
}

/** Runs in the page. Gives `main` a variable to edit, and returns the stages' names. */
function prepare() {
  const area = document.querySelector(".editor textarea");
  area.value = area.value.replace("act main() {", "$&\n    var _edited: u16 = 0;");
  area.dispatchEvent(new Event("input"));
  return Array.from(document.querySelectorAll(".pane [role=tab]"), (tab) => tab.textContent);
}

/**
 * Runs in the page. No two edits give the same text, so no answer is a kept one.
 * @param {string} digits
 */
async function edit(digits) {
  const area = document.querySelector(".editor textarea");
  const { index, 0: number } = area.value.match(/(?<=_edited: u16 = )\d+/);
  area.focus();
  area.setSelectionRange(index, index + number.length);
  await new Promise((resolve) => setTimeout(resolve, 350));
  const start = performance.now();
  document.execCommand("insertText", false, digits);
  await new Promise((resolve) => {
    const observer = new MutationObserver(() => {
      if (!document.querySelector("[aria-busy]")) resolve(observer.disconnect());
    });
    observer.observe(document.body, { subtree: true, attributeFilter: ["aria-busy"] });
  });
  // A task that is posted from a frame runs once that frame is painted.
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  const time = performance.now() - start;
  if (document.querySelector(".stale, .message")) throw new Error("the edit broke the program");
  return time;
}

const server = await serve([PROGRAM], ublc);
const page = await openPage(server.url);
try {
  // A browser goes on starting for a while after its first page.
  await pause(5000);
  console.log("| Stage | Median, ms | Slowest |\n| --- | ---: | ---: |");
  let number = 1000;
  for (const [index, stage] of (await page.run(prepare)).entries()) {
    await page.run((index) => document.querySelectorAll(".pane [role=tab]")[index].click(), index);
    const times = [];
    while (times.length < EDITS) times.push(await page.run(edit, String(number++)));
    report(stage, times);
  }
} finally {
  await page.close();
  server.stop();
}
const builds = Array.from({ length: EDITS }, () => {
  const start = performance.now();
  execFileSync(ublc, ["build", PROGRAM, "-o", "-"], { cwd: ROOT });
  return performance.now() - start;
});
report("`ublc build`", builds);
