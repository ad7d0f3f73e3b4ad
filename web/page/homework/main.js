// A student's sheet. It keeps what is typed in the browser, and saves it as a file to hand in.

import { button, fill, html } from "page/dom.js";
import { download } from "page/files/download.js";
import { counted } from "page/small.js";
import { Form } from "page/widgets/form.js";

/** @import { HomeworkSheet } from "page/answers.js" */
/** @typedef {{ question: string, rows: string[][] }} Answer */

/** @type {HomeworkSheet} */
const sheet = JSON.parse(document.getElementById("given")?.textContent ?? "");
const fingerprints = sheet.questions.map(([, , paper]) => paper.fingerprint);
/** All the pages on a disk may share one storage, so the key tells this sheet from any other. */
const KEY = `ublc-homework/${JSON.stringify([sheet.assignment, sheet.student])}`;

const status = html("span", { role: "status" });
const forms = sheet.questions.map(([, , paper]) => new Form(paper, [], keep));
/** Whether closing the page would lose something. */
let isAtRisk = false;

function contents() {
  const { version, assignment, student } = sheet;
  const answers = forms.map((form, index) => ({ question: fingerprints[index], rows: form.rows }));
  return JSON.stringify({ version, assignment, student, answers });
}

function keep() {
  try {
    localStorage.setItem(KEY, contents());
    isAtRisk = false;
  } catch {
    isAtRisk = true;
  }
  fill(
    status,
    isAtRisk
      ? "This browser keeps nothing, so save before you close the page."
      : "Not yet saved as a file.",
  );
}

/**
 * Returns the rows of each question. They are `undefined` for a question that the text lacks.
 * @param {string} text
 */
function rowsIn(text) {
  /** @type {Answer[]} */
  const unused = JSON.parse(text).answers;
  return fingerprints.map((fingerprint) => {
    const index = unused.findIndex((it) => it.question === fingerprint);
    return index < 0 ? undefined : unused.splice(index, 1)[0].rows.map((row) => row.map(String));
  });
}

/** @param {(string[][] | undefined)[]} all */
function show(all) {
  for (const [index, rows] of all.entries()) if (rows) forms[index].show(rows);
}

/** @param {Form} form */
const isBlank = (form) => form.rows.flat().every((text) => !text.trim());

function save() {
  download(sheet.file, `${contents()}\n`);
  isAtRisk = false;
  const blank = forms.filter(isBlank).length;
  const warning = blank
    ? ` ${counted(blank, "question")} ${blank > 1 ? "have" : "has"} no answer.`
    : "";
  fill(status, `Saved as ${sheet.file}. Hand in that file.${warning}`);
}

/** @param {File} file */
async function open(file) {
  const all = await file
    .text()
    .then(rowsIn)
    .catch(() => []);
  if (!all.some(Boolean)) return fill(status, `“${file.name}” has no answers to this sheet.`);
  if (!forms.every(isBlank) && !confirm(`Replace what is on the page with “${file.name}”?`)) return;
  show(all);
  keep();
  fill(status, `Opened ${file.name}.`);
}

function restore() {
  try {
    show(rowsIn(localStorage.getItem(KEY) ?? ""));
  } catch {
    // Nothing has been kept, or the browser keeps nothing.
  }
}

const chooser = html("input", { type: "file", accept: ".json", hidden: true });
chooser.addEventListener("change", async () => {
  if (chooser.files?.[0]) await open(chooser.files[0]);
  chooser.value = "";
});
// The browser's own saving would keep the page and not the answers.
addEventListener("keydown", (event) => {
  if (event.key.toLowerCase() !== "s" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  save();
});
addEventListener("beforeunload", (event) => isAtRisk && event.preventDefault());
// Another tab with the same sheet would otherwise write its older answers over the new ones.
addEventListener("storage", ({ key }) => key === KEY && restore());

document.title = sheet.assignment;
const sections = sheet.questions.map(([title, points], index) => {
  const worth = html("span", { class: "aside" }, ` ${points} point${points === "1" ? "" : "s"}`);
  return html(
    "section",
    { "aria-label": title },
    html("h2", {}, title, worth),
    forms[index].element,
  );
});
const advice = "Fill in the sheet, press “Save answers”, and hand in the file that it makes.";
fill(
  document.body,
  html(
    "header",
    {},
    button("Save answers", save, { class: "main" }),
    button("Open answers…", () => chooser.click()),
    chooser,
    status,
  ),
  html(
    "main",
    { class: "document" },
    html("h1", {}, sheet.assignment),
    html("p", {}, html("b", {}, sheet.title)),
    html("p", {}, advice),
    sections,
  ),
);
restore();
