// Drives `ublc dap` over its pipes with Microsoft's test client. Every message of the adapter must fit
// the protocol's schema, which is made from the published types. DAP_SCHEMA can name the original file.

const assert = require("node:assert/strict");
const { spawn } = require("node:child_process");
const { mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } = require("node:fs");
const { tmpdir } = require("node:os");
const { join, resolve } = require("node:path");
const { test } = require("node:test");
const { DebugClient } = require("@vscode/debugadapter-testsupport");
const Ajv = require("ajv");
const { createGenerator } = require("ts-json-schema-generator");

const ROOT = resolve(__dirname, "../..");
const UBLC =
  process.env.UBLC ?? resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target", "debug/ublc");

function definitions() {
  if (process.env.DAP_SCHEMA)
    return JSON.parse(readFileSync(process.env.DAP_SCHEMA, "utf8")).definitions;
  const path = require.resolve("@vscode/debugprotocol/lib/debugProtocol.d.ts");
  const schema = createGenerator({ path, skipTypeCheck: true }).createSchema("*");
  return JSON.parse(JSON.stringify(schema).replaceAll("DebugProtocol.", "")).definitions;
}

const ajv = new Ajv({ strict: false, validateFormats: false }).addSchema(
  { definitions: definitions() },
  "dap",
);

function faultsOf(message) {
  const capital = (name) => name[0].toUpperCase() + name.slice(1);
  const name = message.event
    ? `${capital(message.event)}Event`
    : `${message.success ? capital(message.command) : "Error"}Response`;
  const validate = ajv.getSchema(`dap#/definitions/${name}`);
  return validate(message) ? [] : [`${name}: ${ajv.errorsText(validate.errors)}`];
}

class Editor extends DebugClient {
  faults = [];
  console = "";

  constructor(context, files) {
    super("", "", "ubl");
    this.defaultTimeout = 20_000;
    this.folder = realpathSync(mkdtempSync(join(tmpdir(), "ublc-")));
    for (const [name, text] of Object.entries(files)) writeFileSync(join(this.folder, name), text);
    this.program = join(this.folder, Object.keys(files)[0]);
    this.adapter = spawn(UBLC, ["dap"], { cwd: this.folder, env: { ...process.env, DISPLAY: "" } });
    this.connect(this.adapter.stdout, this.adapter.stdin);
    this.on("output", ({ body }) => {
      this.console += body.output;
    });
    context.after(() => {
      this.adapter.kill();
      rmSync(this.folder, { recursive: true });
      assert.deepEqual(this.faults, []);
    });
  }

  dispatch(text) {
    this.faults.push(...faultsOf(JSON.parse(text)));
    super.dispatch(text);
  }

  async ask(command, more = {}) {
    return (await this.send(command, { threadId: 1, ...more })).body;
  }

  /** Sends a request, and returns the event that it leads to. */
  async until(event, command, more) {
    return (await Promise.all([this.waitForEvent(event), this.ask(command, more)]))[0].body;
  }

  async open(more = {}) {
    await this.until("initialized", "initialize", { adapterID: "ubl" });
    await this.ask("launch", { program: this.program, ...more });
  }

  async breakAt(...breakpoints) {
    return (await this.ask("setBreakpoints", { source: { path: this.program }, breakpoints }))
      .breakpoints;
  }

  /** Makes a motion, and returns why it stopped and where. */
  async move(command, more) {
    const { reason } = await this.until("stopped", command, more);
    const { stackFrames } = await this.ask("stackTrace");
    return [reason, ...stackFrames.map((it) => `${it.name} ${it.line}`)].join(", ");
  }

  async scope(name, frameId = 1) {
    return (await this.ask("scopes", { frameId })).scopes.find((it) => it.name === name);
  }

  async parts({ variablesReference }, more) {
    return (await this.ask("variables", { variablesReference, ...more })).variables;
  }

  async value(expression, more) {
    return (await this.ask("evaluate", { expression, frameId: 1, ...more })).result;
  }
}

const shown = (variables) => variables.map((it) => `${it.name}: ${it.type} = ${it.value}`);
const SCORES = readFileSync(join(ROOT, "docs/debugging/scores.ubl"), "utf8");

