// The request as code, for the same version of the index. A token stays text in it.

import { button, fill, html } from "../shared/dom.js";
import { savedToken } from "../shared/session.js";
import { topRequest } from "./asking.js";

/** @import {Shown} from "./types.js" */

/** @param {Shown} shown */
export function codeButtons(shown) {
  const [said, listing] = [
    html("span", { class: "faint", role: "status" }),
    html("pre", { id: "code", tabindex: 0 }),
  ];
  const queries = shown.rows.filter((row) => row.counted).map((row) => row.pattern);
  /** @param {typeof asCurl} write */
  const copy = async (write) => {
    const code = write(shown, queries, new URL(".", location.href).href.replace(/\/$/, ""));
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
    button("Copy as curl", () => copy(asCurl)),
    button("Copy as Python", () => copy(asPython)),
  ];
  return html("div", { class: "code" }, html("div", { class: "tools" }, buttons, said), listing);
}

/** @param {Shown} shown @param {string[]} queries @param {string} server */
function asCurl(shown, queries, server) {
  /** @param {string} text */
  const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;
  return [
    `curl ${quoted(`${server}/v1/top`)}`,
    savedToken() && '-H "Authorization: Bearer $HEADCOUNT_TOKEN"',
    "-H 'Content-Type: application/json'",
    `-d ${quoted(JSON.stringify({ queries, ...topRequest(shown) }))}`,
  ]
    .filter(Boolean)
    .join(" \\\n  ");
}

/** @type {typeof asCurl} */
function asPython({ reading, k, wordsOnly }, queries, server) {
  const text = JSON.stringify;
  const { index, fingerprint, ...switches } = {
    ...reading,
    ...(wordsOnly && { words_only: true }),
  };
  const options = Object.entries(switches).map(
    ([name, on]) => `, ${name}=${on ? "True" : "False"}`,
  );
  return `from headcount_client import Client

patterns = [${queries.map((query) => text(query)).join(", ")}]
${savedToken() ? "# The client reads your token from HEADCOUNT_TOKEN.\n" : ""}\
with Client(${text(server)}, index=${text(index)}, fingerprint=${text(fingerprint)}) as client:
    for pattern, result in zip(patterns, client.top(patterns, ${k}${options.join("")})):
        print(pattern, f"at least {result.total}" if result.at_least else result.total, result.top)
`;
}
