import assert from "node:assert/strict";
import { after, test } from "node:test";
import { Explorer, launch } from "./explorer.js";

const browser = await launch();
after(() => browser.close());

const EXPRESSION = "examples/grammars/expression.txt";

// What needs no editing is tried both on the live page and on a handout.
for (const kind of ["live", "handout"]) {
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
      /E.val = E1.val \* E2.val.*E.val = 15It reads E.val = 3, E.val = 5/,
    );
    assert.equal(await it.main.locator("path.arrow").count(), 2);
    assert.equal(await it.litSource(), "E . val = E1 . val * E2 . val");
    await it.click("Step back");
    assert.equal(await it.text(".written"), "↑val = 5");
  });

  test(`${kind}: sets are marked, with reasons`, async (context) => {
    const it = await open(context, "examples/grammars/expression_ll.txt");
    await it.tab("Practice");
    await it.write("FIRST(E)", "id, +, eps");
    await it.write("FIRST(E')", "{+, ε}");
    await it.press("Enter");
    assert.equal(await it.text(".verdict h3"), "1 of 2 rows right, and 3 not yet tried.");
    assert.deepEqual(await it.texts(".fault p"), [
      "FIRST(E): + does not belong.",
      "FIRST(E): ε does not belong.",
      "FIRST(E): ( is missing.",
    ]);
    assert.match(
      await it.text(".fault"),
      /E → T E' can start only with \( id.*T, which is not nullable/,
    );
    await it.tab("FOLLOW");
    const follow = { E: ") $", "E'": "$ )", T: "+ ) $", "T'": "+ ) $", F: "+ * ) $" };
    for (const [name, set] of Object.entries(follow)) await it.write(`FOLLOW(${name})`, set);
    await it.click("Check");
    assert.equal(await it.text(".verdict"), "All right.");
  });

  test(`${kind}: tables are marked, in any usual spelling`, async (context) => {
    const it = await open(context, "examples/grammars/assignment.txt");
    await it.tab("Practice", "Table");
    const row = { "=": "Shift 6 / r5", $: "reduce 5", id: "6", L: "s1" };
    for (const [column, entry] of Object.entries(row))
      await it.write(`State 2 on ${column}`, entry);
    await it.click("Check");
    assert.deepEqual(await it.texts(".fault li"), [
      "= is in FOLLOW(R), but in this state R → L • has only the lookaheads $",
      "write s and a state, r and a rule, or acc",
      "a cell of GOTO holds just the number of a state",
    ]);
    await it.choose("Method", "LL(1)");
    await it.write("L on *", "L -> * R");
    await it.write("L on id", "id");
    await it.write("R on id", "5");
    await it.write("R on =", "L");
    await it.click("Check");
    assert.deepEqual(await it.texts(".fault p"), [
      "R on =: R → L does not belong.",
      "R on *: R → L is missing.",
    ]);
  });

  test(`${kind}: the next action is predicted`, async (context) => {
    const it = await open(context, EXPRESSION, "--input", "id");
    await it.tab("Practice", "Next action");
    await it.click("reduce F → id");
    assert.match(await it.text(".verdict"), /Not reduce F → id.*state 0 reduces nothing/);
    for (const move of ["shift", "reduce F → id", "reduce T → F", "reduce E → T", "accept"]) {
      await it.click(move);
      assert.match(await it.text(".verdict h3"), /^Right/);
    }
    assert.match(await it.text(".verdict h3"), /ends the parse/);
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
  await it.choose("Example", "merged.txt");
  await it.write("Grammar", "S -> a { S.val = 1 }");
  assert.equal(await it.text(".message", it.source), "");
  await it.link();
  await it.page.reload();
  await it.choose("Example", "expression.txt, edited");
  assert.equal(await it.editor.inputValue(), "E ~ n");
});

test("answers outlast another example, and a clearing can be undone", async (context) => {
  const it = await Explorer.live(context, browser, EXPRESSION);
  await it.tab("Practice");
  await it.write("FIRST(E)", "( id");
  await it.choose("Example", "expression_ll.txt");
  assert.equal(await it.page.getByLabel("FIRST(E)").inputValue(), "");
  await it.choose("Example", "expression.txt");
  await it.click("Clear");
  assert.equal(await it.page.getByLabel("FIRST(E)").inputValue(), "");
  await it.click("Undo clear");
  assert.equal(await it.page.getByLabel("FIRST(E)").inputValue(), "( id");
});

test("a parse says how it gets past a conflict", async (context) => {
  const it = await Explorer.live(context, browser, EXPRESSION, "--method", "ll1", "--input", "id");
  await it.tab("Parse");
  assert.match(await it.text(".story"), /predict E → T.*cannot choose: a search/);
  await it.tab("Practice", "Next action");
  await it.click("predict E → E + T");
  assert.equal(await it.text(".verdict h3"), "The cell allows predict E → E + T too.");
});

test("a cycle stays explained when its tab is chosen again", async (context) => {
  const it = await Explorer.live(context, browser, "examples/definitions/circular.sdd");
  await it.tab("Attributes");
  assert.match(await it.text(".why", it.small), /The definition is circular/);
});

test("every example shows in every view", async (context) => {
  const it = await Explorer.live(context, browser, EXPRESSION);
  for (const name of await it.texts("[aria-label=Example] option", it.source)) {
    await it.choose("Example", name);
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
