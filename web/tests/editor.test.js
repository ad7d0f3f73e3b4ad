import assert from "node:assert/strict";
import { after, test } from "node:test";
import { Explorer, launch } from "./explorer.js";

const browser = await launch();
after(() => browser.close());

const open = (context, ...words) => Explorer.live(context, browser, ...words);
const scroll = (it) => it.page.locator(".editor").evaluate((editor) => editor.scrollTop);
const LONG = "examples/game.ubl";

test("undo and the place outlast another tab and another file", async (context) => {
  const it = await open(context, LONG);
  const text = await it.editor.inputValue();
  await it.editor.focus();
  await it.press("Control+End", "Shift+ArrowUp", "Shift+ArrowUp", "Delete");
  const [edited, place] = [await it.editor.inputValue(), await scroll(it)];
  assert(edited.length < text.length && place > 500);
  await it.tab("Grammar");
  await it.write("Grammar", "S -> other");
  await it.tab("Program");
  assert.equal(await scroll(it), place);
  await it.choose("File", "hello.ubl");
  await it.choose("File", "game.ubl, edited");
  assert(Math.abs((await scroll(it)) - place) < 100);
  await it.editor.focus();
  await it.press("Control+z");
  assert.equal(await it.editor.inputValue(), text);
  await it.press("Control+y");
  assert.equal(await it.editor.inputValue(), edited);
});

test("a double click on Fix makes the fix once", async (context) => {
  const it = await open(context, "examples/grammars/expression.txt");
  await it.write("Grammar", "S -> xy | xz");
  const fix = it.source.getByRole("button", { name: "Fix" }).first();
  await fix.click();
  await it.settle();
  const once = await it.editor.inputValue();
  await it.press("Control+z");
  await fix.dblclick({ delay: 15 });
  await it.settle();
  assert.notEqual(once, "S -> xy | xz");
  assert.equal(await it.editor.inputValue(), once);
  // Two clicks can also come before the page has heard of the first.
  await it.press("Control+z");
  await fix.evaluate((button) => [button.click(), button.click()]);
  assert.equal(await it.editor.inputValue(), once);
});

test("neither messages nor the mouse take the editor from the line that is typed", async (context) => {
  const it = await open(context, LONG);
  await it.editor.focus();
  await it.press("Control+End");
  await it.page.keyboard.type("act f() { a(); b(); c(); d(); }");
  await it.settle();
  await it.page.waitForFunction(() => {
    const last = document.querySelector(".lines").lastElementChild.getBoundingClientRect();
    return last.bottom <= document.querySelector(".messages").getBoundingClientRect().top;
  });
  await it.press("Control+z");
  const place = await scroll(it);
  await it.small.locator("[data-place]").first().hover();
  assert.equal(await scroll(it), place);
});

test("a syllable shows while it is composed, and underlines last as long as the error", async (context) => {
  const it = await open(context);
  await it.write("Program", "act main() { missing(); }");
  const underlines = () => it.source.locator(".marks .error").count();
  await it.page.keyboard.type("x");
  await it.page.keyboard.press("Backspace");
  await it.settle();
  assert.equal(await underlines(), 1);

  const driver = await it.page.context().newCDPSession(it.page);
  await it.page.keyboard.type("//");
  await driver.send("Input.imeSetComposition", { text: "한", selectionStart: 1, selectionEnd: 1 });
  await it.settle();
  assert.doesNotMatch(await it.editor.evaluate((area) => getComputedStyle(area).color), /, 0\)$/);
  await driver.send("Input.insertText", { text: "한" });
  await it.settle();
  assert.equal(await underlines(), 1);
  assert.match(await it.editor.inputValue(), /\/\/한$/);
});

test("Tab shifts the selected lines, and Escape lets it leave", async (context) => {
  const it = await open(context);
  await it.write("Program", "a\nb\nc");
  await it.press("Control+Home", "Shift+ArrowDown", "Shift+ArrowDown", "Tab");
  assert.equal(await it.editor.inputValue(), "    a\n    b\nc");
  await it.press("Shift+Tab");
  assert.equal(await it.editor.inputValue(), "a\nb\nc");
  await it.press("Escape", "Tab");
  assert(await it.editor.evaluate((area) => area !== document.activeElement));
});

test("Page Down steps, even with the focus on a menu", async (context) => {
  const it = await open(context, "examples/grammars/expression.txt");
  await it.tab("Parse");
  await it.page.getByRole("combobox", { name: "File" }).focus();
  await it.press("PageDown", "PageDown");
  assert.match(await it.text(".count"), /^3 \//);
  assert.match(await it.editor.inputValue(), /E \+ T/);
});
