import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { Explorer, IS_SITE, launch, ROOT } from "./explorer.js";

const browser = await launch();
after(() => browser.close());

const rulesOf = (it) => it.page.getByRole("textbox", { name: "Rules", exact: true });
const note = (it, text) => it.main.locator(".note").filter({ hasText: text });

/** Opens an expression with all of its attributes computed. */
async function annotated(context, expression) {
  const it = await Explorer.live(context, browser, "examples/squares.ubl");
  await it.paste(expression);
  await it.tab("Attributes");
  await it.click("Last step");
  return it;
}

async function replace(it, old, text) {
  await rulesOf(it).evaluate(
    (area, [old, text]) => {
      Object.assign(area, { value: area.value.replace(old, text) }).dispatchEvent(
        new Event("input"),
      );
    },
    [old, text],
  );
  await it.settle();
}

/** The text of the rules' editor that is lit and in sight. */
const litRule = (it) =>
  it.small.evaluate((pane) => {
    const [mark, frame] = [".marks .lit", ".editor"].map((it) =>
      pane.querySelector(it).getBoundingClientRect(),
    );
    const isLit = (line) => {
      const { top, bottom } = line.getBoundingClientRect();
      return (
        top < mark.top + 5 && mark.top + 5 < bottom && frame.top <= top && bottom <= frame.bottom
      );
    };
    return [...pane.querySelectorAll(".lines > *")].find(isLit)?.textContent;
  });

test("a click on an instance explains it, and goes to its equation", async (context) => {
  const it = await annotated(context, "1 + getc()");
  await note(it, "actual_type = untyped").click();
  await it.settle();
  assert.match(await it.text(".story"), /this.actual_type = NATURAL/);
  assert.match(await litRule(it), /^Integer . this.actual_type = NATURAL/);

  await it.click("Last step");
  await it.main
    .locator(".node")
    .filter({ hasText: "Integer 1" })
    .locator(".note", { hasText: "final_type" })
    .click();
  await it.settle();
  assert.equal(await it.text(".causes h2"), "Why this type?");
  const chain = await it.texts(".causes li");
  assert.match(chain[0], /^Integer 1 ↑final_type = u8/);
  assert(
    chain.some((row) => /^Call ↑actual_type = u8/.test(row)),
    chain.join("\n"),
  );
  await it.main.getByRole("button", { name: "this.actual_type = U8", exact: true }).click();
  await it.settle();
  assert.match(await litRule(it), /"getc"/);
});

test("editing an equation redraws the tree, and the edit is kept and linked", async (context) => {
  const it = await annotated(context, "200");
  await it.choose("Second stage", "Rules file");
  assert.equal(await note(it, "size = 2").count(), 1);
  await replace(it, "NATURAL | INEXACT then U16", "NATURAL | INEXACT then U8");
  assert.equal(await note(it, "size = 1").count(), 1);

  const guest = await Explorer.at(context, browser, await it.link());
  assert.equal(await note(guest, "size = 1").count(), 1);

  await it.choose("Rules", "ubl.ag, built in");
  assert.equal(await note(it, "size = 2").count(), 1);
  await it.reload();
  await it.choose("Rules", "my.ag");
  assert.equal(await note(it, "size = 1").count(), 1);
});

test("a mistake in the rules is shown at its place, and can be undone", async (context) => {
  const it = await annotated(context, "200");
  await it.choose("Second stage", "Rules file");
  await replace(it, "this.actual_type = NATURAL", "this.actual_type = NATURL");
  assert.match(await it.text(".message", it.small), /unknown name NATURL/);
  assert.match(await it.text(".banner"), /cannot check programs: in line \d+/);
  await rulesOf(it).focus();
  await it.press("Control+z");
  assert.equal(await it.text(".message", it.small), "");
  assert.equal(await it.text(".banner"), "");
});

test("an added file gives the program its warnings and its attributes", async (context) => {
  const it = await annotated(context, "1 + 2");
  const rules =
    '%syn cost: Int = 0 on Node\nBinary { this.cost = 7; check false, warning("a <b>sum") }';
  await it.click("Files…");
  const file = { name: "cost.ag", mimeType: "text/plain", buffer: Buffer.from(rules) };
  await it.page.locator("input[type=file]").first().setInputFiles(file);
  await rulesOf(it).waitFor();
  await it.press("Escape");
  assert.match(await it.text(".message", it.source), /warning a <b>sum/);
  await it.click("Attributes…");
  await it.main.getByRole("checkbox", { name: "cost", exact: true }).check();
  await it.press("Escape");
  await it.click("Last step");
  assert.equal(await note(it, "cost = 7").count(), 1);

  // A built-in equation is shown too, but only the user's file can be edited.
  await note(it, "actual_type").first().click();
  await it.settle();
  assert.equal(await rulesOf(it).isEditable(), false);
  await it.click("Back to cost.ag");
  assert.equal(await rulesOf(it).inputValue(), rules);
});

if (!IS_SITE) {
  for (const kind of ["live", "handout"]) {
    test(`${kind}: --attributes checks the program`, async (context) => {
      const words = ["docs/lessons/mixed.ubl", "--attributes", "docs/lessons/widen.ag"];
      const it = await Explorer[kind](context, browser, ...words);
      assert.equal(await it.text(".message", it.source), "");
      assert.equal(await rulesOf(it).inputValue(), readFileSync(join(ROOT, words[2]), "utf8"));
    });
  }
}
