import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { Explorer, host, launch } from "./explorer.js";

const browser = await launch();
after(() => browser.close());

const EXPRESSION = "examples/grammars/expression.txt";
const open = (context, ...words) => Explorer.live(context, browser, ...words);
const bare = (it) => it.server.url.split("#")[0];

/** Drops files on the page. Each is a name and its bytes. */
async function drop(it, files) {
  const pairs = Object.entries(files).map(([name, bytes]) => [name, [...Buffer.from(bytes)]]);
  await it.page.evaluate((pairs) => {
    const dataTransfer = new DataTransfer();
    for (const [name, bytes] of pairs)
      dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
  }, pairs);
  await it.page
    .locator(".notice")
    .getByText(/Added|larger/)
    .waitFor();
  await it.settle();
}

const myFiles = (it) => it.texts('optgroup[label="Your files"] option', it.source);

const PROJECT = {
  "board.ubl": "\ufeffact size() -> u8 { return 42; }\r\n",
  "main.ubl": `use "board.ubl"; const DATA: [_]u8 = embed "data.bin";
    act main() { println(board.size(), " ", DATA[1], " ", len(DATA)); }`,
  "data.bin": [0, 255, 13, 10],
};

test("what was typed outlasts a reload at once, and leaving the page", async (context) => {
  const it = await open(context, EXPRESSION);
  await it.editor.click();
  await it.page.keyboard.press("Control+End");
  await it.page.keyboard.type("G -> quick");
  await it.reload();
  assert.match(await it.editor.inputValue(), /G -> quick$/);

  await it.page.keyboard.type("x");
  await it.page.goto("about:blank");
  await it.page.goto(bare(it));
  await it.settle();
  await it.tab("Grammar");
  await it.choose("File", "expression.txt, edited");
  assert.match(await it.editor.inputValue(), /G -> quick$/);
});

test("a link in the same tab leaves the edited texts in the list", async (context) => {
  const it = await open(context, EXPRESSION);
  const link = await it.link();
  await it.write("Grammar", "S -> mine");
  await it.link();
  await Promise.all([
    it.page.waitForEvent("load"),
    it.page.evaluate((it) => location.assign(it), link),
  ]);
  await it.settle();
  assert.match(await it.editor.inputValue(), /E \+ T/);
  await it.choose("File", "expression.txt, edited");
  assert.equal(await it.editor.inputValue(), "S -> mine");
});

test("each grammar has its own answers, whatever its name becomes", async (context) => {
  const it = await open(context, EXPRESSION);
  await it.tab("Practice");
  const field = it.page.getByLabel("FIRST(S)");
  for (const token of ["a", "b"]) {
    await it.choose("File", "expression.txt");
    await it.write("Grammar", `S -> ${token}`);
    assert.equal(await field.inputValue(), "");
    await it.write("FIRST(S)", token);
  }
  await it.choose("File", "expression.txt, edited");
  assert.equal(await field.inputValue(), "a");
  await it.page.getByLabel("Equations").check();
  await it.settle();
  assert.equal(await field.inputValue(), "a");
  assert.deepEqual(await myFiles(it), ["expression.sdd", "expression_2.txt"]);
});

test("an example keeps its input, and is not edited by it", async (context) => {
  const it = await open(context, EXPRESSION);
  await it.tab("Parse");
  await it.write("Input", "( id )");
  await it.choose("File", "merged.txt");
  await it.choose("File", "expression.txt");
  await it.reload();
  assert.equal(await it.page.getByLabel("Input", { exact: true }).inputValue(), "( id )");
  assert.deepEqual(await myFiles(it), []);
});

