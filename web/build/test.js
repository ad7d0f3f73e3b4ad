// Runs the browser tests against `ublc explore` and against the site, which must both be built. With the
// name of one host it runs only that host's share, as CI does. The two shares together have every file.

import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";

/** These files are about one host. The player's tests try both of its engines themselves. */
const ONLY = { explore: ["server"], site: ["site", "player"] };
const SITE_SHARE = ["files", "firefox", "lessons", "workbench"];
const IN_BOTH_SHARES = ["access", "links"];

const all = readdirSync("tests").flatMap((name) => name.match(/^\w+(?=\.test\.js$)/) ?? []);
const chosen = process.argv[2];

for (const host of chosen ? [chosen] : Object.keys(ONLY)) {
  const isSite = host === "site";
  const names = all.filter((name) => {
    if (ONLY.explore.includes(name) || ONLY.site.includes(name)) {
      return ONLY.site.includes(name) === isSite;
    }
    return !chosen || IN_BOTH_SHARES.includes(name) || SITE_SHARE.includes(name) === isSite;
  });
  const files = names.map((name) => `tests/${name}.test.js`);
  const flags = ["--test", "--test-concurrency=2", "--test-reporter=spec"];
  const { status } = spawnSync(process.execPath, [...flags, ...files], {
    stdio: "inherit",
    env: { ...process.env, UBLC_HOST: host },
  });
  if (status !== 0) process.exitCode = 1;
}
