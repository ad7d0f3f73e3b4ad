// Offers what is on the screen as files to download.

import { Declined } from "page/ask.js";
import { button, fill, html, prose } from "page/dom.js";
import { download, withExtension } from "page/files/download.js";
import { showDialog } from "page/frame/dialog.js";

/** @import { Export, File, FormatName } from "page/answers.js" */
/** @typedef {() => Promise<string | Uint8Array<ArrayBuffer>>} Maker */
/** @typedef {{ title: string, files: [label: string, name: string, make: Maker][] }} Offer */

/** @type {[FormatName, string, string][]} */
const FORMATS = [
  ["svg", "SVG", "svg"],
  ["latex", "LaTeX", "tex"],
  ["csv", "CSV", "csv"],
  ["dot", "Graphviz", "dot"],
  ["markdown", "Markdown", "md"],
];

/** @type {(title: string, file: File, ask: (format: FormatName) => Promise<Export>) => Offer} */
export function figureOffer(title, { name }, ask) {
  const suffix = `-${title.toLowerCase().replaceAll(" ", "-")}`;
  return {
    title,
    files: FORMATS.map(([format, label, extension]) => [
      label,
      withExtension(name, `${suffix}.${extension}`),
      async () => (await ask(format)).text,
    ]),
  };
}

/** @type {(file: File) => Offer} */
export const textOffer = ({ name, text }) => ({
  title: "The editor's text",
  files: [[name, name, async () => text]],
});

/** @param {Offer[]} offers */
export function showOffers(offers) {
  const status = html("p", { role: "status", class: "wrong" });
  /** @type {(name: string, make: Maker) => Promise<void>} */
  const save = async (name, make) => {
    fill(status);
    try {
      download(name, await make());
    } catch (error) {
      if (!(error instanceof Declined)) throw error;
      fill(status, prose(error.message));
    }
  };
  const groups = offers.flatMap(({ title, files }) => [
    html("h3", {}, title),
    html(
      "div",
      { class: "buttons", role: "group", "aria-label": title },
      files.map(([label, name, make]) => button(label, () => save(name, make))),
    ),
  ]);
  showDialog("Download", groups, status);
}
