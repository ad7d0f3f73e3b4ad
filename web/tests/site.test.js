// What only the site has. It needs `npm run site` first.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { exchange } from "../page/site/exchange.js";
import { Explorer, launch, ROOT, scratch, serve, UBLC } from "./explorer.js";
import { linkFor, modulePath, SITE, serveSite, siteStart } from "./hosting.js";

const browser = await launch();
after(() => browser.close());

async function visit(context, ...words) {
  const server = await serveSite();
  context.after(server.stop);
  return Object.assign(await Explorer.at(context, browser, server.url + linkFor(words)), {
    server,
  });
}

/** Every view of every example. */
function* questions({ programs, grammars, lessons, steps }) {
  const formats = ["svg", "latex", "csv"];
  for (const [name] of lessons) yield [{}, { about: "lesson", name }];
  for (const file of programs) {
    const topics = ["check", "tokens", "table", "trace", "attrs", "rules"].map((view) => ({
      view,
    }));
    topics.push({ view: "rulesfile" }, { view: "causes", node: 1, attribute: "env" });
    topics.push(...["plain", "binary", "parens"].map((form) => ({ view: "ast", form })));
    for (const level of ["O0", "O2", "Os"]) {
      const views = ["symbols", "cfg", "tal", "dis", "run", "outputs"];
      topics.push(...views.map((view) => ({ view, level, act: "main", after: "", window: 0 })));
    }
    const choices = { level: "O2", act: "main", after: "", form: "plain", only: "size" };
    topics.push({ view: "export", stage: "cfg", format: "svg", ...choices });
    for (const topic of topics) yield [{ file }, { about: "program", ...topic }];
  }
  for (const file of grammars) {
    const topics = ["check", "rules", "sets", "whysets", "eval"].map((view) => ({ view, row: 0 }));
    topics.push(...[null, 1].map((seed) => ({ view: "sentences", count: 10, seed })));
    topics.push(...steps.map(([steps]) => ({ view: "transform", steps, notation: "" })));
    topics.push(
      ...formats.map((format) => ({
        view: "export",
        figure: "parse",
        format,
        method: "lalr",
        recover: false,
      })),
    );
    // UBL's own grammar is large, and a debug build would take minutes for every method.
    // A definition's rules are no different from those of the other examples.
    const isBrief = file.name === "ubl.lalrpop" || file.name.endsWith(".sdd");
    if (file.name.startsWith("expression"))
      topics.push({ view: "diff", method: "lalr", old: grammars[3] });
    for (const method of isBrief ? ["lalr"] : ["ll1", "lr0", "slr", "lalr", "ielr", "lr1"]) {
      const views = "class conflicts fix trees table whyrow automaton states trace recovery";
      topics.push(
        ...views
          .split(" ")
          .map((view) => ({ view, method, row: 0, closures: true, arrows: false })),
      );
    }
    for (const topic of topics) yield [{ file }, { about: "grammar", ...topic }];
  }
}

