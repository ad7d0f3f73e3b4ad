// Puts the page together: the bar at the top, and a workspace for each tab.

import { readAddress, writeAddress } from "page/address.js";
import { isHandout } from "page/ask.js";
import { fill, html } from "page/dom.js";
import { download } from "page/files/download.js";
import { acceptDrops } from "page/files/transfer.js";
import { Header } from "page/frame/header.js";
import { notice, notify } from "page/frame/notice.js";
import { showOffers } from "page/frame/saving.js";
import { grammarWorkspace } from "page/grammar/workspace.js";
import { homeWorkspace } from "page/home.js";
import { lessonsWorkspace } from "page/lessons.js";
import { programWorkspace } from "page/program/workspace.js";
import { among } from "page/small.js";
import { onChange, state } from "page/state.js";

/** @import { Workspace } from "page/frame/workspace.js" */

const WORK = {
  program: { name: "Program", make: programWorkspace },
  grammar: { name: "Grammar", make: grammarWorkspace },
  practice: { name: "Practice", make: grammarWorkspace },
};
/** @type {Record<string, { name: string, make: () => Workspace }>} */
const TABS = isHandout
  ? WORK
  : {
      home: { name: "Start", make: homeWorkspace },
      ...WORK,
      lessons: { name: "Lessons", make: lessonsWorkspace },
    };

const main = html("main");
const header = new Header(() => showOffers(current?.offers?.() ?? []));

/** @type {Map<() => Workspace, Workspace>} Grammar and Practice share one, and so one editor. */
const made = new Map();
/** @type {Workspace | undefined} */
let current;

const openFile = () => (state.tab === "program" ? state.program : state.grammar);

function update() {
  state.tab = among(Object.keys(TABS), state.tab);
  const { name, make } = TABS[state.tab];
  current = made.get(make) ?? make();
  made.set(make, current);
  document.documentElement.dataset.theme = state.theme;
  document.body.classList.toggle("embedded", state.embedded);
  header.update(TABS, current.offers !== undefined);
  if (!current.element.isConnected) {
    fill(main, current.element);
    current.enter?.();
  }
  current.update();
  document.title = `${current.offers ? openFile().name : name} · ublc`;
}

document.addEventListener("keydown", (event) => {
  if (event.key === "s" && (event.ctrlKey || event.metaKey) && current?.offers) {
    event.preventDefault();
    download(openFile().name, openFile().text);
  }
  const isIn = (/** @type {string} */ it) =>
    event.target instanceof Element && event.target.closest(it);
  // A presenter's clicker sends these keys, whichever menu was used last.
  if (isIn("select") && /^Page/.test(event.key) && !isIn("dialog")) {
    current?.press?.(event);
    event.preventDefault();
  } else if (!isIn("textarea, select, dialog, input:not([type=checkbox], [type=range])")) {
    current?.press?.(event);
  }
});
if (!isHandout) acceptDrops();

const fault = await readAddress();
document.body.append(header.element, main, notice);
onChange(update);
update();
// A damaged link stays in the address bar, where it can be mended.
if (fault) notify(fault);
else await writeAddress();
