import assert from "node:assert/strict";
import { after, test } from "node:test";
import { Explorer, host, launch } from "./explorer.js";

const browser = await launch();
after(() => browser.close());

async function home(context) {
  return Explorer.at(context, browser, (await host(context)).url);
}

test("the first screen has three ways in, and the game", async (context) => {
  const it = await home(context);
  await it.click("Paste a grammar");
  await it.page.keyboard.insertText("S->aSb|ab");
  await it.settle();
  assert.match(await it.text(".document"), /^2 rules/);
  await it.tab("Start");
  await it.click("See a program compiled");
  assert.match(await it.text(".node"), /Act/);
  await it.tab("Start");
  await it.click("Take a lesson");
  assert.equal(await it.page.locator("article h2").textContent(), "1. From tokens to the AST");
  await it.tab("Start");
  await it.click("Play the game");
  await it.page.waitForFunction(() => {
    const canvas = document.querySelector(".player canvas");
    return canvas === document.activeElement && canvas.width > 100;
  });
});

test("every example of every lesson runs in its place", async (context) => {
  const it = await home(context);
  await it.tab("Lessons");
  let count = 0;
  for (const title of await it.page.locator("nav a").allTextContents()) {
    await it.page.locator("nav").getByText(title).click();
    await it.settle();
    await it.page.locator("summary").click();
    assert.doesNotMatch(await it.page.locator("article").textContent(), /ublc [a-z]+ |<details/);
    for (const example of await it.page.locator(".example").all()) {
      await example.getByRole("button").click();
      const frame = await (await example.locator("iframe").elementHandle()).contentFrame();
      await frame.waitForFunction(
        () => document.querySelector(".pane") && !document.querySelector("[aria-busy]"),
      );
      const faults = frame.locator(".banner:not(:empty), .message.error");
      assert.deepEqual(await faults.allTextContents(), [], await example.textContent());
      await example.locator("iframe").evaluate((frame) => frame.remove());
      count++;
    }
  }
  assert(count >= 35, `${count}`);
});

test("a lesson's link holds a live example as it was edited", async (context) => {
  const it = await home(context);
  await it.tab("Lessons");
  await it.click("Try it live");
  const editor = ({ page }) => page.frameLocator("iframe").first().locator(".editor textarea");
  await editor(it).waitFor();
  const edited = it.page
    .locator("iframe")
    .first()
    .evaluate((frame) => new Promise((resolve) => frame.addEventListener("link", () => resolve())));
  await editor(it).fill("6 * 7");
  await edited;
  const other = await Explorer.at(context, browser, await it.link());
  assert.equal(await editor(other).inputValue(), "6 * 7");
  await other.click("Show the text");
  assert.doesNotMatch(await other.link(), /live=/);
});
