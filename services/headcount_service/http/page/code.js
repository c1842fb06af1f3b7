// A request as code, for the same version of the index. A token stays text in it.

import { button, fill, html } from "../shared/dom.js";
import { savedToken } from "../shared/session.js";

/** @param {string} route @param {Record<string, unknown>} request @param method The client's. */
export function codeButtons(route, request, method = route) {
  const [said, listing] = [
    html("span", { class: "faint", role: "status" }),
    html("pre", { tabindex: 0 }),
  ];
  /** @param {typeof asCurl} write @param {string} name */
  const copy = async (write, name) => {
    const code = write(name, request, new URL(".", location.href).href.replace(/\/$/, ""));
    fill(listing, code);
    try {
      await navigator.clipboard.writeText(code);
      fill(said, "Copied.");
    } catch {
      // Browsers keep the clipboard from pages that come over plain HTTP.
      getSelection()?.selectAllChildren(listing);
      fill(said, "Selected below; copy it from there.");
    }
  };
  const buttons = [
    button("Copy as curl", () => copy(asCurl, route)),
    button("Copy as Python", () => copy(asPython, method)),
  ];
  return html("div", { class: "code" }, html("div", { class: "tools" }, buttons, said), listing);
}

/** Put away any code that is listed. Returns whether there was some. */
export function closeCode() {
  const parts = [...document.querySelectorAll(".code :is(pre, [role=status]):not(:empty)")];
  for (const part of parts) part.replaceChildren();
  return parts.length > 0;
}

/** @param {string} route @param {Record<string, unknown>} request @param {string} server */
function asCurl(route, request, server) {
  /** @param {string} text */
  const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;
  return [
    `curl ${quoted(`${server}/v1/${route}`)}`,
    savedToken() && '-H "Authorization: Bearer $HEADCOUNT_TOKEN"',
    "-H 'Content-Type: application/json'",
    `-d ${quoted(JSON.stringify(request))}`,
  ]
    .filter(Boolean)
    .join(" \\\n  ");
}

/** @type {typeof asCurl} */
function asPython(method, { queries, sentences, index, fingerprint, ...options }, server) {
  const batch = sentences ? "sentences" : "patterns";
  return `from headcount_client import Client

${batch} = ${literal(queries ?? sentences)}
${savedToken() ? "# The client reads your token from HEADCOUNT_TOKEN.\n" : ""}\
with Client(${literal(server)}${keywords({ index, fingerprint })}) as client:
    table = client.${method}(${batch}${keywords(options)}).table()

print(*table, sep="\\t")
for row in zip(*(column.tolist() for column in table.values())):
    print(*row, sep="\\t")
`;
}

/** @param {Record<string, unknown>} fields */
const keywords = (fields) =>
  Object.entries(fields)
    .map(([name, value]) => (value === undefined ? "" : `, ${name}=${literal(value)}`))
    .join("");

/** @param {unknown} value @returns {string} */
function literal(value) {
  if (Array.isArray(value)) return `[${value.map(literal).join(", ")}]`;
  return typeof value === "boolean" ? (value ? "True" : "False") : JSON.stringify(value);
}
