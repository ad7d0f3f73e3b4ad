// Colours for a grammar in any notation. They only help the eye: the library reads the text.

/** @import { Colour } from "page/answers.js" */

const WORDS = new RegExp(
  [
    String.raw`(?<comment>(?<!\S)//.*|/\*[^]*?\*/)`,
    String.raw`(?<string>r#".*?"#|"(?:[^"\\\n]|\\.)*"|(?<![\p{L}\d'])'(?:[^'\\\n]|\\.)+')`,
    String.raw`(?<keyword>%[a-z%][\w-]*|->|→|::=|=>|\||ε)`,
    String.raw`<[\p{L}\w-]+>|[\p{L}_](?:[\p{L}\w']|-(?=\p{L}))*|\S`,
  ].join("|"),
  "gu",
);

/** @type {(text: string, nonterminals: string[]) => Colour[]} */
export function colours(text, nonterminals) {
  const names = new Set(nonterminals);
  return Array.from(text.matchAll(WORDS), ({ 0: word, index, groups = {} }) => {
    const bare = word.replace(/^<(.*)>$/, "$1");
    const isNonterminal = names.has(bare) || names.has(bare.replace(/\d+$/, ""));
    const kind = Object.keys(groups).find((name) => groups[name]);
    return [index, index + word.length, kind ?? (isNonterminal ? "type" : "")];
  });
}
