import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { Explorer, IS_SITE, launch } from "./explorer.js";

const browser = await launch();
after(() => browser.close());

const EXPRESSION = "examples/grammars/expression.txt";
const open = (context, ...words) => Explorer.live(context, browser, ...words);

test("a grammar is transformed, kept, and compared with the old one", async (context) => {
  const it = await open(context, EXPRESSION, "--method", "ll1");
  await it.tab("Conflicts");
  assert.match(await it.text(".document"), /in the Transform view, `left-recursion` removes it/);
  await it.tab("Transform");
  await it.click("left-recursion");
  assert.match(await it.text("pre"), /E' +-> \+ T E' \| ε/);
  await it.click("Open it as a new file");
  await it.tab("Class");
  assert.match(await it.text("tbody tr"), /^LL\(1\)yes/);
  await it.tab("Compare");
  assert.match(await it.text(".document"), /No sentence was found that only one accepts/);
  await it.write("Grammar", "E -> id");
  assert.match(await it.text(".document"), /id \+ id/);
});

test("the safe fixes are applied, and can be undone", async (context) => {
  const it = await open(context, EXPRESSION);
  await it.write("Grammar", "E -> E + E | E * E | n\n");
  await it.tab("Conflicts");
  await it.click("Apply the safe fixes");
  assert.equal(await it.editor.inputValue(), "%left +\n%left *\nE -> E + E | E * E | n\n");
  assert.match(await it.text(".document"), /no conflict/);
  await it.editor.focus();
  await it.press("Control+z");
  assert.match(await it.text(".document"), /ambiguous/);
});

test("a sentence is chosen and parsed, with all its trees", async (context) => {
  const it = await open(context, "examples/grammars/dangling_else.txt");
  await it.tab("Sentences");
  await it.click("if e then if e then s else s");
  await it.click("Last step");
  assert.match(await it.text(".story"), /accept/);
  await it.tab("Trees");
  assert.equal(await it.main.locator("figure").count(), 2);
});

test("a definition with patterns opens on an input that has values", async (context) => {
  const it = await open(context, "examples/definitions/calculator.sdd");
  await it.choose("File", "new.sdd");
  await it.write(
    "Grammar",
    "%token digit /[0-9]/\nT -> digit1 * digit2 { T.val = digit1.lexval * digit2.lexval }",
  );
  assert.equal(await it.page.getByLabel("Input", { exact: true }).inputValue(), "3 * 5");
  assert.match(await it.text(".why", it.small), /15/);
});

test("pictures and tables are downloaded", async (context) => {
  const it = await open(context, EXPRESSION);
  const saved = async (format) => readFileSync((await it.download(format)).path, "utf8");
  await it.tab("Table");
  assert.match(await saved("CSV"), /^0,s5,/m);
  assert.match(await saved("LaTeX"), /\\begin\{tabular\}/);
  await it.tab("Automaton");
  assert.match(await saved("SVG"), /<svg[\s\S]*E → E • \+ T/);
  await it.tab("Program", "AST");
  assert.equal((await it.download("SVG")).name, "squares-ast.svg");
});

test("a grammar goes on parsing the program while another is looked at", async (context) => {
  const it = await open(context, "ubl");
  const text = await it.editor.inputValue();
  await it.page.getByLabel("Parses Program").check();
  await it.paste(text.replace("b.break_loop(", "b.brake_loop("));
  const line = text.slice(0, text.indexOf("b.break_loop(")).split("\n").length;
  assert.match(await it.text(".message", it.source), RegExp(`^${line}:\\d+ error .*brake_loop`));
  await it.paste(text.replaceAll('"act"', '"fn"'));
  await it.choose("File", "calculator.sdd");
  assert.match(await it.text(".why", it.small), /S-attributed/);
  await it.choose("File", "merged.txt");
  assert.doesNotMatch(await it.text(".why", it.small), /attributed/);
  await it.tab("Program");
  await it.write("Program", "fn main() {}");
  assert.equal(await it.text(".message", it.source), "");
  await it.tab("Grammar");
  await it.choose("File", "ubl.lalrpop, edited");
  assert(await it.page.getByLabel("Parses Program").isChecked());
});

test("long work can be stopped, and the page goes on", async (context) => {
  const it = await open(context, EXPRESSION);
  // Real work would end in time on a fast machine, so the next question gets no answer at all.
  if (IS_SITE)
    await it.page.workers().at(-1).evaluate("Uint8Array.prototype.set = () => { for (;;); }; null");
  else await it.page.route(/private\/answer/, () => {}, { times: 1 });
  await it.page.getByRole("tab", { name: "Compare" }).click();
  await it.main.getByRole("button", { name: "Stop" }).click();
  await it.settle();
  assert.equal(await it.text(".banner"), "The work was stopped.");
  await it.tab("Class", "Compare");
  assert.match(await it.text(".document"), /same/);
});
