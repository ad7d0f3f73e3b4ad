// The stages that are lists: tokens, Uxntal and the ROM.

import { html } from "page/dom.js";
import { placed } from "page/pointer.js";
import { cell, longest } from "page/widgets/list.js";

/** @import { Listing, RomRow, Table } from "page/answers.js" */
/** @import { Rows } from "page/widgets/list.js" */

const WIDEST_CELL = 48;

/** @param {number} address */
export const hex = (address) => address.toString(16).padStart(4, "0");

/** @type {(tables: Table[]) => Rows} */
export function tableRows([{ header, rows, places }]) {
  const widths = header.map((_, column) => {
    return Math.min(
      WIDEST_CELL,
      longest([header, ...rows], (row) => row[column]),
    );
  });
  /** @param {string[]} row */
  const cells = (row) => row.map((text, column) => cell(text, widths[column]));
  return {
    count: rows.length,
    columns: widths.reduce((sum, width) => sum + width + 2, 0),
    header: html("div", {}, cells(header)),
    draw: (row) => html("div", placed(places[row]), cells(rows[row])),
    places: (row) => [places[row]],
  };
}

/**
 * Uxntal tells its words apart by their first character.
 * @param {string} word
 */
function kindOf(word) {
  if (word.startsWith("(")) return "comment";
  if (/^[@&|]/.test(word)) return "label";
  if (/^(#|[0-9a-f]{2}|\$[0-9a-f]{1,2})([0-9a-f]{2}){0,2}$/.test(word)) return "number";
  if (word.startsWith('"')) return "string";
  return /^[A-Z]{3}[2kr]*$/.test(word) ? "keyword" : "";
}

/** @type {(listing: Listing) => Rows} */
export function uxntalRows({ lines }) {
  return {
    count: lines.length,
    columns: 4 + longest(lines, ([, words]) => words.map(([text]) => text).join(" ")),
    draw: (row) => {
      const [indent, words] = lines[row];
      const spans = words.map(([text, place]) =>
        html("span", { class: kindOf(text), ...placed(place) }, text),
      );
      return html(
        "div",
        {},
        " ".repeat(indent),
        spans.flatMap((span) => [span, " "]),
      );
    },
    places: (row) => lines[row][1].map(([, place]) => place),
  };
}

/** @type {(rom: RomRow[], hasBytes: boolean) => Rows} */
export function romRows(rom, hasBytes) {
  const BYTES = 9;
  return {
    count: rom.length,
    columns: 6 + (hasBytes ? BYTES + 2 : 0) + longest(rom, (row) => row[2]),
    draw: (row) => {
      const [address, bytes, text, place] = rom[row];
      if (!bytes) return html("div", { class: "label" }, `${text}:`);
      const where = [cell(hex(address), 4, "comment"), hasBytes && cell(bytes, BYTES, "comment")];
      const [, mnemonic = "", rest, remark] =
        text.match(/^([A-Z]{3}[2kr]*\b)?(.*?)( \( \S+ \))?$/s) ?? [];
      const words = [
        html("span", { class: "keyword" }, mnemonic),
        rest,
        html("span", { class: "comment" }, remark),
      ];
      return html("div", placed(place), where, words);
    },
    places: (row) => [rom[row][3]],
  };
}
