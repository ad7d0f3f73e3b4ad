import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { Explorer, KINDS, launch, scratch } from "./explorer.js";

const browser = await launch();
after(() => browser.close());

const SQUARES = ["examples/squares.ubl", "-O0"];
const STAGES = "Tokens Parser Tree AST Symbols Attributes Rules CFG Uxntal ROM Run Compare".split(
  " ",
);

for (const kind of KINDS) {
  const open = (context, ...words) => Explorer[kind](context, browser, ...words);

  test(`${kind}: pointing lights up the same thing in the other panes`, async (context) => {
    const it = await open(context, ...SQUARES);
    await it.pointAtSource("*");
    assert.match(await it.text(".node.lit text"), /^\* Binary/);
    assert.equal(await it.text(".lit", it.small), "MUL2");
    await it.small.getByText("MUL2").hover();
    assert.equal(await it.litSource(), "wide * wide");
    await it.tab("Tokens");
    await it.small.getByText("MUL2").click();
    assert.equal(await it.main.locator(".row.lit").count(), 3);
    // What was clicked stays lit, and brings up its own act's graph.
    await it.tab("CFG");
    assert.match(await it.text(".line.lit"), /\*/);
    await it.tab("ROM");
    assert.match(await it.text(".row.lit"), /MUL2/);
  });

  test(`${kind}: the parser steps both ways`, async (context) => {
    const it = await open(context, ...SQUARES);
    await it.tab("Parser");
    const seen = async () => [
      await it.text(".stack"),
      await it.text(".used"),
      await it.text(".node"),
    ];
    await it.click("On to the next token", 2);
    const before = await seen();
    assert.match(before[0], /act.*NAME.*square$/);
    assert.match(before[1], /^r\d+$/);
    assert.match(await it.text(".story"), /reduce Name → NAME.*b\.identifier/);
    await it.press("ArrowRight");
    assert.match(await it.text(".node"), /Name NAME/);
    await it.press("ArrowLeft");
    assert.deepEqual(await seen(), before);
    assert.equal(await it.litSource(), "square");
    await it.press("End");
    assert.match(await it.text(".story"), /accept/);
  });

  test(`${kind}: the attributes step, with the equation and its arrows`, async (context) => {
    const it = await open(context, ...SQUARES);
    await it.tab("Attributes");
    await it.pointAtSource("*");
    await it.page.mouse.down();
    await it.page.mouse.up();
    await it.click("Go to cursor in the editor");
    await it.main.getByRole("slider").focus();
    assert.match(await it.text(".story"), /\(Binary \*\).actual_type = u16/);
    for (let step = 0; !/this.size = size_of/.test(await it.text(".story")); step++) {
      assert(step < 4, "the equation is among the node's");
      await it.press("ArrowRight");
    }
    assert.equal(await it.text(".written"), "↑size = 2");
    assert.equal(await it.text(".read"), "↑final_type = u16");
    assert.equal(await it.main.locator("path.arrow").count(), 1);
    await it.press("Home");
    assert.equal(await it.main.locator(".note:not(.unknown, .excerpt)").count(), 0);
  });

  test(`${kind}: the machine steps both ways, and reads and writes`, async (context) => {
    const folder = scratch(context);
    writeFileSync(join(folder, "next.ubl"), "act main() { putc(getc() + 1); }");
    const it = await open(context, join(folder, "next.ubl"), "-O0", "--input", "a");
    await it.tab("Run");
    const working = () => it.text("[aria-label='Working stack'] span");
    for (let step = 0; !/ADD /.test(await it.text(".story")); step++) {
      assert(step < 200, "the program comes to its addition");
      await it.press("ArrowRight");
    }
    assert.deepEqual([await working(), await it.text(".written")], ["61 01", ""]);
    assert.equal(await it.litSource(), "getc ( ) + 1");
    await it.press("ArrowRight");
    assert.equal(await working(), "62");
    await it.press("ArrowLeft");
    assert.equal(await working(), "61 01");
    await it.press("End");
    assert.equal(await it.text(".written"), "b");
    assert.match(await it.text(".story"), /ends with status 0/);
  });

  test(`${kind}: every stage of a long program shows, at every level`, async (context) => {
    const it = await open(
      context,
      `${kind === "live" ? "benches/programs/pack" : "examples/glider"}.ubl`,
    );
    for (const level of ["-O0", "-O2", "-Os"]) {
      await it.choose("Optimisation", level);
      for (const stage of level === "-O0" ? STAGES : STAGES.slice(-5)) {
        await it.tab(stage);
        assert.equal(await it.text(".banner"), "", `${stage} at ${level}`);
        assert((await it.text(".body")).length > 40, `${stage} at ${level}`);
      }
    }
    const sizes = (await it.texts(".half h2")).map((text) =>
      Number(text.match(/([\d,]+) bytes/)[1].replace(",", "")),
    );
    assert(sizes[1] < sizes[0]);
  });
}

