import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { after, test } from "node:test";
import { Explorer, KINDS, launch, TARGET } from "./explorer.js";

const browser = await launch();
after(() => browser.close());

const open = (context, ...words) => Explorer.live(context, browser, ...words);
const SQUARES = ["examples/squares.ubl", "-O0"];
const BINARY = ["examples/definitions/binary.sdd", "--input", "1 0 . 1"];
const PHONE = { width: 390, height: 844 };

const step = async (it) => Number((await it.text(".count")).split(" ")[0].replaceAll(",", ""));
const chosen = (it, name) => it.main.getByRole("combobox", { name }).inputValue();

async function clickSource(it, token) {
  await it.pointAtSource(token);
  await it.page.mouse.down();
  await it.page.mouse.up();
  await it.page.mouse.move(0, 0);
  await it.settle();
}

async function stepUntil(it, pattern) {
  while (!pattern.test(await it.text(".story"))) {
    const before = await step(it);
    await it.click("Step forwards");
    assert.notEqual(await step(it), before, `a step says ${pattern}`);
  }
}

/** Whether an element is what the user sees at its own top and bottom. */
function isInSight(locator) {
  return locator.evaluate((element) => {
    const { left, right, top, bottom } = [...element.getClientRects()].at(-1);
    const points = [
      [left + 3, top + 3],
      [right - 3, bottom - 3],
    ];
    return points.every((point) => element.contains(document.elementFromPoint(...point)));
  });
}

for (const stage of ["Parser", "Attributes"]) {
  test(`${stage}: "To cursor" goes to the same step after any stepping`, async (context) => {
    const it = await open(context, ...SQUARES);
    await it.tab(stage);
    await clickSource(it, "*");
    await it.click("Go to cursor in the editor");
    const wanted = await step(it);
    assert(wanted > 5);
    for (const name of ["Last step", "First step", "On to the next"]) {
      await it.main.getByRole("button", { name }).click();
      await it.click("Go to cursor in the editor");
      assert.equal(await step(it), wanted, name);
    }
  });
}

test("a click in the source unfolds and lights its node among the attributes", async (context) => {
  const it = await open(context, ...SQUARES);
  await it.tab("Attributes");
  await it.click("Last step");
  assert.doesNotMatch(await it.text(".node > text"), /Binary \*/);
  const last = await step(it);
  await clickSource(it, "*");
  assert.equal(await it.text(".node.lit > text"), "Binary *");
  assert(await isInSight(it.main.locator(".node.lit > text")));
  assert.equal(await step(it), last);
  await it.click("Step back");
  assert.equal(await it.text(".node.lit"), "");
});

test("ticking an attribute stays at the same equation", async (context) => {
  const it = await open(context, ...SQUARES);
  await it.tab("Attributes");
  await stepUntil(it, /right.expected_type = operand_gets/);
  const [story, before] = [await it.text(".story"), await step(it)];
  const tick = async (name) => {
    await it.main.getByRole("checkbox", { name, exact: true }).click();
    await it.settle();
  };
  await it.click("Attributes…");
  await tick("env");
  assert.equal(await it.text(".story"), story);
  assert((await step(it)) > before);
  await tick("env");
  assert.equal(await step(it), before);
  // Without its own attribute, the step is the last one before it.
  await tick("expected_type");
  const earlier = await step(it);
  assert(0 < earlier && earlier < before);
});

test("a link and a reload keep all the arrows", async (context) => {
  const it = await open(context, ...BINARY);
  const arrows = (view) => view.main.locator("path.arrow").count();
  const all = await arrows(it);
  await it.click("Step forwards", 3);
  assert((await arrows(it)) < 3);
  await it.page.getByLabel("All arrows").check();
  assert.equal(await arrows(it), all);
  const other = await Explorer.at(context, browser, await it.link());
  await it.page.reload();
  await it.settle();
  for (const view of [it, other]) {
    assert(await view.page.getByLabel("All arrows").isChecked());
    assert.equal(await arrows(view), all);
  }
});

test("the opening step names the dependency graph, and draws all of it", async (context) => {
  const it = await open(context, "examples/definitions/calculator.sdd", "--input", "3 * 5");
  assert.match(await it.text(".story"), /dependency graph/);
  // Each number gives an arrow to its E and one to the product, which L.val and the effect read.
  assert.equal(await it.main.locator("path.arrow").count(), 6);
});

/** What is wrong with the arrows of a picture. It runs in the page. */
function flawsOfArrows(pane) {
  const all = (selector) => [...pane.querySelectorAll(selector)];
  const labels = all(".node text").map((it) => [it.textContent, it.getBoundingClientRect()]);
  const flaws = new Set();
  for (const path of all("path.arrow")) {
    for (let along = 0; along < path.getTotalLength(); along += 2) {
      const { x, y } = path.getPointAtLength(along).matrixTransform(path.getScreenCTM());
      const crossed = labels.find(
        ([, it]) => it.left < x && x < it.right && it.top < y && y < it.bottom,
      );
      if (crossed) flaws.add(`an arrow crosses ${crossed[0]}`);
    }
  }
  const heads = all(".arrowhead").map((it) => it.getBBox());
  const meet = (a, b) =>
    a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
  if (heads.some((a) => heads.some((b) => a !== b && meet(a, b)))) flaws.add("two heads meet");
  return heads.length ? [...flaws] : ["there is no arrow"];
}

