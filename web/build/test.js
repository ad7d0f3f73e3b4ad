// Runs the browser tests against `ublc explore` and against the site, which must both be built. With the
// name of one host it runs only that host's quick share, as CI does.

import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";

/** @type {Record<string, string[]>} These are about the other host. The player's tests try both engines. */
const SKIPPED = { explore: ["site", "player"], site: ["server"] };
/** @type {Record<string, string[]>} */
const QUICK = {
  explore: ["server", "practice", "steppers"],
  site: ["site", "editor", "files", "firefox", "links", "workbench"],
};

const all = readdirSync("tests").flatMap((name) => name.match(/^\w+(?=\.test\.js$)/) ?? []);
const chosen = process.argv[2];

for (const host of chosen ? [chosen] : Object.keys(SKIPPED)) {
  const names = chosen ? QUICK[host] : all.filter((name) => !SKIPPED[host].includes(name));
  const files = names.map((name) => `tests/${name}.test.js`);
  const flags = ["--test", "--test-concurrency=2", "--test-reporter=spec"];
  const { status } = spawnSync(process.execPath, [...flags, ...files], {
    stdio: "inherit",
    env: { ...process.env, UBLC_HOST: host },
  });
  if (status !== 0) process.exitCode = 1;
}