test("a handout cannot be edited, and says so", async (context) => {
  const it = await Explorer.handout(context, browser, ...SQUARES);
  const text = await it.editor.inputValue();
  await it.editor.click();
  await it.press("x", "Enter", "Tab");
  assert.equal(await it.editor.inputValue(), text);
  assert.match(await it.page.locator("header").textContent(), /A handout/);
});

test("an edit brings an error, its fix mends it, and the stages follow", async (context) => {
  const it = await Explorer.live(context, browser, ...SQUARES);
  await it.write(
    "Program",
    "act main() {\n    var 큰: u16 = 300;\n    var small: u8 = 큰; // 😀\n    println(small);\n}\n",
  );
  assert.match(await it.text(".message", it.source), /^3:21 error/);
  assert.match(await it.text(".node"), /small/);
  assert.match(await it.text(".banner", it.small), /errors/);
  await it.source.locator(".message p").first().hover();
  assert.equal(await it.litSource(), "큰");
  await it.click("Fix");
  assert.match(await it.editor.inputValue(), /= 큰 as u8; \/\/ 😀/);
  assert.equal(await it.text(".message", it.source), "");
  await it.tab("Run");
  assert.equal(await it.text(".output"), "44\n");
  await it.editor.focus();
  await it.press("Control+z");
  assert.match(await it.text(".message", it.source), /error/);
});

test("typing key by key ends as the whole text does", async (context) => {
  const it = await Explorer.live(context, browser, ...SQUARES);
  await it.tab("Parser");
  await it.write("Program", "");
  await it.page.keyboard.type('act main() {\nprintln("a /* b"); /* c\nd */\n}');
  await it.settle();
  assert.deepEqual(await it.texts(".lines > div", it.source), [
    "act main() {",
    '    println("a /* b"); /* c',
    "    d */",
    "}",
  ]);
  assert.deepEqual(await it.texts(".comment", it.source), ["/* c", "    d */"]);
  assert.equal(await it.text(".message", it.source), "");
});

test("the editor's colours lie under its text, far into a long file", async (context) => {
  const it = await Explorer.live(context, browser, "benches/programs/pack.ubl");
  await it.editor.focus();
  await it.press("Control+End");
  await it.page.keyboard.type("\t// 한글\nconst LAST = 1;");
  await it.settle();
  const { x, y, height } = await it.source.locator(".lines span").getByText("LAST").boundingBox();
  await it.page.mouse.dblclick(x + 2, y + height / 2);
  assert.equal(
    await it.editor.evaluate((it) => it.value.slice(it.selectionStart, it.selectionEnd)),
    "LAST",
  );
});

test("an endless loop leaves the page usable", async (context) => {
  const it = await Explorer.live(context, browser);
  await it.tab("Run");
  await it.write("Program", 'act main() { while true { print("again "); } }');
  await it.click("Last step");
  assert.match(await it.text(".story"), /stops the program after 10,000,000 instructions/);
  await it.write("Program", "act main() { println(7); }");
  assert.equal(await it.text(".output"), "7\n");
});

test("markup in a program stays text", async (context) => {
  const file = join(scratch(context), "<b>&.ubl");
  const attack = "</script><!--<script><img src=x onerror=alert(1)>";
  writeFileSync(file, `/// ${attack}\nact main() { println("${attack}"); }\r\n`);
  for (const kind of KINDS) {
    const it = await Explorer[kind](context, browser, file);
    assert.equal((await it.editor.inputValue()).split(attack).length, 3);
    for (const stage of STAGES.slice(0, -1)) {
      await it.tab(stage);
      assert.equal(await it.page.locator("img, body script").count(), 0);
    }
    assert.equal(await it.text(".output"), `${attack}\n`);
    assert.equal(await it.page.title(), "<b>&.ubl · ublc");
  }
});

test("a tree folds, zooms and is walked by keyboard", async (context) => {
  const it = await Explorer.live(context, browser, "benches/programs/pack.ubl");
  const count = () => it.main.locator(".node").count();
  const transform = () => it.main.locator("svg > g").getAttribute("transform");
  const [before, placed] = [await count(), await transform()];
  await it.main.getByRole("group").focus();
  await it.press("ArrowDown", "ArrowDown", "Enter");
  assert.notEqual(await count(), before);
  assert.match(await it.litSource(), /^const /);
  await it.press("ArrowUp", "Enter");
  assert.equal(await count(), 1);
  await it.press("Enter", "+");
  assert.notEqual(await transform(), placed);
});

test("a changed grammar parses the program", async (context) => {
  const it = await Explorer.live(context, browser, "ubl");
  await it.write("Grammar", (await it.editor.inputValue()).replaceAll('"while"', '"whilst"'));
  await it.page.getByLabel("Parses Program").check();
  await it.tab("Program", "Run");
  await it.write("Program", "act main() { var n: u8 = 3; whilst n > 0 { print(n); n -= 1; } }");
  assert.equal(await it.text(".output"), "321");
});
