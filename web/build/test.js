// Runs the browser tests against `ublc explore` and against the site, which must both be built.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { text } from "node:stream/consumers";

const all = readdirSync("tests").filter((name) => name.endsWith(".test.js"));
/** Each host skips the file that is about the other. The player's tests try both engines themselves. */
const HOSTS = { explore: ["site.test.js"], site: ["server.test.js", "player.test.js"] };

const runs = Object.entries(HOSTS).map(async ([host, skipped]) => {
  const files = all.filter((name) => !skipped.includes(name)).map((name) => `tests/${name}`);
  const flags = ["--test", "--test-concurrency=1", "--test-reporter=spec"];
  const tests = spawn(process.execPath, [...flags, ...files], {
    stdio: ["ignore", "pipe", "inherit"],
    env: { ...process.env, UBLC_HOST: host },
  });
  const [report, [status]] = await Promise.all([text(tests.stdout), once(tests, "exit")]);
  console.log(`With UBLC_HOST=${host}:\n${report}`);
  if (status !== 0) process.exitCode = 1;
});
await Promise.all(runs);
