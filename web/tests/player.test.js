// The player, with the machine in the explorer's server and in a downloaded file.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { pathToFileURL } from "node:url";
import { launch, ROOT, scratch, serve, TARGET } from "./explorer.js";
import { modulePath } from "./hosting.js";

const UBLC = process.env.UBLC ?? join(TARGET, "debug/ublc");
const WASM = readFileSync(modulePath("player"));
const DESKTOP = { viewport: { width: 1280, height: 720 } };
const PHONE = { viewport: { width: 390, height: 720 }, hasTouch: true, isMobile: true };

let browser, server, explorer;
before(async () => {
  [browser, server] = await Promise.all([launch(), serve([])]);
  explorer = await browser.newPage();
  await explorer.goto(server.url);
});
after(() => Promise.all([browser.close(), server.stop()]));

const example = (name) => readFileSync(join(ROOT, `examples/${name}.ubl`), "utf8");

function compile(context, text) {
  const folder = scratch(context);
  const [source, rom] = [join(folder, "main.ubl"), join(folder, "main.rom")];
  writeFileSync(source, text);
  execFileSync(UBLC, ["build", source, "-o", rom], { stdio: "pipe" });
  return [...readFileSync(rom)];
}

/** The test fails if the page logs an error, or asks anything of anyone but `own`. */
async function newPage(context, own, device = DESKTOP) {
  const [page, errors] = [await browser.newPage(device), []];
  page.on("console", (it) => it.type() === "error" && errors.push(it.text()));
  page.on("pageerror", (error) => errors.push(error.stack));
  page.on("request", (it) => {
    if (![own, "data:", "blob:"].some((start) => it.url().startsWith(start))) errors.push(it.url());
  });
  context.after(async () => {
    await page.close();
    assert.deepEqual(errors, []);
  });
  return page;
}

async function throughServer(context, text, { device, input = null, endsInput } = {}) {
  const page = await newPage(context, new URL(server.url).origin, device);
  await page.goto(server.url);
  await page.waitForSelector(".home");
  await page.evaluate(
    async ({ rom, ...rest }) => {
      const { Player } = await import("page/player/player.js");
      const { serverEngine } = await import("page/player/engine.js");
      const kept = new Map();
      const files = {
        all: () => [...kept],
        write: (name, bytes) => kept.set(name, bytes),
        remove: (name) => kept.delete(name),
      };
      window.player = new Player({ engine: serverEngine("/private/play"), files });
      document.body.replaceChildren(player.element);
      player.start({ rom: Uint8Array.from(rom), name: "main.ubl", ...rest });
    },
    { rom: compile(context, text), input, endsInput },
  );
  return new Playing(page);
}

async function downloaded(context, text, { device, name = "main.ubl", files = {}, wasm } = {}) {
  const html = await explorer.evaluate(
    async ({ rom, name, files, wasm }) => {
      const { standalone } = await import("page/player/standalone.js");
      const { fromBase64 } = await import("page/player/base64.js");
      const all = () =>
        Object.entries(files).map(([it, text]) => [it, new TextEncoder().encode(text)]);
      return standalone({
        rom: Uint8Array.from(rom),
        name,
        files: { all },
        wasm: fromBase64(wasm),
      });
    },
    { rom: compile(context, text), name, files, wasm: (wasm ?? WASM).toString("base64") },
  );
  const file = join(scratch(context), "program.html");
  writeFileSync(file, html);
  const page = await newPage(context, pathToFileURL(file).href, device);
  await page.goto(pathToFileURL(file).href);
  return new Playing(page);
}

class Playing {
  constructor(page) {
    this.page = page;
    this.screen = page.getByRole("application");
    this.output = page.getByRole("log", { name: "Output" });
    this.input = page.getByRole("textbox", { name: "Input", exact: true });
  }

  button = (name) => this.page.getByRole("button", { name, exact: true });
  says = (hasText) => this.page.getByRole("status").filter({ hasText }).waitFor();
  prints = (hasText) => this.output.filter({ hasText }).waitFor();

  /** Waits until some pixel in a rectangle of the picture has a colour, such as "ffbb33". */
  shows(colour, x, y, width = 1, height = 1) {
    const has = ([colour, ...rectangle]) => {
      const picture = document.querySelector(".player canvas");
      const copy = new OffscreenCanvas(picture.width, picture.height).getContext("2d");
      copy.drawImage(picture, 0, 0);
      const view = new DataView(copy.getImageData(...rectangle).data.buffer);
      const pixels = Array.from({ length: view.byteLength / 4 }, (_, it) => view.getUint32(4 * it));
      return pixels.includes(Number.parseInt(`${colour}ff`, 16));
    };
    return this.page.waitForFunction(has, [colour, x, y, width, height]);
  }

