// Runs the browser tests against `ublc explore` and against the site, which must both be built. The name of
// one host, `explore` or `site`, leaves out the other. Names of test files after it leave out the rest.

import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";

/** @type {Record<string, string[]>} These are about the other host. The player's tests try both engines. */
const SKIPPED = { explore: ["site", "player"], site: ["server"] };

const all = readdirSync("tests").flatMap((name) => name.match(/^\w+(?=\.test\.js$)/) ?? []);
const [chosen, ...only] = process.argv.slice(2);

for (const host of chosen ? [chosen] : Object.keys(SKIPPED)) {
  const names = only.length > 0 ? only : all.filter((name) => !SKIPPED[host].includes(name));
  const files = names.map((name) => `tests/${name}.test.js`);
  const flags = ["--test", "--test-concurrency=2", "--test-reporter=spec"];
  const { status } = spawnSync(process.execPath, [...flags, ...files], {
    stdio: "inherit",
    env: { ...process.env, UBLC_HOST: host },
  });
  if (status !== 0) process.exitCode = 1;
}
