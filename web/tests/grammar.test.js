import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { Explorer, KINDS, launch } from "./explorer.js";

const browser = await launch();
after(() => browser.close());

const EXPRESSION = "examples/grammars/expression.txt";

// What needs no editing is tried both on the live page and on a handout.
for (const kind of KINDS) {
  const open = (context, ...words) => Explorer[kind](context, browser, ...words);

  test(`${kind}: a parse steps both ways, with its tree and its cell`, async (context) => {
    const it = await open(context, EXPRESSION, "--method", "slr", "--input", "id * id");
    await it.tab("Parse");
    const seen = async () => [
      await it.text(".stack .card"),
      await it.text(".used"),
      await it.text(".node"),
    ];
    const start = await seen();
    assert.deepEqual(start, ["0", "s5", ""]);
    // Figure 4.38 of the dragon book.
    await it.click("Step forwards", 6);
    assert.deepEqual(await seen(), ["0 T2 *7 F10", "r3", "T F id * F id"]);
    assert.equal(await it.text(".node.handle"), "T * F");
    assert.equal(await it.text(".rules .lit", it.small), "T → T * F");
    await it.press("End");
    assert.match(await it.text(".story"), /accept/);
    await it.press("Shift+ArrowLeft", "ArrowLeft");
    assert.deepEqual(await seen(), ["0 T2 *7", "s5", "T F id *"]);
    await it.click("Step back", 4);
    assert.deepEqual(await seen(), start);
  });

  test(`${kind}: an entry says why it is there`, async (context) => {
    const it = await open(context, EXPRESSION);
    await it.tab("Sets");
    await it.click(")");
    assert.match(await it.text(".why", it.small), /\) is in FOLLOW\(E\), since .* F → \( E \)/);
    await it.tab("Table");
    await it.main.locator('[data-cell="2,1"]').click();
    await it.settle();
    assert.match(await it.text(".why", it.small), /reduce E → T, since the state holds E → T •/);
    await it.press("ArrowLeft");
    assert.match(await it.text(".why", it.small), /empty.*id is not in FOLLOW\(E\)/);
    await it.tab("Automaton");
    assert.equal(await it.main.locator(".box").count(), 12);
    await it.main.getByRole("group", { name: "Automaton" }).focus();
    await it.press("ArrowDown", "ArrowDown");
    assert.match(await it.text(".why", it.small), /State 1.*moving the dot over E in state 0/);
    await it.press("Enter");
    assert.deepEqual(await it.texts(".title"), ["state 1", "state 6", "state 0"]);
  });

  test(`${kind}: a definition is evaluated step by step`, async (context) => {
    const it = await open(context, "examples/definitions/calculator.sdd", "--input", "3 * 5");
    await it.click("Step forwards", 5);
    assert.match(
      await it.text(".story"),
      /E.val = E1.val \* E2.val.*E.val = 15It reads E1.val = 3, E2.val = 5/,
    );
    assert.equal(await it.main.locator("path.arrow").count(), 2);
    assert.equal(await it.litSource(), "E . val = E1 . val * E2 . val");
    await it.click("Step back");
    assert.equal(await it.text(".written"), "↑val = 5");
  });
}

test("editing a grammar brings its conflict, and a slip its message", async (context) => {
  const it = await Explorer.live(context, browser, EXPRESSION);
  await it.write("Grammar", "E -> E + E | n\n");
  await it.tab("Conflicts");
  assert.match(await it.text(".document"), /the grammar is ambiguous/);
  assert.equal(await it.main.locator("figure").count(), 2);
  await it.tab("Parse");
  assert.match(await it.text(".banner"), /In the input, at column 1/);
  await it.write("Input", "n + + n");
  await it.click("Last step");
  assert.match(await it.text(".story"), /error.*rejected at \+ in state 3, which expected: n/);
  await it.write("Grammar", "E ~ n");
  assert.match(await it.text(".message", it.source), /^1:\d+ error/);
  assert.equal(await it.text(".banner"), "The grammar has errors.");
  // Neither choosing an example, nor editing that too, nor a reload loses the text.
  await it.choose("File", "merged.txt");
  await it.write("Grammar", "S -> a { S.val = 1 }");
  assert.equal(await it.text(".message", it.source), "");
  await it.link();
  await it.page.reload();
  await it.choose("File", "expression.txt, edited");
  assert.equal(await it.editor.inputValue(), "E ~ n");
});

