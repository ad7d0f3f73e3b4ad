// Gets the marks for what has been written. The core reads the text. A handout has no core, so it
// looks the text up in the core's tables of phrases.

import { isHandout } from "page/ask.js";
import { askGrammar } from "page/grammar/questions.js";
import { whyNot } from "page/grammar/why.js";

/** @import { Fault, Marks, PhraseBook, Reasons } from "page/answers.js" */
/** @import { Exercise } from "page/practice/sheet.js" */

/** @type {(exercise: Exercise, rows: [row: number, texts: string[]][]) => Promise<Marks>} */
export async function askMarks({ sheet, reasons }, rows) {
  if (!isHandout) return askGrammar({ view: "marks", sheet, rows });
  /** @type {PhraseBook} */
  const book = await askGrammar({ view: "phrases", sheet });
  const read = reader(book, sheet === "first" || sheet === "follow");
  const marks = rows.map(async ([row, texts]) => {
    const answers = await reasons(row);
    const ways = book.rows[row].map((cells) =>
      cells.map((cell, column) => compare(book, cell, read(cell, texts[column]), answers[column])),
    );
    return ways.reduce((best, way) => (way.flat().length < best.flat().length ? way : best));
  });
  return Promise.all(marks);
}

/** @typedef {{ entries: string[], unread: string[] }} Reading */

/** @type {(book: PhraseBook, isSet: boolean) => (cell: number, text: string) => Reading} */
function reader({ piece, tables, cells }, isSet) {
  const pattern = new RegExp(piece, "gu");
  /** @type {(text: string) => string[]} */
  const cut = (text) => text.replace(/\s+/g, " ").match(pattern) ?? [];
  const maps = tables.map(
    (table) => new Map(table.map(([it, entry]) => [cut(it).join("\n"), entry])),
  );
  const longest = tables.flat().reduce((most, [it]) => Math.max(most, it.length), 0);
  return (cell, text) => {
    const [{ tables, blanks, braces }, whole] = [cells[cell], text.trim()];
    const inside = (braces && whole.match(braces)?.[1]) ?? whole;
    const pieces = blanks.includes(whole) ? [] : cut(` ${inside} `);
    const [entries, unread] = /** @type {string[][]} */ ([[], []]);
    for (let start = 0, end = 0; start < pieces.length; start = Math.max(end, start + 1)) {
      let entry;
      for (end = Math.min(pieces.length, start + longest); end > start; end--) {
        const phrase = pieces.slice(start, end).join("\n");
        entry = maps[tables.find((it) => maps[it].has(phrase)) ?? tables[0]].get(phrase);
        if (entry !== undefined) break;
      }
      if (entry === undefined) unread.push(pieces[start]);
      else if (entry) entries.push(entry);
    }
    const distinct = [...new Set(entries)];
    if (isSet) return { entries: distinct, unread: [...new Set(unread)] };
    const isRead = !unread.length && distinct.length === entries.length;
    return isRead ? { entries, unread } : { entries: [], unread: [whole] };
  };
}

/** @type {(book: PhraseBook, cell: number, reading: Reading, answer: Reasons) => Fault[]} */
function compare({ cells, names }, cell, { entries, unread }, answer) {
  const [right, shown] = [new Map(answer.present), new Map(Object.entries(names))];
  /** @type {(entry: string, missing: boolean, reasons: string[]) => Fault} */
  const fault = (entry, missing, reasons) => ({
    entry: shown.get(entry) ?? entry,
    missing,
    reasons,
  });
  return [
    ...unread.map((entry) => ({ entry, missing: false, reasons: [cells[cell].advice] })),
    ...entries.filter((it) => !right.has(it)).map((it) => fault(it, false, whyNot(answer, it))),
    ...[...right].filter(([it]) => !entries.includes(it)).map(([it, why]) => fault(it, true, why)),
  ];
}