  /** Where a pixel of a picture that is 256 wide lies in the window. */
  async place(x, y) {
    const box = await this.screen.boundingBox();
    return [box.x + ((x + 0.5) * box.width) / 256, box.y + ((y + 0.5) * box.width) / 256];
  }
}

const SHOWS_CONTROLS = `use controller; use screen;
  act on_key() { print(controller.Controller.buttons, ":", controller.Controller.key, " "); }
  act main() { screen.clear(0); controller.Controller.vector = on_key; }`;

const COUNTS_RUNS = `use file;
  var count: [1]u8;
  act main() {
    file.read("saved/count", count, 1);
    count[0] += 1;
    file.write("saved/count", count, 1);
    println("run ", count[0], " ", file.delete("once"));
  }`;

for (const open of [throughServer, downloaded]) {
  describe(open.name, () => {
    test("the arrows steer the game, and Escape ends it", async (context) => {
      const it = await open(context, example("game"));
      await it.shows("ffbb33", 48, 72, 160, 8);
      const { width } = await it.screen.boundingBox();
      assert.equal(width, 3 * 256);
      assert(await it.input.isHidden());
      await it.page.keyboard.down("ArrowLeft");
      // The ship's left wing, against the left edge.
      await it.shows("ffffff", 0, 177, 4, 4);
      await it.page.keyboard.up("ArrowLeft");
      await it.page.keyboard.press("Escape");
      await it.says("Finished.");
    });

    test("the mouse paints, and the saved painting survives a restart", async (context) => {
      const it = await open(context, example("paint"));
      await it.shows("ffeedd", 60, 41);
      await it.page.mouse.move(...(await it.place(20, 41)));
      await it.page.mouse.down();
      await it.page.mouse.move(...(await it.place(100, 41)));
      await it.page.mouse.up();
      await it.shows("222233", 60, 41);
      await it.page.keyboard.press("Control+s");
      await it.shows("ee5544", 72, 180, 40, 8);
      await it.page.mouse.click(...(await it.place(200, 100)), { button: "right" });
      await it.shows("222233", 5, 5);
      await it.button("Restart").click();
      await it.shows("ffeedd", 5, 5);
      await it.shows("222233", 60, 41);
    });

    test("a console program reads lines until the input ends", async (context) => {
      const it = await open(context, example("word_count"));
      await it.says("Waiting for input.");
      await it.page.keyboard.type("<b>é</b> two\nthree");
      await it.button("End input").click();
      await it.says("Finished.");
      assert.match(await it.output.textContent(), /^<b>é<\/b> two\nthree.* 3 words, 19 bytes\n$/);
      assert((await it.screen.isHidden()) && (await it.input.isHidden()));
    });

    test("an endless loop can be paused and stopped, and its output is bounded", async (context) => {
      const it = await open(context, 'act main() { while true { println("again and again"); } }');
      await it.prints(/^…/);
      await it.button("Pause").click();
      await it.says("Paused.");
      await it.button("Stop").click();
      await it.says("Stopped.");
      assert.equal((await it.output.textContent()).length, 1 << 16);
      await it.button("Restart").click();
      await it.says("Running.");
    });

    test("a note is heard, unless the player is muted", async (context) => {
      const it = await open(
        context,
        `use audio; use controller; use screen;
        const TONE: audio.Sound = {
          wave: audio.TRIANGLE, length: len(audio.TRIANGLE), envelope: 0x0102, volume: 0xf0,
        };
        act on_end() { print("over;"); }
        act on_key() { audio.play(0, &TONE, 60); }
        act main() {
          screen.clear(0); controller.Controller.vector = on_key; audio.Voice0.vector = on_end;
        }`,
      );
      await it.says("Running.");
      await it.page.evaluate(() => {
        const { start } = AudioBufferSourceNode.prototype;
        window.peaks = [0, 0];
        AudioBufferSourceNode.prototype.start = function (when) {
          window.peaks = peaks.map((it, side) => Math.max(it, ...this.buffer.getChannelData(side)));
          start.call(this, when);
        };
      });
      await it.button("Mute").click();
      await it.page.keyboard.press("a");
      await it.prints("over;");
      assert.deepEqual(await it.page.evaluate(() => peaks), [0, 0]);
      await it.button("Mute").click();
      await it.page.keyboard.press("a");
      await it.prints("over;over;");
      const [left, right] = await it.page.evaluate(() => peaks);
      assert(left > 0.1 && left <= 1 && right === 0, `${left}, ${right}`);
    });
  });
}