test("the site's answers are the native ones, and none names a command or a flag", async (context) => {
  const server = await serve([]);
  context.after(server.stop);
  const start = (bytes) => new WebAssembly.Instance(new WebAssembly.Module(bytes));
  const [compressed, decompress] = ["core", "decompress"].map((it) => readFileSync(modulePath(it)));
  const core = start(exchange(start(decompress), compressed));
  let count = 0;
  for (const [subject, topic] of questions(siteStart())) {
    const body = Buffer.from(JSON.stringify({ subject, topic }));
    const native = fetch(new URL("/private/answer", server.url), { method: "POST", body });
    const own = Buffer.from(exchange(core, body)).toString();
    const about = `${subject.file?.name} ${JSON.stringify(topic).slice(0, 120)}`;
    assert(own === (await (await native).text()) && !own.includes("not a question"), about);
    // The comments of an example may speak of the command line.
    if (topic.view && !["transform", "fix", "tal", "ast"].includes(topic.view)) {
      assert.equal(
        own.match(/.{0,40}`(--[a-z]|ublc |grammar [a-z]).{0,40}/)?.[0],
        undefined,
        about,
      );
    }
    count++;
  }
  assert(count > 1000, `${count}`);
});

test("the site works offline, and a new version replaces the old", async (context) => {
  const it = await visit(context);
  const caches = () => it.page.evaluate(() => caches.keys());
  await it.page.waitForFunction(() => navigator.serviceWorker.controller);
  const [old] = await caches();

  const version = old.split(" ").pop();
  for (const name of ["index.html", "offline.js"]) {
    const text = readFileSync(join(SITE, name), "utf8");
    it.server.files[name] = text
      .replace(version, "next")
      .replace("A real compiler", "A new compiler");
  }
  await it.reload();
  await it.page.evaluate(async () => {
    while (String(await caches.keys()) !== `ublc ${location.href} next`) {
      await new Promise((resolve) => setTimeout(resolve, 100));
    }
  });

  it.server.stop();
  await it.reload();
  assert.match(await it.page.locator("h2").textContent(), /A new compiler/);
  await it.tab("Grammar");
  assert.match(await it.text(".document"), /LALR\(1\): 12 states/);
});

test("a core that fails gives a message and a fresh Worker, and loses nothing", async (context) => {
  const it = await visit(context, "examples/hello.ubl");
  // No text is known to make the core fail, so its Worker is given less stack, and then a trap.
  for (const [failure, message] of [
    ["const deep = () => deep() + 1; deep();", /nested too deeply/],
    ["throw new WebAssembly.RuntimeError('unreachable');", /has a bug.*unreachable/],
  ]) {
    const [worker] = it.page.workers().slice(-1);
    await worker.evaluate(`Uint8Array.prototype.set = () => { ${failure} }; null`);
    const text = `act main() { println(${failure.length}); }`;
    await it.write("Program", text);
    assert.match(await it.text(".banner", it.source), message);
    assert.equal(await it.editor.inputValue(), text);
    await it.write("Program", `${text} `);
    assert.deepEqual(
      [(await it.text(".banner", it.source)).trim(), await it.text(".banner")],
      ["", ""],
    );
  }
});

test("a core that arrives cut short gives a message", async (context) => {
  const server = await serveSite();
  context.after(server.stop);
  server.files[basename(modulePath("core"))] = readFileSync(modulePath("core")).subarray(0, 9999);
  const it = await Explorer.at(context, browser, server.url + linkFor(["examples/hello.ubl"]));
  assert.match(await it.text(".banner"), /could not be loaded \(its file is damaged\)/);
});

test("a view is embedded in another site's page", async (context) => {
  const it = await visit(context, "examples/grammars/expression.txt");
  await it.tab("Table");
  await it.click("Embed…");
  const other = await serveSite();
  context.after(other.stop);
  other.files["index.html"] = await it.page.getByLabel("HTML").inputValue();
  const page = await browser.newPage();
  context.after(() => page.close());
  await page.goto(other.url);
  const frame = page.frameLocator("iframe");
  await frame.getByText("12 states").waitFor();
  assert(await frame.getByRole("link", { name: "Open in ublc" }).isVisible());
  assert(!(await frame.getByRole("tab", { name: "Lessons" }).isVisible()));
});

test("the game is downloaded as a ROM, and as a page that plays it", async (context) => {
  const it = await visit(context, "examples/game.ubl");
  const built = execFileSync(UBLC, ["build", "examples/game.ubl", "-o", "-"], { cwd: ROOT });
  assert.deepEqual(readFileSync((await it.download("ROM")).path), built);
  const file = join(scratch(context), "game.html");
  copyFileSync((await it.download("Web page that plays it")).path, file);
  const page = await browser.newPage();
  context.after(() => page.close());
  await page.goto(pathToFileURL(file).href);
  await page.waitForFunction(() => document.querySelector("canvas")?.width === 256);
});
