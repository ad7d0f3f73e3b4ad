// Runs the browser tests against `ublc explore` and then against the site, which must both be built.

import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";

const all = readdirSync("tests").filter((name) => name.endsWith(".test.js"));
/** Each host skips the file that is about the other. The player's tests try both engines themselves. */
const HOSTS = { explore: ["site.test.js"], site: ["server.test.js", "player.test.js"] };

for (const [host, skipped] of Object.entries(HOSTS)) {
  const files = all.filter((name) => !skipped.includes(name)).map((name) => `tests/${name}`);
  const { status } = spawnSync(process.execPath, ["--test", "--test-concurrency=1", ...files], {
    stdio: "inherit",
    env: { ...process.env, UBLC_HOST: host },
  });
  if (status !== 0) process.exitCode = 1;
}
