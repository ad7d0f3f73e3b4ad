// Runs the grammar in the engine that VS Code uses.

const assert = require("node:assert/strict");
const { readFileSync } = require("node:fs");
const { test } = require("node:test");
const oniguruma = require("vscode-oniguruma");
const textmate = require("vscode-textmate");

const grammar = new textmate.Registry({
  onigLib: oniguruma
    .loadWASM(readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm")))
    .then(() => oniguruma),
  loadGrammar: async () => require("./ubl.tmLanguage.json"),
}).loadGrammar("source.ubl");

/** Each coloured piece, with the first word of its innermost scope. */
async function pieces(text) {
  const [engine, found] = [await grammar, []];
  let state = textmate.INITIAL;
  for (const line of text.split("\n")) {
    const { tokens, ruleStack } = engine.tokenizeLine(line, state);
    state = ruleStack;
    for (const { startIndex, endIndex, scopes } of tokens.filter((it) => it.scopes.length > 1)) {
      found.push(`${line.slice(startIndex, endIndex)}:${scopes.at(-1).split(".")[0]}`);
    }
  }
  return found.join(" ");
}

test("every keyword of the compiler's lexer is coloured as one", async () => {
  const lexer = readFileSync(`${__dirname}/../../src/syntax/token.rs`, "utf8");
  const keywords = [...lexer.matchAll(/^ +#\[token\("([a-z]\w*)"\)\] \w/gm)].map((it) => it[1]);
  assert.ok(keywords.length > 30);
  for (const word of keywords) {
    assert.match(await pieces(word), /:(keyword|storage|support|constant)$/);
  }
});

test("a name may hold a keyword, a digit or any script", async () => {
  assert.equal(
    await pieces("iffy x1 값if 더하기(0x1f)"),
    "iffy:variable x1:variable 값if:variable 더하기:entity 0x1f:constant",
  );
});

test("comments, texts and raw blocks end where the lexer ends them", async () => {
  assert.equal(await pieces('"a\\"//\nif'), '":string a:string \\":constant //:string if:keyword');
  assert.equal(await pieces('/*"\n*/if'), '/*:comment ":comment */:comment if:keyword');
  assert.equal(await pieces("{@//\n@}if"), "{@:string //:string @}:string if:keyword");
});