test("the manual's bug is followed from the report to its cause", async (context) => {
  const editor = new Editor(context, { "scores.ubl": SCORES });
  await editor.open();
  assert.equal(
    await editor.move("configurationDone"),
    "exception, name_of(place: 3) 12, main() 29",
  );
  assert.match(editor.console, /error: index 3, but `NAMES` has 3 elements/);
  assert.equal((await editor.ask("exceptionInfo")).exceptionId, "index-out-of-bounds");
  assert.equal(await editor.value("best", { frameId: 2 }), "3");
  const who = await editor.value(":who best", { context: "repl" });
  assert.match(
    who,
    /^`best` was 1 until a write \d+ instructions ago\n {2}in record\(player: 2, points: 90\), at .*scores.ubl:19\n {2}in main/,
  );

  const { variablesReference } = await editor.scope("Globals");
  const { dataId } = await editor.ask("dataBreakpointInfo", { variablesReference, name: "best" });
  await editor.ask("setDataBreakpoints", { breakpoints: [{ dataId }] });
  assert.equal(
    await editor.move("reverseContinue"),
    "data breakpoint, record(player: 2, points: 90) 19, main() 27",
  );
  assert.match(await editor.move("continue"), /^exception/);
  assert.deepEqual(await editor.until("exited", "continue"), { exitCode: 1 });
  await editor.ask("disconnect");
});

const NESTED = `use str;
struct Point { x: i8, y: i8 }
var path: [300]Point;
act walk(steps: u16) {
    for i in 0..steps {
        path[i].x = -(i as i8);
    }
}

act main() {
    var length = str.length("안녕 😀");
    walk(length);
    println("é ", length);
}
`;

test("breakpoints, steps and variables", async (context) => {
  const editor = new Editor(context, { "a.ubl": NESTED });
  await editor.open({ stopOnEntry: true });
  const set = await editor.breakAt(
    { line: 6, condition: "i == 7" },
    { line: 9 },
    { line: 99 },
    { line: 5, condition: "i +" },
  );
  assert.deepEqual(
    set.map((it) => it.line ?? it.verified),
    [6, 11, false, false],
  );
  await editor.breakAt({ line: 6, condition: "i == 7" });
  assert.equal(await editor.move("configurationDone"), "entry, main() 11");
  assert.equal(await editor.move("stepIn"), "step, main() 12");
  assert.equal(await editor.move("next"), "breakpoint, walk(steps: 11) 6, main() 12");
  assert.deepEqual(shown(await editor.parts(await editor.scope("Locals"))), [
    "steps: u16 = 11",
    "i: u16 = 7",
  ]);
  assert.deepEqual(shown(await editor.parts(await editor.scope("Locals", 2))), [
    "length: u16 = 11",
  ]);
  const [path] = await editor.parts(await editor.scope("Globals"));
  assert.equal(path.indexedVariables, 300);
  const [point] = await editor.parts(path, { filter: "indexed", start: 6, count: 1 });
  assert.deepEqual(
    (await editor.parts(point)).map((it) => `${it.evaluateName} ${it.value}`),
    ["path[6].x -6", "path[6].y 0"],
  );
  const { data } = await editor.ask("readMemory", {
    memoryReference: point.memoryReference,
    count: 2,
  });
  assert.deepEqual([...Buffer.from(data, "base64")], [250, 0]);
  await assert.rejects(editor.value("path[300]"), /has no element 300/);

  assert.equal(await editor.move("stepBack"), "step, walk(steps: 11) 5, main() 12");
  assert.equal(await editor.value("path[5].x + path[6].x"), "-11");
  await editor.breakAt();
  assert.equal(await editor.move("stepOut"), "step, main() 13");
  await editor.ask("setFunctionBreakpoints", { breakpoints: [{ name: "str.length" }] });
  assert.match(
    await editor.move("reverseContinue"),
    /^breakpoint, str.length\(text: "안녕 😀"\) \d+, main\(\) 11$/,
  );
  const [{ source }] = (await editor.ask("stackTrace")).stackFrames;
  assert.match((await editor.ask("source", source)).content, /act length/);
  await editor.until("terminated", "continue");
  assert.equal(editor.console, "é 11\n");
});

test("breakpoints may come before the launch, and lines may count from 0", async (context) => {
  const editor = new Editor(context, { "a.ubl": NESTED });
  await editor.ask("initialize", { adapterID: "ubl", linesStartAt1: false });
  assert.equal((await editor.breakAt({ line: 11 }))[0].verified, false);
  await editor.ask("configurationDone");
  const changed = editor.waitForEvent("breakpoint");
  assert.equal(await editor.move("launch", { program: "a.ubl" }), "breakpoint, main() 11");
  assert.equal((await changed).body.breakpoint.verified, true);
});

