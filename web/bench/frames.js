// Prints the frames per second of examples/game.ubl, through the server and through WebAssembly.

import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { ROOT, serve, TARGET } from "../tests/explorer.js";
import { modulePath } from "../tests/hosting.js";
import { openPage } from "./browser.js";

const UBLC = process.env.UBLC ?? join(TARGET, "release/ublc");
const WASM = modulePath("player");

/** Runs in the page. A late request runs several frames, and gives one picture for them. */
async function measure() {
  const SECONDS = 5;
  const sleep = (seconds) => new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
  while (!document.querySelector(".player canvas")?.checkVisibility()) await sleep(0.1);
  const key = { key: "ArrowLeft", code: "ArrowLeft" };
  document.querySelector(".player canvas").dispatchEvent(new KeyboardEvent("keydown", key));
  await sleep(1);
  const [times, { putImageData }] = [[], CanvasRenderingContext2D.prototype];
  CanvasRenderingContext2D.prototype.putImageData = function (...all) {
    times.push(performance.now());
    putImageData.apply(this, all);
  };
  const { Pace } = await import("page/player/pace.js");
  const { takeFrames } = Pace.prototype;
  const start = performance.now();
  let frames = 0;
  Pace.prototype.takeFrames = function () {
    const count = takeFrames.call(this);
    frames += count;
    return count;
  };
  await sleep(SECONDS);
  const gaps = times.slice(1).map((time, index) => time - times[index]);
  const rate = (count) => ((1000 * count) / (performance.now() - start)).toFixed(1);
  const longest = `longest gap ${Math.max(...gaps).toFixed(0)} ms`;
  return `${rate(frames)} frames and ${rate(times.length)} pictures a second; ${longest}`;
}

/** Runs in the page. It plays the ROM through the server, and returns it as a download. */
async function play(given) {
  const [{ Player }, { serverEngine }, { standalone }, { fromBase64 }] = await Promise.all(
    ["player", "engine", "standalone", "base64"].map((name) => import(`page/player/${name}.js`)),
  );
  const program = { rom: fromBase64(given.rom), name: "game.ubl" };
  const files = { all: () => [] };
  const player = new Player({ engine: serverEngine("/private/play"), files });
  document.body.replaceChildren(player.element);
  player.start(program);
  return standalone({ ...program, files, wasm: fromBase64(given.wasm) });
}

async function inPage(url, readySelector, work) {
  const page = await openPage(url);
  try {
    while (!(await page.run((it) => Boolean(document.querySelector(it)), readySelector))) {
      await sleep(100);
    }
    await work(page);
  } finally {
    await page.close();
  }
}

const folder = mkdtempSync(join(tmpdir(), "ublc-"));
const [rom, download] = [join(folder, "game.rom"), join(folder, "game.html")];
const server = await serve([], UBLC);
try {
  execFileSync(UBLC, ["build", join(ROOT, "examples/game.ubl"), "-o", rom]);
  await inPage(server.url, ".home", async (page) => {
    const given = { rom: readFileSync(rom, "base64"), wasm: readFileSync(WASM, "base64") };
    writeFileSync(download, await page.run(play, given));
    console.log(`server       ${await page.run(measure)}`);
  });
  await inPage(pathToFileURL(download).href, ".player", async (page) => {
    console.log(`WebAssembly  ${await page.run(measure)}`);
  });
} finally {
  await server.stop();
  rmSync(folder, { recursive: true });
}
