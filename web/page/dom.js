// Makes elements. A string only ever becomes a text node, so no source can turn into markup.

/** @typedef {Node | string | null | undefined | false} Child */
/** @typedef {Record<string, string | number | boolean | null | undefined>} Attributes */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function furnish(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== null && value !== undefined && value !== false) {
      element.setAttribute(name, value === true ? "" : String(value));
    }
  }
  for (const child of children) if (child) element.append(child);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {(Child | Child[])[]} children
 */
export function html(tag, attributes = {}, ...children) {
  return furnish(document.createElement(tag), attributes, children.flat());
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {(Child | Child[])[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  return furnish(element, attributes, children.flat());
}

/**
 * @param {Element} element
 * @param {(Child | Child[])[]} children
 */
export function fill(element, ...children) {
  element.replaceChildren();
  furnish(element, {}, children.flat());
}

/**
 * Does what `fill` does, but keeps the elements that are there and changes only what differs. An edit
 * alters little of a view, and the browser then lays out and paints only that. Listeners are not
 * carried over.
 * @param {Element} element
 * @param {(Child | Child[])[]} children
 */
export function refill(element, ...children) {
  match(element, html("div", {}, ...children));
}

/** @type {(old: Element, model: Element) => void} */
function match(old, model) {
  let here = old.firstChild;
  for (let wanted = model.firstChild; wanted; ) {
    const [next, after] = [wanted.nextSibling, here?.nextSibling ?? null];
    if (!here) old.append(wanted);
    else if (here.nodeName !== wanted.nodeName) here.replaceWith(wanted);
    else if (!here.isEqualNode(wanted)) alter(here, wanted);
    [wanted, here] = [next, after];
  }
  while (here && old.lastChild !== here) old.lastChild?.remove();
  here?.remove();
}

/** @type {(old: Node, model: Node) => void} */
function alter(old, model) {
  if (old instanceof Element && model instanceof Element) {
    for (const name of new Set([...old.getAttributeNames(), ...model.getAttributeNames()])) {
      const value = model.getAttribute(name);
      if (value === null) old.removeAttribute(name);
      else if (value !== old.getAttribute(name)) old.setAttribute(name, value);
    }
    match(old, model);
  } else old.nodeValue = model.nodeValue;
}

/** @param {string} text */
export const code = (text) => html("code", {}, text);

/**
 * @param {string} text
 * @param {() => void} act
 * @param {Attributes} attributes
 */
export function button(text, act, attributes = {}) {
  const element = html("button", { type: "button", ...attributes }, text);
  element.addEventListener("click", act);
  return element;
}

/**
 * A button that shows a sign, and so needs a name of its own.
 * @param {string} sign
 * @param {string} name
 * @param {() => void} act
 */
export function signButton(sign, name, act) {
  return button(sign, act, { class: "sign", title: name, "aria-label": name });
}

/**
 * @template {string} [T=string]
 * @param {string} name
 * @param {(value: T) => void} act
 * @param {[value: T, text: string][]} choices
 * @param {string} chosen
 */
export function menu(name, act, choices = [], chosen = "") {
  const element = html("select", { "aria-label": name, title: name });
  element.addEventListener("change", () => act(/** @type {T} */ (element.value)));
  offer(element, choices, chosen);
  return element;
}

/**
 * @param {HTMLSelectElement} element
 * @param {[value: string, text: string][]} choices
 * @param {string} chosen
 */
export function offer(element, choices, chosen) {
  const options = choices.map(([value, text]) => html("option", { value }, text));
  refill(element, options);
  element.value = chosen;
}

/**
 * @param {string} text
 * @param {boolean} checked
 * @param {(checked: boolean) => void} act
 */
export function checkbox(text, checked, act) {
  const box = html("input", { type: "checkbox", checked });
  box.addEventListener("change", () => act(box.checked));
  return { box, element: html("label", { class: "check" }, box, text) };
}

/** For fields that hold code, which a browser must not correct. */
export const VERBATIM = { spellcheck: "false", autocomplete: "off", autocapitalize: "off" };

/**
 * The nearest element around an event's target that matches.
 * @param {Event} event
 * @param {string} selector
 */
export function around(event, selector) {
  const found = event.target instanceof Element ? event.target.closest(selector) : null;
  return found instanceof HTMLElement || found instanceof SVGElement ? found : null;
}

/**
 * Runs the action for a key, if there is one. Keys with Ctrl, Alt or ⌘ are left to the browser.
 * @param {KeyboardEvent} event
 * @param {Record<string, () => void>} actions
 */
export function press(event, actions) {
  const act = actions[event.key];
  if (!act || event.ctrlKey || event.altKey || event.metaKey || event.defaultPrevented) return;
  event.preventDefault();
  act();
}

/**
 * A message of the compiler's, with what it has in backquotes as code.
 * @param {string} text
 */
export function prose(text) {
  const parts = text.split(/`([^`]+)`/);
  return parts.map((part, index) => (index % 2 ? code(part) : part));
}
