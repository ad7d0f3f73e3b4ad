// The bar at the top: the parts of the page, and what can be done with the one that is shown.

import { linkToScreen, withHash, writeAddress } from "page/address.js";
import { isHandout, isSite, whyNoFiles } from "page/ask.js";
import { button, html } from "page/dom.js";
import { save } from "page/files/storage.js";
import { showDialog } from "page/frame/dialog.js";
import { showHelp } from "page/frame/help.js";
import { notify } from "page/frame/notice.js";
import { Tabs } from "page/frame/tabs.js";
import { change, state } from "page/state.js";

function switchTheme() {
  const prefersDark = matchMedia("(prefers-color-scheme: dark)").matches;
  const theme = (state.theme ? state.theme === "dark" : prefersDark) ? "light" : "dark";
  save("setting/theme", theme);
  change({ theme });
}

async function copyLink() {
  const link = await writeAddress();
  try {
    await navigator.clipboard.writeText(link);
    notify("The link is copied.");
  } catch {
    notify("The link is in the address bar.");
  }
}

async function showEmbedding() {
  const src = withHash(await linkToScreen({ embedded: true }));
  const frame = html("iframe", {
    src,
    title: "ublc",
    width: "100%",
    height: 600,
    allow: "fullscreen",
  });
  const code = html("textarea", { "aria-label": "HTML", readonly: true, rows: 6 }, frame.outerHTML);
  showDialog("Embed this view", html("p", {}, "Paste this into a course page or a slide."), code);
  code.focus();
  code.select();
}

export class Header {
  #tabs = new Tabs("Part of the explorer", (tab) => change({ tab }));
  #whole = html("a", { target: "_blank" }, "Open in ublc");

  /** @param {() => void} download */
  constructor(download) {
    this.download = button("Download…", download);
    this.embed = button("Embed…", showEmbedding);
    const actions = [this.download, button("Copy link", copyLink), this.embed];
    actions.push(button("Light/dark", switchTheme), button("Keys", showHelp, { class: "keys" }));
    const remark = isHandout ? "A handout: step and point, but not edit" : whyNoFiles;
    this.element = html(
      "header",
      {},
      html("h1", {}, "ublc"),
      this.#tabs.element,
      remark && html("span", { class: "aside" }, remark),
      html("div", { class: "actions" }, actions),
      this.#whole,
    );
    for (const kind of ["pointerenter", "focus"])
      this.#whole.addEventListener(kind, () => this.#link());
  }

  async #link() {
    this.#whole.href = withHash(await linkToScreen({ embedded: false }));
  }

  /** @type {(tabs: Record<string, { name: string }>, hasOffers: boolean) => void} */
  update(tabs, hasOffers) {
    this.#tabs.show(tabs, state.tab);
    this.download.hidden = isHandout || !hasOffers;
    this.embed.hidden = !isSite || state.tab === "home";
    this.#whole.hidden = !state.embedded;
    if (state.embedded) this.#link();
  }
}
