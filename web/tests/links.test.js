import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { Explorer, launch, scratch, serve } from "./explorer.js";

const browser = await launch();
after(() => browser.close());

/** Opens the part of a link after its `#`, on an explorer that was started with nothing. */
async function follow(context, link) {
  const server = await serve([]);
  context.after(server.stop);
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
    "#v=1&program=q1bKS8xN": /“program” is damaged or cut short/,
    "#v=2": /later ublc/,
  };
  for (const [link, message] of Object.entries(links)) {
    const it = await follow(context, link);
    assert.match(await it.page.locator(".notice").textContent(), message);
    assert.match(await it.text(".node"), /Act/);
  }
  const odd = await follow(context, "#v=1&tab=x&stage=constructor&level=O9&traceStep=-5");
  assert.equal(await odd.text(".banner"), "");
});

test("a reload reads the file again, unless it was edited in the page", async (context) => {
  const file = join(scratch(context), "a.ubl");
  writeFileSync(file, "// first");
  const it = await Explorer.live(context, browser, file);
  const reloaded = async () => {
    await it.link();
    await it.page.reload();
    await it.settle();
    return it.editor.inputValue();
  };
  writeFileSync(file, "// second");
  assert.equal(await reloaded(), "// second");
  await it.write("Program", "// mine");
  assert.equal(await reloaded(), "// mine");
});

test("the page says when its server has gone", async (context) => {
  const it = await Explorer.live(context, browser);
  it.server.stop();
  await assert.rejects(async () => {
    for (;;) await fetch(it.server.url);
  });
  await it.write("Program", "act main() {}");
  assert.match(await it.text(".banner"), /The explorer has stopped/);
  // The browser itself logs each request that fails.
  assert(it.errors.splice(0).every((error) => error.includes("ERR_CONNECTION")));
});