test("no arrow crosses a label, and no two heads meet", async (context) => {
  const it = await open(context, ...SQUARES);
  const flaws = () => it.main.evaluate(flawsOfArrows);
  await it.tab("Attributes");
  assert.deepEqual(await flaws(), []);
  await it.click("Unfold all");
  await it.click("Fit the whole picture");
  assert.deepEqual(await flaws(), []);
  await it.tab("Grammar");
  for (const name of ["binary", "declaration", "circular", "arrays", "backpatch"]) {
    await it.choose("File", `${name}.sdd`);
    await it.main.getByRole("tab", { name: "Attributes" }).click();
    await it.settle();
    assert.deepEqual(await flaws(), [], name);
  }
});

test("a step names its attributes with the subscripts of its equation", async (context) => {
  const it = await open(context, ...BINARY);
  await stepUntil(it, /^L2.scale = -L2.length/);
  assert.match(await it.text(".story"), /inherited L2.scale = -1It reads L2.length = 1$/);
  await it.click("Last step");
  assert.match(await it.text(".story"), /N.val = 2.5It reads L1.val = 2.0, L2.val = 0.5$/);
});

const INLINED = `act twice(n: u8) -> u8 {
    return n * 7;
}
act main() {
    putc(twice(getc()));
}`;

test("pointing at an inlined line keeps the graph that it is in", async (context) => {
  const it = await open(context, "-O2");
  await it.write("Program", INLINED);
  await it.tab("CFG");
  await it.choose("Act", "act main");
  await it.choose("Second stage", "CFG");
  await it.main.locator(".line", { hasText: "* 7" }).click();
  await it.settle();
  assert.equal(await it.litSource(), "n * 7");
  assert.equal(await chosen(it, "Act"), "main");
  await it.press("ArrowDown");
  assert.equal(await chosen(it, "Act"), "main");
  await it.main.locator(".line", { hasText: "* 7" }).click();
  await it.press("Home", "ArrowRight");
  assert.equal(await chosen(it, "Act"), "main");
  await clickSource(it, "return");
  assert.equal(await chosen(it, "Act"), "twice");
});

for (const kind of KINDS) {
  test(`${kind}: the arrow keys step through the passes, which say what they do`, async (context) => {
    const it = await Explorer[kind](context, browser, "examples/squares.ubl", "-O2");
    await it.tab("CFG");
    await it.press("Home");
    assert.match(await it.text(".story"), /before any pass/);
    const lowered = await it.text(".line");
    await it.press("ArrowRight");
    assert.equal(await chosen(it, "After which pass"), "copies");
    assert.match(await it.text(".story"), /copies: .*stores\.It leaves this graph as it was\./);
    await it.press("Home", "Shift+ArrowRight");
    assert.notEqual(await it.text(".line"), lowered);
    assert.doesNotMatch(await it.text(".story"), /as it was/);
    await it.press("ArrowLeft");
    assert.equal(await it.text(".line"), lowered);
    await it.choose("After which pass", "after unroll");
    assert.match(await it.text(".story p"), /not at -Os\./);
    assert(await isInSight(it.main.locator(".story p").first()));
  });
}

test("a reduction shows its whole action, its cell and its GOTO cell", async (context) => {
  const it = await open(context);
  await it.write("Program", "act main() { var n: u8 = 1 + 2; }");
  await it.tab("Parser");
  let reductions = 0;
  for (; !/accept/.test(await it.text(".story")); await it.press("ArrowRight")) {
    const story = await it.text(".story");
    if (!/reduce/.test(story)) continue;
    reductions++;
    assert.equal(await it.text(".next"), story.match(/goes to (\d+)/)[1]);
    for (const part of await it.main.locator(".used, .next, .action > :last-child").all()) {
      assert(await isInSight(part), story);
    }
  }
  assert(reductions > 20);
});

test("the parser numbers its steps as `show trace` does", async (context) => {
  const it = await open(context);
  await it.write("Program", "1 + 2 * 3");
  await it.tab("Parser");
  const words = ["show", "trace", "-e", "1 + 2 * 3"];
  const printed = execFileSync(process.env.UBLC ?? `${TARGET}/debug/ublc`, words).toString();
  const rows = [...printed.matchAll(/^(\d+) .*? (\d+) {2}.* {2}(shift|reduce) /gm)];
  assert(rows.length > 10);
  for (const [, number, state, move] of rows) {
    assert.equal(await step(it), Number(number));
    assert.match(await it.text(".story"), new RegExp(`^In state ${state}, seeing .*: ${move}`));
    await it.press("ArrowRight");
  }
  assert.match(await it.text(".story"), /accept.*one expression/);
});

