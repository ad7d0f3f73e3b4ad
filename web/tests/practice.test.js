import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { Explorer, KINDS, launch, scratch } from "./explorer.js";

const browser = await launch();
after(() => browser.close());

const EXPRESSION = "examples/grammars/expression.txt";
/** Its sets take two pages. */
const CHAIN = Array.from({ length: 22 }, (_, it) => `N${it} -> x ${it < 21 ? `N${it + 1}` : ""}`);

const field = (it, name) => it.main.getByRole("textbox", { name, exact: true });

/** Writes in some fields, and gives the faults that Check finds. */
async function faults(it, texts) {
  for (const [name, text] of Object.entries(texts)) await field(it, name).fill(text);
  await it.click("Check");
  assert.match(await it.text(".verdict h3"), /right/);
  return it.texts(".fault p");
}

async function reload(it) {
  await it.link();
  await it.page.reload();
  await it.settle();
}

// A handout marks without the core, and must agree with it.
for (const kind of KINDS) {
  const open = (context, ...words) => Explorer[kind](context, browser, ...words);

  async function practise(context, text, ...words) {
    const file = join(scratch(context), "grammar.txt");
    writeFileSync(file, text);
    const it = await open(context, file, ...words);
    await it.tab("Practice");
    return it;
  }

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
      "write s and a state, r and a rule from 1 to 5, or acc",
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

  test(`${kind}: digits are bodies or numbers, but not both in one row`, async (context) => {
    const it = await practise(context, "B -> 0 | 1", "--method", "ll1");
    await it.tab("Table");
    assert.deepEqual(await faults(it, { "B on 0": "0", "B on 1": "1" }), []);
    assert.deepEqual(await faults(it, { "B on 0": "1", "B on 1": "2" }), []);
    assert.deepEqual(await faults(it, { "B on 0": "1", "B on 1": "1" }), [
      "B on 1: B → 0 does not belong.",
      "B on 1: B → 1 is missing.",
    ]);
  });

  test(`${kind}: a conflict has spaces, commas or slashes, and an empty cell a dash`, async (context) => {
    const it = await practise(context, "S -> x | x , S | x / S", "--method", "ll1");
    await it.tab("Table");
    for (const text of [
      "1 2 3",
      "3,2,1",
      "r1/r2/r3",
      "x / x , S / x / S",
      "S->x S→x,S S ::= x/S",
    ]) {
      assert.deepEqual(
        await faults(it, { "S on x": text, "S on ,": "-", "S on $": "error" }),
        [],
        text,
      );
    }
    for (const text of ["123", "1 2", "x / S", "-"]) {
      assert.notDeepEqual(await faults(it, { "S on x": text }), [], text);
    }
  });

  test(`${kind}: braces, commas and eps can be terminals of a set`, async (context) => {
    const it = await practise(context, "S -> { L } | id\nL -> A | ,\nA -> id | 'eps'");
    for (const text of ["{, id", "{ id", "{{, id}", "{ '{', id }"]) {
      assert.deepEqual(await faults(it, { "FIRST(S)": text }), [], text);
    }
    for (const text of ["id , eps", "{id, eps, ,}", "id,',',eps"]) {
      assert.deepEqual(await faults(it, { "FIRST(L)": text, "FIRST(A)": "{id, eps}" }), [], text);
    }
    const wrong = { "FIRST(S)": "{ id }", "FIRST(L)": "id, eps", "FIRST(A)": "{ id eps" };
    assert.deepEqual(await faults(it, wrong), [
      "FIRST(S): { is missing.",
      "FIRST(L): , is missing.",
      "FIRST(A): { does not belong.",
    ]);
  });

  test(`${kind}: Check counts every page, and Clear wipes only the one in view`, async (context) => {
    const it = await practise(context, CHAIN.join("\n"));
    await faults(it, Object.fromEntries(CHAIN.slice(0, 20).map((_, n) => [`FIRST(N${n})`, "x"])));
    assert.equal(await it.text(".verdict"), "20 of 20 rows right, and 2 not yet tried.");
    await it.choose("Rows", "N20 to N21");
    await faults(it, { "FIRST(N20)": "x", "FIRST(N21)": "x" });
    assert.equal(await it.text(".verdict"), "All right.");
    await it.click("Clear");
    assert.equal(await field(it, "FIRST(N20)").inputValue(), "");
    await it.choose("Rows", "N0 to N19");
    assert.equal(await field(it, "FIRST(N0)").inputValue(), "x");
  });

  test(`${kind}: the page of an exercise and its marks survive a reload`, async (context) => {
    const it = await practise(context, CHAIN.join("\n"));
    await it.choose("Rows", "N20 to N21");
    const found = await faults(it, { "FIRST(N21)": "x $" });
    assert.deepEqual(found, ["FIRST(N21): $ does not belong."]);
    await reload(it);
    assert.equal(await field(it, "FIRST(N21)").getAttribute("aria-invalid"), "true");
    assert.deepEqual(await it.texts(".fault p"), found);
    // An answer that is being changed is not marked until its writer asks.
    await it.write("FIRST(N21)", "x");
    await reload(it);
    assert.equal(await it.text(".verdict"), "");
  });

  test(`${kind}: a finished parse keeps its verdict in a link`, async (context) => {
    const it = await practise(context, "S -> a", "--input", "a");
    await it.tab("Next action");
    for (const move of ["shift", "reduce S → a", "accept"]) await it.click(move);
    const other = await Explorer.at(context, browser, await it.link());
    assert.equal(await other.text(".verdict h3"), "Right, and that ends the parse.");
    await other.click("Back");
    assert.equal(await other.text(".verdict"), "");
    assert.match(await other.text(".story"), /In state 1, seeing \$: what comes next/);
  });
}

