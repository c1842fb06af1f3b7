// The address is the page's whole state. What is shown follows from it, and only from it.

import { html } from "./dom.js";

/** @typedef {Record<string, string | number | boolean | string[] | null>} Changes */

// Servers refuse long addresses, and never see the part after #. Browsers have a limit too.
const LONGEST_QUERY_STRING = 2000;
const LONGEST_ADDRESS = 500_000;

const TYPED = ["q", "text"];

let show = () => {};

export function readAddress() {
  return new URLSearchParams(history.state?.text ?? (location.search || location.hash.slice(1)));
}

/** New each time that a text is asked for, so that one text's visits can be told apart. */
export const visit = () => history.state?.visit ?? 0;

/** Show the address now, and whenever it changes. @param {() => void} showing */
export function followAddress(showing) {
  show = showing;
  addEventListener("popstate", show);
  addEventListener("pageshow", (event) => event.persisted && show());
  show();
}

/** Go to the address with these changes, of which null and false remove. @param {Changes} changes */
export function go(changes) {
  const text = changed(changes);
  const isAsked = TYPED.some((name) => name in changes);
  if (isAsked || text !== readAddress().toString()) {
    history.pushState({ text, visit: isAsked ? Math.random() : visit() }, "", written(text));
  }
  show();
}

/** Change the address in place, for what is already being shown. @param {Changes} changes */
export function amend(changes) {
  const text = changed(changes);
  if (text !== readAddress().toString())
    history.replaceState({ text, visit: visit() }, "", written(text));
}

/**
 * @param {Changes} changes @param {import("./dom.js").Child} label
 * @param {import("./dom.js").Attributes} attributes
 */
export function link(changes, label, attributes = {}) {
  const made = html("a", { href: "#", ...attributes }, label);
  // A long list has many links and a long address, so each gets its own only when it is used.
  for (const event of ["pointerenter", "pointerdown", "focus"]) {
    made.addEventListener(event, () => made.setAttribute("href", written(changed(changes))));
  }
  made.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(changes);
  });
  return made;
}

/** @param {Changes} changes */
function changed(changes) {
  const parameters = readAddress();
  for (const [name, value] of Object.entries(changes)) {
    if (value === null || value === false || Array.isArray(value)) parameters.delete(name);
    else parameters.set(name, String(value));
    for (const item of Array.isArray(value) ? value : []) parameters.append(name, item);
  }
  return parameters.toString();
}

/** @param {string} text */
function written(text) {
  if (!text || text.length > LONGEST_ADDRESS) return location.pathname;
  return `${location.pathname}${text.length > LONGEST_QUERY_STRING ? "#" : "?"}${text}`;
}

/**
 * A whole number from the address, or the default where it has none in range.
 * @param {string} name @param {number} least @param {number} most @param {number} otherwise
 */
export function numberIn(name, least, most, otherwise) {
  const given = readAddress().get(name) ?? "";
  return /^\d+$/.test(given) && least <= +given && +given <= most ? +given : otherwise;
}
