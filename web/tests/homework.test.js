import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { Explorer, IS_SITE, launch, ROOT, scratch, UBLC } from "./explorer.js";

const browser = await launch();
after(() => browser.close());

const NAME = "<img src=x onerror=alert(1)></script>";

// A sheet needs no host, so it is tried once.
if (!IS_SITE) {
  test("a sheet is filled in, kept, saved and marked", async (context) => {
    const folder = scratch(context);
    const read = (name) => readFileSync(join(folder, name), "utf8");
    const assignment = (command, ...words) => {
      const files = [join(ROOT, "examples/homework.toml"), "class.csv"];
      execFileSync(UBLC, ["assignment", command, ...files, ...words], { cwd: folder });
    };
    writeFileSync(join(folder, "class.csv"), `s1,${NAME}`);
    assignment("set", "-o", "set");
    const url = pathToFileURL(join(folder, "set/students/s1.html")).href;
    const it = await Explorer.at(context, browser, url);
    const { page } = it;
    assert.equal(await page.locator("main b").first().textContent(), `${NAME} (s1)`);

    // The key is typed into the fields, all but its last answer.
    const { answers } = JSON.parse(read("set/lecturer/key/s1.json"));
    await page.getByRole("button", { name: "More states" }).first().click();
    await page.locator("section").evaluateAll((sections, answers) => {
      for (const [index, { rows }] of answers.slice(0, -1).entries()) {
        const fields = sections[index].querySelectorAll("input, textarea, select");
        for (const [at, value] of rows.flat().entries()) {
          Object.assign(fields[at], { value }).dispatchEvent(new Event("input"));
        }
      }
    }, answers);
    await it.reload();
    const started = page.waitForEvent("download");
    await page.keyboard.press("Control+s");
    const file = await started;
    assert.equal(file.suggestedFilename(), "s1.json");
    assert.match(await page.getByRole("status").textContent(), /1 question has no answer/);
    mkdirSync(join(folder, "in"));
    await file.saveAs(join(folder, "in/s1.json"));
    assignment("mark", "in", "-o", "marks");
    assert.match(read("marks/marks.csv"), /,marked,48,50,/);

    const chooser = page.locator("input[type=file]");
    await chooser.setInputFiles(join(folder, "class.csv"));
    await page.getByText("has no answers to this sheet").waitFor();
    page.on("dialog", (dialog) => dialog.accept());
    await chooser.setInputFiles(join(folder, "set/lecturer/key/s1.json"));
    await page.getByText("Opened s1.json").waitFor();
    assert.equal(await page.locator("textarea").last().inputValue(), "E -> E - x | x");
  });
}

async function practise(context) {
  const it = await Explorer.live(context, browser, "examples/grammars/expression.txt");
  await it.tab("Practice", "Questions");
  return it;
}

test("a question in Practice is marked as in an assignment, and its answer is kept", async (context) => {
  const it = await practise(context);
  await it.choose("Question", "Removing left recursion");
  await it.write("grammar", "E -> T + E | T\nT -> F * T | F\nF -> id");
  await it.click("Check");
  assert.equal(await it.text(".verdict h3"), "0% of the points.");
  assert.equal(await it.text(".fault p"), "The grammar rejects ( id ), which is in the language.");
  await it.reload();
  const field = it.main.getByRole("textbox", { name: "grammar" });
  await field.fill(`${await field.inputValue()} | ( E )`);
  await it.click("Check");
  assert.equal(await it.text(".verdict h3"), "All right.");
  await it.click("Show an answer");
  assert.match(await it.main.locator(".verdict textarea").inputValue(), /E' -> \+ T E'/);
});

test("New exercise makes a subject that fits, and loses no work", async (context) => {
  const it = await practise(context);
  await it.choose("Question", "The values on a tree");
  assert.match(await it.text(".banner"), /needs a definition/);
  const next = async () => {
    const before = await it.editor.inputValue();
    // Two draws can give one text, so the button is pressed until they differ.
    while ((await it.editor.inputValue()) === before) await it.click("New exercise");
    await it.settle();
  };
  const names = () =>
    it.page.evaluate(() => Object.keys(localStorage).filter((it) => it.includes("file/")).length);
  await next();
  assert.equal(await it.text(".banner"), "");
  await next();
  assert.equal(await names(), 1);
  await it.write("S.val at 1: value", "1");
  await it.tab("FOLLOW");
  await next();
  assert.equal(await names(), 2);
  assert.match(await it.editor.inputValue(), /ε/);

  // The answer to this question is a grammar, so the editor must not get it.
  const text = await it.editor.inputValue();
  await it.tab("Questions");
  await it.choose("Question", "A grammar for a language");
  await it.click("New exercise");
  assert.match(await it.text(".question > p"), /^A sentence /);
  assert.equal(await it.editor.inputValue(), text);
});
