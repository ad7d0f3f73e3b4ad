// Reads what a student has written in a set or a cell, in any of the usual spellings.

/** @import { ParserTable } from "page/answers.js" */

const EMPTY = /^(ε|ϵ|λ|eps|epsilon)$/i;

/**
 * Braces, commas and quotes are dropped, unless the grammar has them as terminals.
 * @type {(text: string, terminals: string[]) => string[]}
 */
export function setEntries(text, terminals) {
  /** @type {(word: string) => string[]} */
  const read = (word) => {
    if (!word || terminals.includes(word)) return word ? [word] : [];
    if (EMPTY.test(word)) return ["ε"];
    if (terminals.includes(",") && word.includes(",,"))
      return [",", ...word.split(",").flatMap(read)];
    if (/^\{|[},]$/.test(word)) return read(word.replace(/^\{|[},]$/, ""));
    if (/^(["']).+\1$/.test(word)) return read(word.slice(1, -1));
    return word.includes(",") ? word.split(",").flatMap(read) : [word];
  };
  return [...new Set(text.split(/\s+/).flatMap(read))];
}

/**
 * Each entry as the table spells it, or else as it was written.
 * @type {(text: string, table: ParserTable, row: number, column: number) => string[]}
 */
export function cellEntries(text, table, row, column) {
  const rule = table.predictive && ruleNamed(text, table, row);
  if (rule) return [rule];
  const entries = text.split(/[/,]/).flatMap((part) => {
    const word = part.replace(/\s/g, "").toLowerCase();
    const [, verb, digits] = word.match(/^(s|shift|r|reduce|g|goto|)(\d+)$/) ?? [];
    if (digits && table.predictive)
      return verb && verb[0] !== "r" ? [part.trim()] : [`r${Number(digits)}`];
    if (digits) {
      const isGoto = column >= table.terminals && verb[0] === "g";
      return [`${isGoto ? "" : verb.slice(0, 1)}${Number(digits)}`];
    }
    if (table.predictive) return word ? [ruleNamed(part, table, row) ?? part.trim()] : [];
    return /^(a|acc|accept)$/.test(word) ? ["acc"] : word ? [part.trim()] : [];
  });
  return [...new Set(entries)];
}

/**
 * `E -> T E'`, or the body alone.
 * @type {(text: string, table: ParserTable, row: number) => string | undefined}
 */
function ruleNamed(text, { rules, rows }, row) {
  const whole = text.replace(/->|::=/, "→");
  const [head, body] = whole.includes("→") ? whole.split("→") : [rows[row].name, whole];
  const wanted = `${head}→${EMPTY.test(body.trim()) ? "ε" : body}`.replace(/\s/g, "");
  const rule = rules.findIndex((it) => it.text.replace(/\s/g, "") === wanted);
  return rule > 0 && !/^\s*\d+\s*$/.test(text) ? `r${rule}` : undefined;
}

/**
 * What is wrong with the form of an entry, if anything.
 * @type {(entry: string, table: ParserTable, column: number) => string | undefined}
 */
export function cellSlip(entry, table, column) {
  const rule = Number(entry.match(/^r(\d+)$/)?.[1]);
  if (column >= table.terminals) {
    return /^\d+$/.test(entry) ? undefined : "a cell of GOTO holds just the number of a state";
  }
  if (rule === 0 || rule >= table.rules.length)
    return `the rules go from 1 to ${table.rules.length - 1}`;
  if (table.predictive) return rule ? undefined : "write one of the rules, or its number";
  return /^([sr]\d+|acc)$/.test(entry) ? undefined : "write s and a state, r and a rule, or acc";
}
