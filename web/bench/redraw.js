// The time from a key to the frame that shows its effect in every pane, for each stage. Beside it is
// the time of `ublc build` on the same program, as a whole process.
//
//     cargo build --release && npm --prefix web run bench

import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { Explorer, launch, ROOT, serve } from "../tests/explorer.js";

const PROGRAM = "benches/programs/pack.ubl";
const EDITS = 15;
const ublc = process.env.UBLC ?? join(ROOT, "target/release/ublc");

const median = (times) => times.toSorted((a, b) => a - b)[times.length >> 1];
const row = (name, times) =>
  console.log(`| ${name} | ${median(times).toFixed(0)} | ${Math.max(...times).toFixed(0)} |`);

/** Runs in the page. No two edits give the same text, so no answer is a kept one. */
async function edit(digits) {
  const area = document.querySelector(".editor textarea");
  const { index, 0: number } = area.value.match(/(?<=act main\(\) \{\s+var _edit: u16 = )\d+/);
  area.focus();
  area.setSelectionRange(index, index + number.length);
  await new Promise((resolve) => setTimeout(resolve, 250));
  const start = performance.now();
  document.execCommand("insertText", false, digits);
  await new Promise((resolve) => {
    const check = () => !document.querySelector("[aria-busy]") && resolve();
    new MutationObserver(check).observe(document.body, {
      subtree: true,
      attributeFilter: ["aria-busy"],
    });
  });
  // A task that is posted from a frame runs once that frame is painted.
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  if (document.querySelector(".stale, .message")) throw new Error("the edit broke the program");
  return performance.now() - start;
}

const [server, browser] = [await serve([PROGRAM], ublc), await launch()];
try {
  const it = new Explorer(await browser.newPage({ viewport: { width: 1280, height: 720 } }));
  await it.page.goto(server.url);
  await it.settle();
  const text = await it.editor.inputValue();
  await it.write("Program", text.replace("act main() {", "$&\n    var _edit: u16 = 0;"));
  console.log("| Stage, over Uxntal at -O2 | Median, ms | Slowest |\n| --- | ---: | ---: |");
  let number = 1000;
  for (const stage of await it.texts("[role=tab]")) {
    await it.tab(stage);
    const times = [];
    while (times.length < EDITS) times.push(await it.page.evaluate(edit, String(number++)));
    row(stage, times);
  }
  const builds = Array.from({ length: EDITS }, () => {
    const start = performance.now();
    execFileSync(ublc, ["build", PROGRAM, "-o", "-"], { cwd: ROOT });
    return performance.now() - start;
  });
  row("`ublc build`", builds);
} finally {
  await browser.close();
  server.stop();
}
