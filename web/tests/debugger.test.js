// The Run view as a debugger, and the reports of checked runs.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { Explorer, launch } from "./explorer.js";

let browser;
before(async () => {
  browser = await launch();
});
after(() => browser.close());

const calls = (it) => it.texts(".calls button");
const variables = (it) => it.texts(".variable > :nth-child(2)");

async function turnOn(it) {
  await it.page.getByRole("checkbox", { name: "Debugger" }).click();
  await it.settle();
}

test("a report leads to the fault, and from there back to the last write", async (context) => {
  const it = await Explorer.live(context, browser, "docs/debugging/scores.ubl");
  await it.tab("Play");
  await it.main.getByRole("alert").getByText("but NAMES has 3 elements").waitFor();
  await it.tab("Run");
  assert.match(
    await it.text(".verdict"),
    /12:18 error index 3, but NAMES has 3 elements.*in name_of\(place: 3\)/,
  );
  await it.click("Debug from there");
  assert.deepEqual(await calls(it), ["name_of(place: 3)line 12", "main()line 29"]);
  assert.deepEqual(await variables(it), ["place: u8 = 3", "most: u16 = 90", "best: u8 = 3"]);
  await it.click("Last write to best");
  assert.equal(await it.litSource(), "best = player + 1 ;");
  assert.equal((await calls(it))[0], "record(player: 2, points: 90)line 19");
  await it.click("Last write to best");
  assert.equal((await calls(it))[0], "record(player: 0, points: 70)line 19");
  await it.click("Stop at each write to most");
  await it.click("Continue");
  assert.match(await it.text(".story"), /^most has just been written/);

  const again = await Explorer.at(context, browser, await it.link());
  assert.deepEqual(await variables(again), await variables(it));
});

test("breakpoints have conditions and follow their lines, and expressions are watched", async (context) => {
  const it = await Explorer.live(context, browser);
  const text =
    "struct P { x: u8, y: u8 }\nvar ps: [9]P;\nact main() {\n    for i: u8 in 0..9 {\n        ps[i].y = i * 2;\n    }\n}\n";
  await it.paste(text);
  await it.tab("Run");
  await turnOn(it);
  const row = await it.source.locator(".lines > div").nth(4).boundingBox();
  await it.page.mouse.click(row.x - 12, row.y + row.height / 2);
  await it.write("Condition at line 5", "i == 6");
  await it.paste(`// One more line.\n${text}`);
  await it.click("Continue");
  assert.match(await it.text(".story"), /^Stopped at the breakpoint in line 6/);
  for (const expression of ["ps[i - 1]", "<b>"]) {
    await it.write("Watch an expression", expression);
    await it.press("Enter");
  }
  await it.click("The parts of ps[i - 1]");
  const watched = (await variables(it)).slice(2);
  assert.deepEqual(watched.slice(0, 3), [
    "ps[i - 1]: P = { x: 0, y: 10 }",
    "x: u8 = 0",
    "y: u8 = 10",
  ]);
  assert.match(watched[3], /^<b> expected/);
  await it.click("Line back", 2);
  assert.equal((await variables(it))[0], "i: u8 = 5");
  await it.click("Continue back");
  assert.match(await it.text(".story"), /^This is the start of the run/);
  await it.choose("File", "primes.ubl");
  assert.equal(await it.source.locator(".dot").count(), 0);
});

test("a program that draws shows the picture of its step", async (context) => {
  const it = await Explorer.live(context, browser, "examples/life.ubl");
  await it.tab("Run");
  await turnOn(it);
  const screen = it.main.getByRole("img", { name: "The screen" });
  assert(await screen.isHidden());
  await it.click("Last step");
  const colours = await screen.evaluate((canvas) => {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return new Set(new Uint32Array(data.buffer)).size;
  });
  assert(colours > 1);
  await it.write("Events", "5 joystick up");
  assert.match(await it.text(".banner"), /In line 1 of the events/);
});
