import assert from "node:assert/strict";
import { after, test } from "node:test";
import { Explorer, host, launch } from "./explorer.js";

const browser = await launch();
after(() => browser.close());

/** Opens the part of a link after its `#`, on an explorer that was started with nothing. */
async function follow(context, link) {
  const server = await host(context);
  return Explorer.at(context, browser, `${server.url}#${link.split("#")[1]}`);
}

test("a link brings back the text, the view and the step", async (context) => {
  const it = await Explorer.live(context, browser, "-Os");
  await it.write("Program", 'act main() { println("안녕 & #1"); }');
  await it.tab("Run");
  await it.click("Step forwards", 3);
  const other = await follow(context, await it.link());
  assert.equal(await other.editor.inputValue(), await it.editor.inputValue());
  assert.equal(await other.text(".body"), await it.text(".body"));
  assert.match(await other.text(".count"), /^3 \//);
});

// Links are kept by those who are given them. These two must open for ever, as they are.
test("a link of version 1 opens", async (context) => {
  const program = await follow(
    context,
    "#v=1&tab=program&level=O0&dialect=false&stage=run&runStep=2&method=lalr&program=q1bKS8xNVbJSStQrTcpR0lEqSa0oAXGTSxRyEzPzNDQVqhUKijLzSnLyNMwUtBTMNa0VapV0lDLzCkpLlKzySnNyagE",
  );
  assert.equal(await program.editor.inputValue(), "act main() { println(6 * 7); }");
  assert.match(await program.text(".count"), /^2 \//);
  assert.equal(await program.text(".output"), "42\n");

  const practice = await follow(
    context,
    "#v=1&tab=practice&method=slr&exercise=follow&grammar=q1bKS8xNVbJSStcrqShR0lEqSa0oUbJSClbQtVNIVAhWSFKoUTi3VUlHKTOvoBQkk6iQpFQLAA&written=q1ZK1yupKFFw8_fx8Q9XCIYylKyUkhRUlGoB",
  );
  assert.equal(await practice.editor.inputValue(), "S -> a S b | ε");
  await practice.click("Check");
  assert.equal(await practice.text(".verdict"), "All right.");
});

test("a damaged link is reported, and the page still works", async (context) => {
  const links = {
    "#v=1&tab=program&program=q1bKS8xN": /“program” is damaged or cut short/,
    "#v=2": /later ublc/,
  };
  for (const [link, message] of Object.entries(links)) {
    const it = await follow(context, link);
    assert.match(await it.page.locator(".notice").textContent(), message);
    await it.tab("Program");
    assert.match(await it.text(".node"), /Act/);
  }
  const odd = await follow(
    context,
    "#v=1&tab=program&pane=x&stage=constructor&level=O9&traceStep=-5",
  );
  assert.equal(await odd.text(".banner"), "");
});

test("a link and a reload keep the choice, the theme and the bars", async (context) => {
  const it = await Explorer.live(context, browser, "examples/grammars/expression.txt");
  await it.click("Light/dark");
  await it.page.getByRole("separator").last().focus();
  await it.press("ArrowRight", "ArrowRight");
  const seen = async (it) => [
    await it.text(".why", it.small),
    await it.main.boundingBox(),
    await it.page.evaluate(() => getComputedStyle(document.body).backgroundColor),
  ];
  const choices = {
    Sets: it.main.getByRole("button", { name: ")" }).first(),
    Table: it.main.locator('[data-cell="2,1"]'),
    Automaton: it.main.locator(".box").nth(2),
  };
  for (const [view, choice] of Object.entries(choices)) {
    await it.tab(view);
    await choice.click();
    await it.settle();
    const shown = await seen(it);
    assert.doesNotMatch(shown[0], /^Choose/);
    await it.reload();
    assert.deepEqual(await seen(it), shown);
    assert.deepEqual(await seen(await follow(context, await it.link())), shown);
  }
});

test("Back and Forward go through the views and the files, and lose no edit", async (context) => {
  const it = await follow(context, "#");
  const chosen = () => it.page.getByRole("tab", { selected: true }).allTextContents();
  const go = async (steps) => {
    await it.page.evaluate(
      (steps) => new Promise((resolve) => addEventListener("popstate", resolve, history.go(steps))),
      steps,
    );
    await it.settle();
    return (await chosen()).join(" ");
  };
  await it.tab("Grammar", "Parse");
  await it.click("Step forwards", 2);
  await it.write("Grammar", "S -> a");
  await it.choose("File", "dangling_else.txt");
  assert.equal(await go(-1), "Grammar Parse");
  assert.equal(await it.editor.inputValue(), "S -> a");
  assert.equal(await go(-1), "Grammar Class");
  assert.equal(await it.editor.inputValue(), "S -> a");
  assert.equal(await go(-1), "Start");
  assert.equal(await go(3), "Grammar Parse");
  assert.match(await it.editor.inputValue(), /else/);

  // After a reload, an older entry is opened from its link.
  await it.link();
  await it.tab("Sets");
  await it.reload();
  await Promise.all([it.page.waitForEvent("load"), it.page.evaluate(() => history.back())]);
  await it.settle();
  assert.deepEqual(await chosen(), ["Grammar", "Parse"]);
});