test("a bare expression goes through every stage", async (context) => {
  const it = await open(context, "-O0");
  await it.write("Program", "1 + 2 * 3");
  assert.equal(await it.text(".message", it.source), "");
  const stages = {
    Tokens: /1.*\+.*2.*\*.*3/,
    Tree: /Expression/,
    AST: /\+Binary1.*\*Binary2.*3/,
    Attributes: /Binary \+/,
    CFG: /on-reset.*2 \* 3/,
    Uxntal: /MUL2? ADD2?/,
    ROM: /MUL.*ADD/,
    Compare: /-O0.*MUL.*-O2.*#0007/,
  };
  for (const [stage, shown] of Object.entries(stages)) {
    await it.tab(stage);
    assert.equal(await it.text(".banner"), "", stage);
    assert.match(await it.text(".body"), shown, stage);
  }
  await it.tab("Symbols");
  assert.equal(await it.text(".banner"), "");
  await it.tab("Run");
  await it.click("Last step");
  assert.equal(await it.text("[aria-label='Working stack'] span"), "00 07");
});

test("a mistake is reported as one in an expression, or as one in a program", async (context) => {
  const it = await open(context);
  await it.write("Program", "1 + / 3");
  assert.match(await it.text(".message", it.source), /^1:5 error expected an expression/);
  await it.write("Program", "akt main() { }");
  assert.match(await it.text(".message", it.source), /^1:1 error/);
});

test("a run's output can be read before it is stepped to", async (context) => {
  const it = await open(context);
  await it.write("Program", "act main() { println(42); }");
  await it.tab("Run");
  const look = (element) => {
    const { color, opacity } = getComputedStyle(element);
    return [color, opacity];
  };
  assert.equal(await it.text(".coming"), "42\n");
  assert.deepEqual(
    await it.main.locator(".coming").evaluate(look),
    await it.main.locator(".story").evaluate(look),
  );
});

test("a deep stack shows its depth and all its bytes", async (context) => {
  const it = await open(context, "-O0");
  await it.write("Program", `act main() { {@ ${"#1234 ".repeat(25)} BRK @} }`);
  await it.tab("Run");
  await it.click("Last step");
  assert.equal((await it.texts(".depth"))[0], "50 of 256 bytes");
  const bytes = it.main.locator("[aria-label='Working stack'] span");
  assert(await isInSight(bytes.first()));
  assert(await isInSight(bytes.last()));
});

test("a stride crosses thousands of steps of one source line", async (context) => {
  const it = await open(context, "-O0");
  await it.write("Program", "act main() {\n    for _ in 0..250 {}\n    putc(33);\n}");
  await it.tab("Run");
  const stops = [];
  while (!/33/.test(await it.litSource())) {
    assert(stops.length < 5, `it stops only at new lines, not at ${stops}`);
    await it.press("Shift+ArrowRight");
    stops.push(await step(it));
  }
  assert(stops.at(-1) > 2000);
  await it.press("Shift+ArrowLeft");
  assert.equal(await step(it), stops.at(-2) ?? 0);
});

test("Compare says when a run ends in an overflow", async (context) => {
  const it = await open(context);
  await it.tab("Compare");
  await it.write("Program", "act main() { while true { {@ #01 @} } }");
  for (const ending of await it.texts(".ending")) assert.match(ending, /working stack overflow/);
  await it.write("Program", "act main() { }");
  assert.deepEqual(await it.texts(".ending"), ["", ""]);
});

test("a run that draws points to the Play tab", async (context) => {
  const it = await open(context, "examples/paint.ubl");
  await it.tab("Run");
  assert.match(await it.text(".machine"), /the Screen, which the Play tab shows/);
});

test("in a narrow pane the controls wrap, and the tree is over the table", async (context) => {
  const it = await open(context, ...SQUARES);
  await it.tab("Parser");
  await it.main.evaluate((pane, { width }) => pane.style.setProperty("width", `${width}px`), PHONE);
  for (const control of await it.main.locator(".controls :is(button, input, output)").all()) {
    assert(await isInSight(control));
  }
  const [tree, table] = await Promise.all(
    [".picture", ".grid"].map((part) => it.main.locator(part).boundingBox()),
  );
  assert(tree.y + tree.height <= table.y + 1);
  assert(Math.min(tree.width, table.width) > 0.9 * PHONE.width);
});

test("one finger pans a picture, and two zoom it", async (context) => {
  const it = await open(context, ...SQUARES);
  const { x, y } = await it.main.locator(".picture").boundingBox();
  const device = await it.page.context().newCDPSession(it.page);
  const gesture = async (from, to) => {
    const events = { touchStart: from, touchMove: to, touchEnd: [] };
    for (const [type, fingers] of Object.entries(events)) {
      const touchPoints = fingers.map((across, id) => ({ x: x + across, y: y + 200, id }));
      await device.send("Input.dispatchTouchEvent", { type, touchPoints });
    }
  };
  const placing = async () => {
    const transform = await it.main.locator("svg > g").getAttribute("transform");
    const [left, , scale] = transform.match(/-?[\d.]+/g).map(Number);
    return { left, scale };
  };
  const before = await placing();
  await gesture([100], [160]);
  assert.equal(Math.round((await placing()).left - before.left), 60);
  await gesture([200, 300], [150, 350]);
  assert.equal(((await placing()).scale / before.scale).toFixed(2), "2.00");
});
