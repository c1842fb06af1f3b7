// Building the page. Strings only ever become text nodes, so a token is never read as markup.

export const byId = (id) => document.getElementById(id);

export const formatNumber = (number) => number.toLocaleString("en");

export function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.flat().filter(Boolean));
  return element;
}

export function download(name, type, text) {
  const href = URL.createObjectURL(new Blob([text], { type }));
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Enter submits the field's form, and Shift+Enter starts a new line. */
export function submitOnEnter(field) {
  field.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && !event.shiftKey && !event.isComposing) {
      event.preventDefault();
      field.form.requestSubmit();
    }
  });
}

let running = new AbortController();

/** Run `task` in place of any earlier one, and show its error if it fails. */
export async function showOutcome(task) {
  running.abort();
  const { signal } = (running = new AbortController());
  byId("error").hidden = true;
  byId("results").ariaBusy = "true";
  try {
    await task(signal);
  } catch (error) {
    if (signal.aborted) return;
    byId("results").hidden = true;
    byId("error").textContent = error.message;
    byId("error").hidden = false;
  }
  if (!signal.aborted) byId("results").ariaBusy = "false";
}

// Servers refuse long addresses, and never see the part after #.
const LONGEST_QUERY_STRING = 2000;

export function readAddress() {
  return new URLSearchParams(location.search || location.hash.slice(1));
}

export function writeAddress(parameters) {
  const text = parameters.toString();
  if (text === readAddress().toString()) return;
  const separator = text.length > LONGEST_QUERY_STRING ? "#" : "?";
  history.pushState(null, "", location.pathname + (text && separator + text));
}
