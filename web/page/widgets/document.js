// Running text with tables and small trees: what the command line prints, as a page.

import { fill, html, prose, refill } from "page/dom.js";
import { Links, placed, placeOf } from "page/pointer.js";
import { stillTree } from "page/widgets/paint.js";

/** @import { Block, Table } from "page/answers.js" */
/** @import { Child } from "page/dom.js" */
/** @import { Kind } from "page/frame/pane.js" */
/** @import { Pointer, Test } from "page/pointer.js" */

export class DocumentView {
  /**
   * @param {string} name
   * @param {Pointer} pointer
   * @param {boolean} follows Whether it scrolls to what is pointed at.
   */
  constructor(name, pointer, follows = true) {
    const attributes = { class: "document", tabindex: 0, role: "group", "aria-label": name };
    this.element = html("div", attributes);
    this.links = new Links(this.element, pointer, {
      seek: (_, test) => follows && this.#seek(test()),
    });
  }

  /**
   * The kind of view that shows one answer as it comes.
   * @type {(name: string, ask: () => unknown) => Kind}
   */
  static kind(name, ask) {
    /** @type {Kind["make"]} */
    const make = ({ pointer }) => {
      const view = new DocumentView(name, pointer);
      return { element: view.element, needs: () => [ask()], draw: (blocks) => view.show(blocks) };
    };
    return { name, make };
  }

  /** @param {(Child | Child[])[]} children */
  fill(...children) {
    fill(this.element, ...children);
    this.links.light();
  }

  /** @param {Block[]} blocks */
  show(blocks) {
    refill(this.element, blocks.map(block));
    this.links.light();
  }

  /** @param {Test} belongs */
  #seek(belongs) {
    const all = Array.from(this.element.querySelectorAll("[data-place]"));
    all.find((it) => belongs(placeOf(it)))?.scrollIntoView({ block: "nearest" });
  }
}

/** @param {Block} it */
export function block(it) {
  switch (it.kind) {
    case "heading":
      return html("h3", {}, prose(it.text));
    case "paragraph":
      return html("p", {}, prose(it.text));
    case "lines":
      return html("pre", {}, it.text);
    case "table":
      return table(it);
    case "trees": {
      const figures = it.trees.map(({ title, nodes }) =>
        html("figure", {}, html("figcaption", {}, title), stillTree(nodes)),
      );
      return html("div", { class: "figures" }, figures);
    }
    default:
      return null;
  }
}

/** @param {Table} table */
function table({ header, rows, places }) {
  const names = header.map((name) => html("th", { scope: "col" }, name));
  const body = rows.map((row, index) => {
    const cells = row.map((text) => html("td", { class: text.length < 22 && "short" }, text));
    return html("tr", placed(places[index]), cells);
  });
  const whole = html(
    "table",
    {},
    html("thead", {}, html("tr", {}, names)),
    html("tbody", {}, body),
  );
  // Until it is scrolled to, it is not laid out, and this stands for its height.
  return html("div", { class: "table", tabindex: 0, style: `--rows:${rows.length + 1}` }, whole);
}
