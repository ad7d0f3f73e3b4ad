// The list of the user's files, with what can be done to each.

import { button, fill, html, VERBATIM } from "page/dom.js";
import {
  create,
  examples,
  followStorage,
  KINDS,
  kindOf,
  open,
  shelves,
} from "page/files/documents.js";
import { download } from "page/files/download.js";
import { bytesOf, deleteFile, freeName, keepFile, myFile, myNames } from "page/files/mine.js";
import { addFiles } from "page/files/transfer.js";
import { showDialog } from "page/frame/dialog.js";
import { change, state } from "page/state.js";

/** @import { Kept } from "page/files/mine.js" */

/** @param {string} name */
const editorOf = (name) =>
  KINDS.find((kind) => shelves[kind] === "mine" && state[kind].name === name);

export function showFiles() {
  const [list, status] = [html("ul", { class: "files" }), html("p", { role: "status" })];
  const picker = html("input", { type: "file", multiple: true, hidden: true });
  picker.addEventListener("change", () => {
    addFiles([...(picker.files ?? [])]);
    dialog.close();
  });

  /** @type {(name: string, wanted: string) => string} */
  const rename = (name, wanted) => {
    const [kept, kind] = [myFile(name), editorOf(name)];
    if (!kept || !wanted || wanted === name) return name;
    if (myFile(wanted)) {
      fill(status, `You already have a file “${wanted}”.`);
      return name;
    }
    if (kind) change({ [kind]: { ...state[kind], name: wanted } });
    else {
      keepFile(wanted, kept);
      deleteFile(name);
      followStorage();
    }
    return wanted;
  };

  /** @param {string} name */
  const remove = (name) => {
    const [kept, kind] = [myFile(name) ?? {}, editorOf(name)];
    deleteFile(name);
    if (kind) open(kind, "example", examples(kind)[0].name, { tab: state.tab });
    else followStorage();
    const undo = button("Undo", () => {
      keepFile(freeName(name), kept);
      followStorage();
      fill(status);
      draw();
    });
    fill(status, `“${name}” is deleted. `, undo);
    draw();
    undo.focus();
  };

  /** @param {string} first */
  const row = (first) => {
    let name = first;
    const field = html("input", { type: "text", "aria-label": `Name of ${name}`, ...VERBATIM });
    field.value = name;
    field.addEventListener("change", () => {
      field.value = name = rename(name, field.value.trim());
    });
    const edit = button("Open", () => {
      open(kindOf(name), "mine", name, { pane: "source" });
      dialog.close();
    });
    edit.disabled = myFile(name)?.text === undefined;
    const save = button("Download", () => download(name, bytesOf(myFile(name) ?? {})));
    return html(
      "li",
      {},
      field,
      edit,
      save,
      button("Delete", () => remove(name)),
    );
  };
  const draw = () => fill(list, myNames().map(row));

  /** @type {(label: string, name: string) => HTMLElement} */
  const fresh = (label, name) =>
    button(label, () => {
      const text = examples(kindOf(name)).find((it) => it.name === name)?.text;
      create(name, /** @type {Kept} */ ({ text }), { pane: "source" });
      dialog.close();
    });
  draw();
  const dialog = showDialog(
    "Your files",
    html(
      "p",
      { class: "aside" },
      "This browser keeps them, and they go nowhere else. Edit an example to make it yours, or drop files on the page. A program can use and embed them by name.",
    ),
    list,
    status,
    html(
      "div",
      { class: "buttons" },
      button("Add from disk…", () => picker.click(), { class: "main" }),
      fresh("New program", "new.ubl"),
      fresh("New grammar", "new.txt"),
      fresh("New definition", "new.sdd"),
      picker,
    ),
  );
}
