import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { after, test } from "node:test";
import { Explorer, host, IS_SITE, launch } from "./explorer.js";

const browser = await launch();
after(() => browser.close());

const AXE = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");

/** Visits every view. UBLC_SCREENSHOTS names a folder for a picture of each. */
async function tour(context, options, look) {
  const it = await Explorer.at(context, browser, (await host(context)).url, options);
  const stop = async (name) => {
    await look(it, name);
    const folder = process.env.UBLC_SCREENSHOTS;
    const prefix = `${options.viewport.width}-${options.colorScheme}`;
    if (folder) await it.page.screenshot({ path: `${folder}/${prefix}-${name}.png` });
  };
  await stop("Start");
  await it.tab("Lessons");
  await stop("Lessons");
  for (const part of ["Program", "Practice", "Grammar"]) {
    await it.tab(part);
    for (const name of await it.texts("[role=tab]")) {
      await it.main.getByRole("tab", { name, exact: true }).click();
      if (part === "Grammar" && name === "Attributes") await openExample(it, "calculator.sdd");
      if (name === "Conflicts") await openExample(it, "dangling_else.txt");
      if (name === "Play") await openExample(it, "game.ubl");
      await it.settle();
      if (await it.main.locator(".controls").count()) await it.click("Step forwards", 6);
      await stop(`${part}-${name}`);
      if (part === "Program" && name === "Attributes") {
        await it.main.getByRole("checkbox", { name: "Why?" }).check();
        await it.settle();
        await stop("Program-Why");
      }
      if (name === "Run") {
        await it.main.getByRole("checkbox", { name: "Debugger" }).click();
        await it.click("Into", 3);
        await stop("Program-Debugger");
      }
    }
  }
  await it.click("Download…");
  await stop("Download");
  await it.click("Close");
  if (options.viewport.width < 760) await it.click("Text");
  await it.write("Grammar", "S -> a B");
  await stop("Text");
  await it.click("Files…");
  await stop("Files");
}

function openExample(it, name) {
  return it.source.locator("select").first().selectOption(`example/${name}`, { force: true });
}

// The hosts have one page, so each takes one theme and one width.
const SCREENS = process.env.UBLC_SCREENSHOTS
  ? [390, 1280, 1920].flatMap((width) => ["light", "dark"].map((theme) => [width, theme]))
  : [IS_SITE ? [390, "dark"] : [1280, "light"]];

for (const [width, colorScheme] of SCREENS) {
  test(`every view passes axe and fits ${width} pixels, in ${colorScheme}`, async (context) => {
    const viewport = { width, height: { 390: 800, 1280: 720, 1920: 1080 }[width] };
    const faults = [];
    await tour(context, { viewport, colorScheme }, async (it, name) => {
      await it.page.evaluate(`window.axe ?? (() => { ${AXE} })(), null`);
      const { violations } = await it.page.evaluate(() => axe.run({ resultTypes: ["violations"] }));
      faults.push(...violations.map(({ id, nodes }) => `${name}: ${id} at ${nodes[0].target}`));
      const needed = await it.page.evaluate(() => document.documentElement.scrollWidth);
      if (needed > width) faults.push(`${name}: ${needed} pixels wide`);
    });
    assert.deepEqual(faults, []);
  });
}

test("a phone shows one pane at a time", async (context) => {
  const { url } = await host(context, ["examples/grammars/expression.txt"]);
  const it = await Explorer.at(context, browser, url, { viewport: { width: 390, height: 800 } });
  const panes = [it.source, it.small, it.main];
  for (const [index, name] of ["Text", "Why", "Result"].entries()) {
    await it.click(name);
    const shown = await Promise.all(panes.map((pane) => pane.isVisible()));
    assert.deepEqual(
      shown,
      [0, 1, 2].map((other) => other === index),
    );
    assert.equal((await panes[index].boundingBox()).width, 390);
  }
});

test("the keyboard alone gets from the first screen to a parse", async (context) => {
  const it = await Explorer.at(context, browser, (await host(context)).url);
  const reach = async (name) => {
    for (let count = 0; count < 40; count++) {
      await it.page.keyboard.press("Tab");
      if ((await it.page.evaluate(() => document.activeElement.textContent)) === name) return;
    }
    assert.fail(`Tab never reaches ${name}`);
  };
  await reach("Paste a grammar");
  await it.press("Enter", "Escape");
  await reach("Class");
  await it.press(...Array(5).fill("ArrowRight"), "End");
  assert.match(await it.text(".story"), /accept/);
});