test("answers outlast another example, and a clearing can be undone", async (context) => {
  const it = await Explorer.live(context, browser, EXPRESSION);
  await it.tab("Practice");
  await it.write("FIRST(E)", "( id");
  await it.choose("File", "expression_ll.txt");
  assert.equal(await it.page.getByLabel("FIRST(E)").inputValue(), "");
  await it.choose("File", "expression.txt");
  await it.click("Clear");
  assert.equal(await it.page.getByLabel("FIRST(E)").inputValue(), "");
  await it.click("Undo clear");
  assert.equal(await it.page.getByLabel("FIRST(E)").inputValue(), "( id");
});

test("the other move of a conflict is not called wrong", async (context) => {
  const it = await Explorer.live(context, browser, EXPRESSION, "--method", "ll1", "--input", "id");
  await it.tab("Practice", "Next action");
  await it.click("predict E → E + T");
  assert.equal(await it.text(".verdict h3"), "The cell allows predict E → E + T too.");
});

test("a sheet is filled in and checked by keyboard", async (context) => {
  const it = await Explorer.live(context, browser, EXPRESSION);
  await it.tab("Practice");
  await field(it, "FIRST(E)").focus();
  for (const key of ["ArrowDown", "Tab", "Enter"]) {
    await it.page.keyboard.type("( id");
    await it.press(key);
  }
  assert.equal(await it.text(".verdict"), "All right.");
});

test("each file keeps how far its parse has been named", async (context) => {
  const it = await Explorer.live(context, browser, EXPRESSION, "--input", "id");
  await it.tab("Practice", "Next action");
  const first = await it.text(".story");
  await it.click("shift");
  await it.click("reduce F → id");
  const reached = await it.text(".story");
  assert.notEqual(reached, first);
  const [file] = await it.texts("select:first-child option:checked", it.source);
  await it.choose("File", "dangling_else.txt");
  assert.match(await it.text(".story"), /^In state 0/);
  await it.choose("File", file);
  assert.equal(await it.text(".story"), reached);
  await it.write("Input", "id + id");
  assert.equal(await it.text(".story"), first);
  await it.write("Input", "id");
  await it.click("Start again");
  await it.reload();
  assert.equal(await it.text(".story"), first);
});
