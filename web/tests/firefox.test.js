// The main paths in Firefox, which is driven by the standard protocol and so needs no special build.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { firefox } from "playwright-core";
import { Explorer, host, programPath } from "./explorer.js";

const browser = await firefox.launch({
  channel: "moz-firefox",
  executablePath: programPath("firefox"),
});
after(() => browser.close());

test("a pasted grammar is analysed and parsed, and outlasts a reload", async (context) => {
  const it = await Explorer.at(context, browser, (await host(context)).url);
  await it.click("Paste a grammar");
  await it.write("Grammar", "E -> E + id | id");
  assert.match(await it.text(".document"), /LALR\(1\): 5 states/);
  await it.tab("Parse");
  await it.write("Input", "id + id");
  await it.click("Last step");
  await it.reload();
  assert.match(await it.text(".story"), /accept/);
  await it.editor.click();
  await it.press("x", "Control+z");
  assert.equal(await it.editor.inputValue(), "E -> E + id | id");
  await it.tab("Sets");
  await it.page.evaluate(() => history.back());
  await it.page.getByRole("tab", { name: "Parse", selected: true }).waitFor();
});

test("a program shows in every stage, and a link brings it back", async (context) => {
  const it = await Explorer.live(context, browser, "examples/hello.ubl");
  for (const stage of await it.texts("[role=tab]")) {
    await it.tab(stage);
    assert.equal(await it.text(".banner"), "", stage);
  }
  await it.tab("Run");
  const other = await Explorer.at(context, browser, await it.link());
  assert.match(await other.text(".output"), /^Hello/);
});

test("the game plays, and a lesson opens", async (context) => {
  const it = await Explorer.at(context, browser, (await host(context)).url);
  await it.click("Play the game");
  await it.page.waitForFunction(() => document.querySelector(".player canvas")?.width === 256);
  await it.tab("Lessons");
  await it.click("Try it live");
  await it.page
    .frameLocator("iframe")
    .first()
    .getByText("INTEGER", { exact: true })
    .first()
    .waitFor();
});
