// Building the page. Strings only ever become text nodes, so a token is never read as markup.

/** @typedef {Node | string | number | false | null | undefined} Leaf */
/** @typedef {Leaf | Leaf[] | Leaf[][]} Child */
/** @typedef {Record<string, string | number | boolean | undefined>} Attributes */

/**
 * @template {HTMLElement} [Kind=HTMLElement]
 * @param {string} id
 * @param {new () => Kind} [_kind]
 */
export const byId = (id, _kind) => /** @type {Kind} */ (document.getElementById(id));

/** @param {number | bigint} number */
export const formatNumber = (number) => number.toLocaleString("en");

/** @param {string} text */
export const asSentence = (text) =>
  text.charAt(0).toUpperCase() + text.slice(1) + (/[.?]$/.test(text) ? "" : ".");

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Attributes} attributes @param {Child[]} children
 */
export function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag @param {Attributes} attributes @param {Child[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * @template {Element} Kind
 * @param {Kind} element @param {Attributes} attributes @param {Child[]} children
 */
function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined && value !== false) element.setAttribute(name, String(value));
  }
  for (const child of children.flat(2)) {
    if (child) element.append(typeof child === "number" ? String(child) : child);
  }
  return element;
}

/** Where the focus waits, and for which id. @type {{holder: Element, id: string} | null} */
let waiting = null;

/**
 * Replace an element's content. The focus stays on the element, until the same id is back.
 * @param {HTMLElement} element @param {Child[]} children
 */
export function fill(element, ...children) {
  const focused = document.activeElement;
  if (focused && focused !== element && element.contains(focused)) {
    waiting = { holder: element, id: focused.id };
    if (element.tabIndex < 0) element.tabIndex = -1;
    element.focus({ preventScroll: true });
  }
  element.replaceChildren();
  filled(element, {}, children);
  if (waiting?.id && waiting.holder === document.activeElement) {
    document.getElementById(waiting.id)?.focus({ preventScroll: true });
  }
}

/** @param {string} label @param {() => unknown} action @param {Attributes} attributes */
export function button(label, action, attributes = {}) {
  const made = html("button", { type: "button", ...attributes }, label);
  made.addEventListener("click", action);
  return made;
}

/**
 * Scroll no further than it takes to show the element's top, and this share of the window below it.
 * @param {Element} element @param {number} share
 */
export function reveal(element, share) {
  const { top, height } = element.getBoundingClientRect();
  const hidden = top + Math.min(height, share * innerHeight) - innerHeight;
  scrollBy(0, top < 0 ? Math.floor(top) : Math.max(0, Math.floor(hidden)));
}

/** @param {Child[]} children */
export const note = (...children) => html("p", { class: "faint note" }, ...children);

/** Text of the corpus or of the user, whose direction must not leak out. @param {Child} text */
export const words = (text) => html("bdi", { class: "words" }, text);

/** @param {string[]} headings @param {Child[]} rows @param {string} [kind] */
export function table(headings, rows, kind) {
  const cells = headings.map((heading) => html("th", { scope: "col" }, heading));
  const head = html("thead", {}, html("tr", {}, cells));
  return html("table", { class: kind }, head, html("tbody", {}, ...rows));
}
