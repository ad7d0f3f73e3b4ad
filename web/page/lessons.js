// The lessons. Each example shows what the core printed, and opens as the page itself in a frame.

import { withHash } from "page/address.js";
import { ask, start } from "page/ask.js";
import { button, fill, html, prose } from "page/dom.js";
import { Loader } from "page/frame/pane.js";
import { toLink } from "page/link.js";
import { among } from "page/small.js";
import { change, remember, state } from "page/state.js";

/** @import { Markup } from "page/answers.js" */
/** @import { Workspace } from "page/frame/workspace.js" */
/** @typedef {Extract<Markup, { kind: "example" }>} Example */

/** @type {(example: Example, embedded: boolean) => Promise<string>} */
function linkTo({ file, rules, fields }, embedded) {
  const view = Object.fromEntries(fields);
  // The later stages may not apply to an example that is only about syntax.
  const beside = view.stage === "tokens" ? "ast" : "tokens";
  const usual = { beside, level: "O2", method: "lalr", dialect: false, theme: state.theme };
  return toLink({ ...usual, ...view, embedded, [view.tab]: file, ...(rules && { rules }) });
}

/** @type {(example: Example, key: string) => HTMLElement} */
function live(example, key) {
  const printed = html("pre", { tabindex: 0 }, example.printed);
  const frame = html("iframe", { title: `${example.file.name}, live`, hidden: true });
  let link = state.live[key]?.replace(/^#?/, "#");
  const keep = () => {
    const { [key]: _, ...others } = state.live;
    remember({ live: frame.hidden ? others : { ...others, [key]: link } });
  };
  const swap = () => {
    if (!frame.src) frame.src = withHash(link);
    [frame.hidden, printed.hidden] = [printed.hidden, frame.hidden];
    toggle.textContent = frame.hidden ? "Try it live" : "Show the text";
  };
  const toggle = button("Try it live", async () => {
    link ??= await linkTo(example, true);
    swap();
    keep();
  });
  frame.addEventListener("link", (event) => {
    link = /** @type {CustomEvent<string>} */ (event).detail;
    keep();
  });
  if (link) swap();
  toggle.className = "main";
  // The command is for readers of the manual. Here the example's text says what is shown.
  const { name, text, input } = example.file;
  const subject = name === "expression.ubl" ? text : input ? `${name}:  ${input}` : name;
  const caption = html("figcaption", {}, html("code", {}, subject), toggle);
  return html("figure", { class: "example" }, caption, printed, frame);
}

/** @type {(node: Markup, nextKey: () => string) => Node | string} */
function draw(node, nextKey) {
  if (node.kind === "text") return node.text;
  const children = node.children.map((child) => draw(child, nextKey));
  if (node.kind === "element") {
    const tag = /** @type {keyof HTMLElementTagNameMap} */ (node.tag);
    return html(tag, { tabindex: (tag === "pre" || tag === "table") && "0" }, children);
  }
  if (node.kind === "lesson") return lessonLink(node.name, children);
  if (node.printed !== null) return live(node, nextKey());
  const link = html("a", { target: "_blank" }, children);
  linkTo(node, false).then((hash) => Object.assign(link, { href: withHash(hash) }));
  return link;
}

/** @type {(lesson: string, children: (Node | string)[]) => HTMLElement} */
function lessonLink(lesson, children) {
  const link = html("a", { href: `#v=1&tab=lessons&lesson=${lesson}` }, children);
  link.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    change({ lesson });
  });
  return link;
}

/** @returns {Workspace} */
export function lessonsWorkspace() {
  const names = start.lessons.map(([name]) => name);
  const links = start.lessons.map(([name, title]) => lessonLink(name, [title]));
  const article = html("article");
  const contents = html("nav", { "aria-label": "Lessons" }, links);
  const element = html("div", { class: "lessons" }, contents, article);
  const loader = new Loader(
    {
      element: article,
      needs: () => [ask({}, { about: "lesson", name: state.lesson })],
      /** @param {Markup[]} nodes */
      draw(nodes) {
        const next = start.lessons[names.indexOf(state.lesson) + 1];
        const onwards = next && html("p", {}, lessonLink(next[0], [`Next: ${next[1]}`]));
        let count = 0;
        const nextKey = () => `${state.lesson} ${++count}`;
        fill(
          article,
          nodes.map((node) => draw(node, nextKey)),
          onwards,
        );
        element.scrollTo(0, 0);
      },
    },
    (reason) => reason && fill(article, html("p", { class: "banner" }, prose(reason))),
  );
  return {
    element,
    update() {
      state.lesson = among(names, state.lesson);
      for (const [index, link] of links.entries()) {
        link.ariaCurrent = names[index] === state.lesson ? "page" : null;
      }
      loader.refresh();
    },
  };
}
