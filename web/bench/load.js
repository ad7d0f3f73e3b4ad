// The size of the site, and the time from a first visit to the first answer. The site must be built.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { linkFor, SITE, serveSite } from "../tests/hosting.js";
import { openPage } from "./browser.js";

const VISITS = 5;

for (const [method, compress] of Object.entries({ gzip: gzipSync, Brotli: brotliCompressSync })) {
  const sizes = readdirSync(SITE).map((name) => {
    const kilobytes = Math.round(compress(readFileSync(join(SITE, name))).length / 1000);
    console.log(`${name}: ${kilobytes} KB with ${method}`);
    return kilobytes;
  });
  console.log(`In all: ${sizes.reduce((sum, size) => sum + size)} KB with ${method}`);
}

/** Runs in the page. Its clock starts when the visit does. */
async function firstAnswer() {
  while (!document.querySelector(".pane:not(.source) :is(table, .node)")) {
    await new Promise((resolve) => setTimeout(resolve, 10));
  }
  return performance.now();
}

for (const file of ["examples/grammars/expression.txt", "examples/squares.ubl"]) {
  const times = [];
  while (times.length < VISITS) {
    // Each visit has a new browser with no cache, which has finished starting.
    const [site, page] = [await serveSite(), await openPage("about:blank")];
    await pause(3000);
    await page.visit(site.url + linkFor([file]));
    times.push(Math.round(await page.run(firstAnswer)));
    await page.close();
    site.stop();
  }
  console.log(`${file}: the first answer after ${times.toSorted((a, b) => a - b).join(", ")} ms`);
}