test("two tabs follow each other, and neither loses a text", async (context) => {
  const first = await open(context, EXPRESSION);
  await first.write("Grammar", "S -> one");
  const second = await Explorer.inProfile(context, first.page.context(), await first.link());
  await second.write("Grammar", "S -> two");
  await first.page.waitForFunction(() => document.querySelector("textarea").value === "S -> two");

  for (const [old, name] of [
    ["expression.txt", "work.txt"],
    ["work.txt", "expression.txt"],
  ]) {
    await second.click("Files…");
    await second.write(`Name of ${old}`, name);
    await second.press("Enter", "Escape");
    await first.page.waitForFunction((name) => document.title.startsWith(name), name);
  }

  // A tab that sleeps hears of no change, and the user then types in it.
  await first.page.evaluate(() => {
    localStorage.setItem("ublc/file/expression.txt", JSON.stringify({ text: "S -> unheard" }));
  });
  await first.write("Grammar", "S -> three");
  assert.deepEqual(await myFiles(first), ["expression.txt, edited", "expression_2.txt"]);
  await first.choose("File", "expression.txt, edited");
  assert.equal(await first.editor.inputValue(), "S -> unheard");
});

test("dropped files use and embed each other, and go with a link", async (context) => {
  const it = await open(context);
  await drop(it, { ...PROJECT, "private.txt": "S -> secret" });
  await it.tab("Run");
  assert.equal(await it.text(".output"), "42 255 4\n");

  // A stranger has another file of the same name, and edits the link's program.
  const link = await it.link();
  const other = await open(context);
  await drop(other, { "board.ubl": "// another" });
  await other.page.goto("about:blank");
  await other.page.goto(bare(other) + new URL(link).hash);
  await other.settle();
  assert.equal(await other.text(".output"), "42 255 4\n");
  await other.write("Program", PROJECT["main.ubl"].replace("DATA[1]", "DATA[2]"));
  await other.reload();
  assert.equal(await other.text(".output"), "42 13 4\n");
  assert.deepEqual(await myFiles(other), ["board.ubl", "copy/board.ubl", "copy/main.ubl"]);
  assert(!(await other.page.evaluate(() => JSON.stringify(localStorage))).includes("secret"));
});

test("a file is downloaded as it came, renamed, deleted and brought back", async (context) => {
  const it = await open(context);
  await drop(it, PROJECT);
  await it.click("Files…");
  const row = it.page.locator(".files li").first();
  const [file] = await Promise.all([
    it.page.waitForEvent("download"),
    row.getByText("Download").click(),
  ]);
  assert.equal(readFileSync(await file.path(), "utf8"), PROJECT["board.ubl"]);
  await it.write("Name of board.ubl", "main.ubl");
  await it.press("Enter");
  assert.match(await it.page.getByRole("dialog").textContent(), /already have a file “main.ubl”/);
  await it.click("Delete");
  assert.match(await it.text(".message", it.source), /board\.ubl/);
  await it.click("Undo");
  assert.equal(await it.text(".message", it.source), "");
});

test("a full storage is reported, and the text stays", async (context) => {
  const server = await host(context, [EXPRESSION]);
  const it = await Explorer.at(context, browser, server.url);
  await it.page.evaluate(() => {
    for (let size = 1 << 22; size >= 1; size >>= 1) {
      try {
        for (let index = 0; ; index++) localStorage.setItem(`${size} ${index}`, "x".repeat(size));
      } catch {}
    }
  });
  await it.write("Grammar", "S -> no room");
  assert.match(await it.page.locator(".notice").textContent(), /storage is full/);
  await it.choose("File", "merged.txt");
  await it.choose("File", "expression.txt, edited");
  assert.equal(await it.editor.inputValue(), "S -> no room");
});

test("a key reads no stored file but the open one", async (context) => {
  const it = await open(context, EXPRESSION);
  await drop(it, { "other.txt": "S -> b", "data.bin": [0] });
  await it.choose("File", "expression.txt");
  await it.write("Grammar", "S -> a");
  await it.page.evaluate(() => {
    const { getItem } = Storage.prototype;
    window.read = new Set();
    Storage.prototype.getItem = (key) => read.add(key) && getItem.call(localStorage, key);
  });
  await it.press("a");
  assert.deepEqual(await it.page.evaluate(() => [...read]), ["ublc/file/expression.txt"]);
  assert.deepEqual(await myFiles(it), ["expression.txt, edited", "other.txt"]);
});
