// The time from a key to the frame that shows its effect in every pane, for each stage, with `ublc explore`
// and on the site. Beside it is the time of `ublc build` on the same program, as a whole process.
//
//     cargo build --release && npm --prefix web run site && npm --prefix web run bench

import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { ROOT, serve, TARGET } from "../tests/explorer.js";
import { linkFor, serveSite } from "../tests/hosting.js";
import { openPage } from "./browser.js";

const PROGRAM = "benches/programs/pack.ubl";
const EDITS = 11;
const ublc = process.env.UBLC ?? join(TARGET, "release/ublc");

/** @param {number[]} times */
const median = (times) => Math.round(times.toSorted((a, b) => a - b)[times.length >> 1]);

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
  await new Promise((resolve) => setTimeout(resolve, 300));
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

/**
 * Returns the median time for each stage.
 * @param {string} url
 */
async function measure(url) {
  const [page, medians] = [await openPage(url), new Map()];
  try {
    // A browser goes on starting for a while after its first page.
    await pause(5000);
    let number = 1000;
    for (const [index, stage] of (await page.run(prepare)).entries()) {
      await page.run(
        (index) => document.querySelectorAll(".pane [role=tab]")[index].click(),
        index,
      );
      const times = [];
      while (times.length < EDITS) times.push(await page.run(edit, String(number++)));
      medians.set(stage, median(times));
    }
    return medians;
  } finally {
    await page.close();
  }
}

const [server, site] = [await serve([PROGRAM], ublc), await serveSite()];
const native = await measure(server.url).finally(server.stop);
const browser = await measure(site.url + linkFor([PROGRAM])).finally(site.stop);
console.log("| Stage | `ublc explore`, ms | The site, ms | Ratio |\n| --- | ---: | ---: | ---: |");
for (const [stage, time] of native) {
  const other = browser.get(stage);
  console.log(`| ${stage} | ${time} | ${other} | ${(other / time).toFixed(2)} |`);
}
const builds = Array.from({ length: EDITS }, () => {
  const start = performance.now();
  execFileSync(ublc, ["build", PROGRAM, "-o", "-"], { cwd: ROOT });
  return performance.now() - start;
});
console.log(`| \`ublc build\` | ${median(builds)} | | |`);