test("a parse says how it gets past a conflict", async (context) => {
  const it = await Explorer.live(context, browser, EXPRESSION, "--method", "ll1", "--input", "id");
  await it.tab("Parse");
  assert.match(await it.text(".story"), /predict E → T.*cannot choose: a search/);
});

test("a cycle stays explained when its tab is chosen again", async (context) => {
  const it = await Explorer.live(context, browser, "examples/definitions/circular.sdd");
  await it.tab("Attributes");
  assert.match(await it.text(".why", it.small), /The definition is circular/);
});

test("every example shows in every view", async (context) => {
  const it = await Explorer.live(context, browser, EXPRESSION);
  for (const name of await it.texts("[aria-label=File] option", it.source)) {
    await it.choose("File", name);
    const views = name.endsWith(".sdd")
      ? ["Attributes"]
      : ["Class", "Sets", "Table", "Automaton", "Parse"];
    for (const view of views) {
      await it.tab(view);
      assert.equal(await it.text(".banner"), "", `${name}, ${view}`);
    }
    await it.click("Last step");
    assert.match(await it.text(".story"), /accept|=/, name);
  }
});

test("a parse recovers from an error, step by step", async (context) => {
  const words = ["examples/grammars/statements.y", "--input", "ID = + ;"];
  const it = await Explorer.live(context, browser, ...words);
  await it.tab("Parse");
  await it.press("End");
  assert.match(await it.text(".story"), /rejected at \+.*expected: NUM/);
  await it.page.getByRole("checkbox", { name: "Recover" }).check();
  await it.settle();
  await it.click("Step forwards", 2);
  assert.match(await it.text(".story"), /pop =/);
  await it.click("Last step");
  assert.equal(await it.text(".node"), "list list ε stmt error ;");
});

test("the method follows `%define lr.type`", async (context) => {
  const it = await Explorer.live(context, browser, "tests/generators/lalr_precedence.y");
  await it.tab("Automaton");
  assert.equal(await it.main.locator(".box").count(), 10);
  await it.editor.fill(`%define lr.type ielr\n${await it.editor.inputValue()}`);
  await it.settle();
  assert.equal(await it.main.locator(".box").count(), 11);
  await it.tab("Conflicts");
  assert.match(await it.main.textContent(), /state 5 becomes states 5 and 10/);
});

test("a parse recovers from text that is no token", async (context) => {
  const it = await Explorer.live(context, browser, EXPRESSION, "--input", "id + @ id");
  await it.tab("Parse");
  assert.match(await it.text(".banner"), /at column 6/);
  await it.page.getByRole("checkbox", { name: "Recover" }).check();
  await it.settle();
  await it.click("Step forwards", 5);
  assert.match(await it.text(".story"), /skips some text: .*@/);
  await it.click("Last step");
  assert.match(await it.text(".story"), /The input is rejected, because .*@/);
  assert.equal(await it.text(".node"), "E E T F id + T F id");
  assert.match(readFileSync((await it.download("LaTeX")).path, "utf8"), /with 1 error/);
});

test("a grammar that is too large shows its own rules, and nothing of the last one", async (context) => {
  const it = await Explorer.live(context, browser, EXPRESSION);
  await it.tab("Table");
  await it.write("Grammar", "%left");
  assert(await it.main.locator(".stale [data-cell]").first().isVisible());
  // Each set of these letters has a state of its own.
  const letters = [..."abcdefghijklmnopqrst"];
  const rules = letters.map((own) => {
    const others = letters.filter((it) => it !== own).map((it) => `${it} X${own}`);
    return `S -> X${own}\nX${own} -> ${others.join(" | ")} | ${own}\n`;
  });
  await it.paste(rules.join(""));
  assert.match(await it.text(".banner"), /too large/);
  assert(!(await it.main.locator("[data-cell]").first().isVisible()));
  assert.equal((await it.texts(".rules li", it.small))[0], "S → Xa");
  assert.equal(await it.text(".banner", it.small), "");
});