test("keys go only to the program, and Shift+Tab leaves and releases them", async (context) => {
  const it = await throughServer(context, SHOWS_CONTROLS);
  await it.says("Running.");
  await it.page.evaluate(() => document.addEventListener("keydown", () => reportError("leaked")));
  for (const key of ["Control+s", "Tab", "Enter", "Home"]) await it.page.keyboard.press(key);
  await it.prints(/^1:0 1:115 0:0 0:9 0:13 8:0 0:0 $/);
  await it.page.keyboard.down("ArrowUp");
  await it.page.keyboard.press("Shift+Tab");
  await it.prints(/ 16:0 20:0 4:0 0:0 $/);
  await it.page.keyboard.press("Tab");
  await it.page.keyboard.press("Tab");
  assert.equal(await it.page.evaluate(() => document.activeElement.ariaLabel), "Output");
});

test("a phone has a pad and a field for typing", async (context) => {
  const it = await downloaded(context, SHOWS_CONTROLS, { device: PHONE });
  for (const name of ["Left", "A", "Start"]) await it.button(name).tap();
  const field = it.page.getByRole("textbox", { name: "Type to the program" });
  for (const text of ["ab", "aé"]) await field.fill(text);
  await field.press("Enter");
  await it.prints(/^64:0 0:0 1:0 0:0 8:0 0:0 0:97 0:98 0:8 0:195 0:169 0:13 $/);
  assert.equal((await it.screen.boundingBox()).width, 390);
});

test("a finger paints", async (context) => {
  const it = await downloaded(context, example("paint"), { device: PHONE });
  await it.shows("ffeedd", 61, 41);
  for (const x of [61, 201]) await it.page.touchscreen.tap(...(await it.place(x, 41)));
  await it.shows("222233", 200, 40, 4, 4);
  await it.shows("222233", 61, 41);
  await it.shows("ffeedd", 130, 41);
});

test("input that was given at the start may be long, and may be all", async (context) => {
  const input = "word\n".repeat(13_107);
  const it = await throughServer(context, example("word_count"), { input, endsInput: true });
  await it.prints("13107 lines, 13107 words, 65535 bytes");
});

test("the player says why a run has ended", async (context) => {
  await (await throughServer(context, "act main() { exit(3); }")).says("Ended with status 3.");
  const endless =
    "act down(n: u16) -> u16 { return down(n + 1) * n; } act main() { print(down(1)); }";
  await (await throughServer(context, endless)).says(/stack overflowed at address/);
});

test("the player waits while it is hidden, and stops when it is removed", async (context) => {
  const it = await throughServer(context, example("game"));
  await it.says("Running.");
  const requestsWhileHidden = await it.page.evaluate(async () => {
    const { fetch } = window;
    let count = 0;
    window.fetch = (url, options) => {
      count += url === "/private/play";
      return fetch(url, options);
    };
    player.element.hidden = true;
    for (let frame = 0; frame < 20; frame++) await new Promise(requestAnimationFrame);
    return count;
  });
  assert.equal(requestsWhileHidden, 0);
  const resumed = it.page.waitForRequest(/private\/play/);
  await it.page.evaluate(() => player.element.removeAttribute("hidden"));
  await resumed;
  await it.page.evaluate(() => player.element.remove());
  await it.page.waitForFunction(() => player.element.textContent.includes("Stopped."));
});

test("a download keeps its files over a reload, and its name stays text", async (context) => {
  const name = "</title></script><img src=x>&amp;";
  const it = await downloaded(context, COUNTS_RUNS, {
    name,
    files: { "saved/count": "\x04", once: "" },
  });
  await it.prints("run 5 true");
  await it.page.reload();
  await it.prints("run 6 false");
  const shown = [await it.page.title(), await it.page.getByRole("heading").textContent()];
  assert.deepEqual(shown, [name, name]);
});

test("a file that cannot be stored is reported, and lasts until a reload", async (context) => {
  const it = await downloaded(context, COUNTS_RUNS);
  await it.prints("run 1");
  await it.page.evaluate(() => {
    Storage.prototype.setItem = () => {
      throw new DOMException("", "QuotaExceededError");
    };
  });
  for (const run of ["run 2", "run 3"]) {
    await it.button("Restart").click();
    await it.prints(run);
    const warning = it.page.getByRole("alert").filter({ hasText: /\S/ });
    assert.match(await warning.textContent(), /could not store .* saved\/count/);
  }
});

test("a trap gives a message, and Restart makes a new machine", async (context) => {
  // A module that exports a memory, and a function `buffer` that is only `unreachable`.
  const sections = ["0061736d01000000", "010401600000", "03020100", "0503010001"];
  sections.push("071302066d656d6f72790200066275666665720000", "0a05010300000b");
  const wasm = Buffer.from(sections.join(""), "hex");
  const it = await downloaded(context, "act main() {}", { wasm });
  await it.says("The Uxn machine failed: unreachable.");
  await Promise.all([it.page.waitForEvent("worker"), it.button("Restart").click()]);
  await it.says("The Uxn machine failed: unreachable.");
});
