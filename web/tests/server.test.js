// What only `ublc explore` has: the files on the disk, and the secret that guards them.

import assert from "node:assert/strict";
import { once } from "node:events";
import { rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { after, test } from "node:test";
import { Explorer, launch, scratch, serve } from "./explorer.js";

const browser = await launch();
after(() => browser.close());

const PROGRAM =
  'const KEY: [_]u8 = embed "key"; act main() { for i in 0..len(KEY) { putc(KEY[i]); } }';

/** Opens a program that prints a private file, at its Run stage. */
async function openProgram(context) {
  const folder = scratch(context);
  writeFileSync(join(folder, "key"), "sesame");
  writeFileSync(join(folder, "mine.ubl"), PROGRAM);
  const it = await Explorer.live(context, browser, join(folder, "mine.ubl"));
  await it.tab("Run");
  const { origin, searchParams } = new URL(it.server.url);
  return { it, folder, origin, secret: searchParams.get("secret") };
}

async function reload(it) {
  await it.link();
  await it.page.reload();
  await it.settle();
}

test("no link holds the secret, and the tab keeps it", async (context) => {
  const { it, origin, secret } = await openProgram(context);
  assert.match(secret, /^[0-9a-f]{32}$/);
  assert(!it.page.url().includes(secret));
  await it.page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  const link = await it.link();
  assert(link.startsWith(`${origin}/#v=1&`) && !link.includes(secret), link);
  assert.equal(await it.page.evaluate(() => navigator.clipboard.readText()), link);

  await reload(it);
  assert.equal(await it.text(".output"), "sesame");
  await it.page.goto("about:blank");
  await it.page.goto(link);
  await it.settle();
  assert.equal(await it.text(".output"), "sesame");
});

test("a guest gets the page and the link's text, but no file", async (context) => {
  const { it, origin } = await openProgram(context);
  const guest = await Explorer.at(context, browser, await it.link());
  assert.equal(await guest.editor.inputValue(), PROGRAM);
  assert.match(await guest.text(".message", guest.source), /lacks the explorer's secret/);
  assert(!(await guest.page.content()).includes("sesame"));

  const bare = await Explorer.at(context, browser, `${origin}/`);
  assert(!(await bare.page.content()).includes("mine.ubl"));
  assert.match(await bare.page.locator("header").textContent(), /open the address that ublc/);
});

test("another port gets nothing from the browser", async (context) => {
  const { it, secret } = await openProgram(context);
  const seen = [];
  const other = createServer((request, response) => {
    seen.push(request.url, ...request.rawHeaders);
    response.setHeader("Content-Type", "text/html").end("<p>other");
  }).listen(0, "127.0.0.1");
  context.after(() => other.close().closeAllConnections());
  await once(other, "listening");
  const address = `http://127.0.0.1:${other.address().port}/`;
  await it.page.evaluate((address) => location.assign(address), address);
  await it.page.waitForURL(address);
  seen.push(await it.page.evaluate(() => JSON.stringify([sessionStorage, localStorage])));
  assert(seen.includes("/") && !seen.join().includes(secret), seen.join());
  assert(it.errors.splice(0).every((request) => request.startsWith(address)));
});

test("a reload keeps the text when the file or the secret is gone", async (context) => {
  const { it, folder, origin } = await openProgram(context);
  rmSync(join(folder, "mine.ubl"));
  await reload(it);
  assert.match(await it.page.locator("header").textContent(), /there is no such file/);
  assert.equal(await it.editor.inputValue(), PROGRAM);
  // The browser itself logs each request that fails.
  assert(it.errors.splice(0).every((error) => error.includes("status of 500")));

  await it.server.stop();
  writeFileSync(join(folder, "next.ubl"), "// next");
  const next = await serve([join(folder, "next.ubl"), "--port", new URL(origin).port]);
  context.after(next.stop);
  await reload(it);
  assert.equal(await it.editor.inputValue(), PROGRAM);
  assert.match(await it.text(".message", it.source), /lacks the explorer's secret/);
});

test("a reload reads the file again, unless it was edited in the page", async (context) => {
  const file = join(scratch(context), "a.ubl");
  writeFileSync(file, "act main() {}");
  const it = await Explorer.live(context, browser, file);
  const reloaded = async () => {
    await it.link();
    await it.page.reload();
    await it.settle();
    return it.editor.inputValue();
  };
  await it.tab("Run");
  await it.write("Input", "an input is no edit");
  writeFileSync(file, "// second");
  assert.equal(await reloaded(), "// second");
  await it.write("Program", "// mine");
  assert.equal(await reloaded(), "// mine");
});

test("the page says when its server has gone", async (context) => {
  const it = await Explorer.live(context, browser);
  it.server.stop();
  await assert.rejects(async () => {
    for (;;) await fetch(it.server.url);
  });
  await it.write("Program", "act main() {}");
  assert.match(await it.text(".banner"), /The explorer has stopped/);
  // The browser itself logs each request that fails.
  assert(it.errors.splice(0).every((error) => error.includes("ERR_CONNECTION")));
});

test("the printed address says why a renamed file is not open", async (context) => {
  const { it, folder } = await openProgram(context);
  rmSync(join(folder, "mine.ubl"));
  const again = await Explorer.at(context, browser, it.server.url);
  assert.match(await again.page.locator("header").textContent(), /mine.ubl.*there is no such file/);
  assert(again.errors.splice(0).every((error) => error.includes("status of 500")));
});
