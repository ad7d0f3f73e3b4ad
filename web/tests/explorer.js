// Starts a browser, and names the parts of the page as a user would. The page comes from `ublc explore`,
// or from the site in `web/site/` if UBLC_HOST is `site`.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { linkFor, serveSite } from "./hosting.js";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const TARGET = resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target");
export const UBLC = process.env.UBLC ?? join(TARGET, "debug/ublc");

export const IS_SITE = process.env.UBLC_HOST === "site";
/** A handout is the same whatever the host, so it is tried once. */
export const KINDS = IS_SITE ? ["live"] : ["live", "handout"];

/** Finds the first of the browsers on the PATH, unless a variable with the last one's name in capitals says where it is. */
export function programPath(...names) {
  const [name, folders] = [names.at(-1), process.env.PATH.split(delimiter)];
  const found = names.flatMap((it) => folders.map((folder) => join(folder, it)));
  const path = process.env[name.toUpperCase()] ?? found.find(existsSync);
  assert(path, `put \`${name}\` on the PATH, or its path in ${name.toUpperCase()}`);
  return path;
}

export const chromiumPath = () => programPath("chromium");

/** The headless shell has no windows to draw, so it opens a page in half the time. */
export const launch = () =>
  chromium.launch({ executablePath: programPath("chromium-headless-shell", "chromium") });

export async function serve(words, ublc = UBLC) {
  const line = ["explore", "--port", "0", "--no-open", ...words];
  const server = spawn(ublc, line, { cwd: ROOT, stdio: ["ignore", "pipe", "ignore"] });
  const exit = once(server, "exit");
  const ended = exit.then(() => assert.fail("the explorer did not start"));
  const [url] = await Promise.race([once(createInterface(server.stdout), "line"), ended]);
  return { url, stop: () => server.kill() && exit };
}

/** The tests whose server is stopping. A page may still be asking it something. */
const ended = new WeakSet();

/** Serves the page for the length of a test. */
export async function host(context, words = []) {
  const server = IS_SITE ? await serveSite() : await serve(words);
  context.after(() => ended.add(context) && server.stop());
  return IS_SITE ? { ...server, url: server.url + linkFor(words) } : server;
}

export function scratch(context) {
  const folder = mkdtempSync(join(tmpdir(), "ublc-"));
  context.after(() => rmSync(folder, { recursive: true }));
  return folder;
}

export class Explorer {
  /** Opens a live page for the length of a test, as `ublc explore` would with these words. */
  static async live(context, browser, ...words) {
    const server = await host(context, words);
    const it = Object.assign(await Explorer.at(context, browser, server.url), { server });
    if (await it.page.locator(".home").count()) await it.tab("Program");
    return it;
  }

  /** Exports a handout, and opens it from the disk. */
  static handout(context, browser, ...words) {
    const file = join(scratch(context), "handout.html");
    execFileSync(UBLC, ["explore", "--export", file, ...words], { cwd: ROOT, stdio: "ignore" });
    return Explorer.at(context, browser, pathToFileURL(file).href);
  }

  /** The test fails if the page logs an error, or asks anything of anyone but its server. */
  static async at(context, browser, url, options = {}) {
    const profile = await browser.newContext({
      viewport: { width: 1280, height: 720 },
      ...options,
    });
    const explorer = await Explorer.inProfile(context, profile, url);
    context.after(() => profile.close());
    return explorer;
  }

  /** Pages in one profile are tabs of one browser, which share their storage. */
  static async inProfile(context, profile, url) {
    const explorer = new Explorer(await profile.newPage());
    const { page, errors } = explorer;
    page.on(
      "console",
      (it) => it.type() === "error" && !ended.has(context) && errors.push(it.text()),
    );
    page.on("pageerror", (error) => errors.push(error.stack));
    page.on("request", (it) => {
      const own = url.split(/[?#]/)[0];
      if (!it.url().startsWith(own) && !/^(data|blob):/.test(it.url())) errors.push(it.url());
    });
    context.after(async () => {
      await page.close();
      assert.deepEqual(errors, []);
    });
    await page.goto(url);
    await explorer.settle();
    return explorer;
  }

  constructor(page) {
    this.page = page;
    this.errors = [];
    this.editor = page.locator(".editor textarea");
    [this.source, this.small, this.main] = [0, 1, 2].map((it) => page.locator(".pane").nth(it));
  }

  async settle() {
    await this.page.waitForFunction(
      () => document.querySelector("main > *") && !document.querySelector("[aria-busy]"),
    );
  }

  async tab(...names) {
    for (const name of names) {
      await this.page.getByRole("tab", { name, exact: true }).click();
      await this.settle();
    }
  }

  async click(name, times = 1) {
    for (let count = 0; count < times; count++) {
      await this.page.getByRole("button", { name, exact: true }).first().click();
      await this.settle();
    }
  }

  async choose(name, label) {
    await this.page.getByRole("combobox", { name, exact: true }).selectOption({ label });
    await this.settle();
  }

  async write(name, text) {
    await this.page.getByRole("textbox", { name, exact: true }).fill(text);
    await this.settle();
  }

  /** Replaces the editor's text at one stroke. `write` enters a long text line by line. */
  async paste(text) {
    await this.editor.evaluate((area, value) => {
      Object.assign(area, { value }).dispatchEvent(new Event("input"));
    }, text);
    await this.settle();
  }

  async press(...keys) {
    for (const key of keys) {
      await this.page.keyboard.press(key);
      await this.settle();
    }
  }

  /** The text of each element of a pane that matches. */
  texts(selector, pane = this.main) {
    return pane.locator(selector).allTextContents();
  }

  async text(selector, pane = this.main) {
    return (await this.texts(selector, pane)).join(" ");
  }

  /** Moves the mouse to a token in the editor, which lies under the text area. */
  async pointAtSource(text) {
    const token = this.source.locator(".lines span").getByText(text, { exact: true }).first();
    const { x, y, width, height } = await token.boundingBox();
    await this.page.mouse.move(x + width / 2, y + height / 2);
  }

  /** The tokens that the editor's light covers. */
  litSource() {
    return this.page.evaluate(() => {
      const marks = [...document.querySelectorAll(".marks .lit")].map((it) =>
        it.getBoundingClientRect(),
      );
      const isLit = (token) => {
        const { x, y, width, height } = token.getBoundingClientRect();
        const [across, down] = [x + width / 2, y + height / 2];
        return marks.some(
          (it) => it.left < across && across < it.right && it.top < down && down < it.bottom,
        );
      };
      return [...document.querySelectorAll(".lines span")]
        .filter(isLit)
        .map((it) => it.textContent)
        .join(" ");
    });
  }

  async reload() {
    await this.page.reload();
    await this.settle();
  }

  /** Clicks a button of the Download dialog, and returns the file. */
  async download(name) {
    await this.click("Download…");
    const started = this.page.waitForEvent("download");
    await this.page.getByRole("dialog").getByRole("button", { name, exact: true }).first().click();
    const file = await started;
    await this.click("Close");
    return { name: file.suggestedFilename(), path: await file.path() };
  }

  async link() {
    // The notice of an earlier link may still be showing.
    await this.page.locator(".notice").evaluate((notice) => notice.replaceChildren());
    await this.click("Copy link");
    await this.page.getByText(/The link is/).waitFor();
    return this.page.url();
  }
}