test("Uxntal has labels, instructions and stacks", async (context) => {
  const text =
    "|00 @count $1\n|100 @on-reset\n  #2a keep\n  BRK\n@keep ( n -- )\n  DUP .count STZ\n  POP JMP2r\n";
  const editor = new Editor(context, { "a.tal": text });
  await editor.open();
  await editor.ask("setFunctionBreakpoints", { breakpoints: [{ name: "keep" }] });
  assert.equal(await editor.move("configurationDone"), "breakpoint, keep 6, on-reset 3");
  await editor.move("stepIn", { granularity: "instruction" });
  assert.deepEqual(
    (await editor.parts(await editor.scope("Stacks"))).map((it) => it.value),
    ["2a 2a", "01 05"],
  );
  const [{ instructionPointerReference: memoryReference }] = (await editor.ask("stackTrace"))
    .stackFrames;
  const { instructions } = await editor.ask("disassemble", {
    memoryReference,
    instructionOffset: -5,
    instructionCount: 7,
  });
  assert.deepEqual(
    instructions.map((it) => it.instruction.split(" ")[0]),
    ["", "LIT", "JSI", "BRK", "DUP", "LIT", "STZ"],
  );
  await editor.ask("setInstructionBreakpoints", {
    breakpoints: [{ instructionReference: memoryReference, offset: 3 }],
  });
  assert.equal(await editor.move("continue"), "breakpoint, keep 7, on-reset 3");
  assert.equal(await editor.value("count"), "42 (0x2a)");
});

test("a game runs with no display, and can be paused and run backwards", async (context) => {
  const editor = new Editor(context, {
    "game.ubl": readFileSync(join(ROOT, "examples/game.ubl"), "utf8"),
  });
  await editor.open({ events: join(ROOT, "examples/game.events") });
  await editor.until("output", "configurationDone");
  assert.match(editor.console, /runs with no window/);
  assert.match(await editor.move("pause"), /^pause/);
  assert.match(await editor.move("reverseContinue"), /^entry/);
});

test("input is typed in the console, and is not asked for again", async (context) => {
  const text =
    "act main() {\n    var c = getc();\n    while !eof() {\n        putc(c - 32);\n        c = getc();\n    }\n    exit(3);\n}\n";
  const editor = new Editor(context, { "a.ubl": text });
  await editor.open();
  await editor.breakAt({ line: 4, condition: "c == 10" });
  assert.match((await editor.until("output", "configurationDone")).output, /waits for input/);
  assert.equal(
    await editor.move("evaluate", { expression: "hi", context: "repl" }),
    "breakpoint, main() 4",
  );
  await editor.breakAt();
  await editor.move("reverseContinue");
  await editor.value(":end", { context: "repl" });
  assert.deepEqual(await editor.until("exited", "continue"), { exitCode: 3 });
  assert.match(editor.console, /\nHI\uFFFD$/);
});

test("a launch that cannot work says why, and bad messages are survived", async (context) => {
  const editor = new Editor(context, {
    "a.ubl": "act main() { x = 1; }\n",
    "b.ubl": "act main() {}",
  });
  await editor.ask("initialize", { adapterID: "ubl" });
  await assert.rejects(
    editor.ask("launch", { program: "a.ubl" }),
    /a.ubl:1:14: error: unknown name `x`/,
  );
  await assert.rejects(editor.ask("launch", { program: "none.ubl" }), /cannot read `none.ubl`/);
  await assert.rejects(editor.ask("launch", { program: "a.rom" }), /not a `.ubl` or a `.tal` file/);
  await assert.rejects(editor.ask("launch"), /missing field `program`/);
  await assert.rejects(editor.ask("next"), /needs a launched program/);
  editor.adapter.stdin.write("Content-Length: 3\r\n\r\n{]}Content-Length: 2\r\n\r\n{}");
  await editor.ask("launch", { program: "b.ubl" });
  await assert.rejects(editor.ask("variables", { variablesReference: 9 }), /has moved/);
  await assert.rejects(editor.ask("goto"), /not supported/);
  assert.deepEqual(await editor.until("exited", "configurationDone"), { exitCode: 0 });
});
