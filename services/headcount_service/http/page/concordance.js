// The sentences behind a count: a page at a time, in any order, and all of them in a spreadsheet.

import { link, numberIn, readAddress } from "../shared/address.js";
import { inContext } from "../shared/client/headcount.js";
import { formatNumber, html, note, table, words } from "../shared/dom.js";
import { codeButtons } from "./code.js";
import { saveResult } from "./files.js";
import { NARROWINGS } from "./narrowing.js";
import { chosenIn, menu, NO_SENTENCES } from "./places.js";

/**
 * @import {Say} from "../shared/saving.js"
 * @import {Cell} from "../shared/workbook.js"
 * @import {Example, Examples, Shown, View} from "./types.js"
 */

const A_PAGE = 20;
const A_REQUEST_WHEN_SAVING = 2000;
// The whole file is made in the tab's memory.
const MOST_SAVED = 100_000;
/** @type {Record<string, string>} */
const ORDERS = {
  "": "in a fixed random order",
  match: "by the match",
  left: "by the words before",
  right: "by the words after",
  text: "as in the text",
};

/** The row of another view whose sentences these are, if the address names one. */
export function pickedRow() {
  const [only, picked] = [readAddress().get("only") ?? "", readAddress().getAll("pick")];
  if (!Object.hasOwn(NARROWINGS, only)) return null;
  const { view, label, narrow } = NARROWINGS[only];
  return { picked, narrow, label: label(picked), back: { ...NO_SENTENCES, view } };
}

/** @type {View} */
export const examplesView = {
  title: () => "Examples",
  applies: ({ counted }, { index }) => Boolean(counted?.total && index.text),
  async load(row, shown, signal, offer) {
    const [sort, part] = [chosenIn("sort", Object.keys(ORDERS)), pickedRow()];
    offer(
      part && link(part.back, "← Back", { id: "back" }),
      menu("Order", "sort", Object.entries(ORDERS), sort),
    );
    const narrowed = await part?.narrow(part.picked, row.pattern, shown, signal);
    const { pattern = row.pattern, where = shown.reading.where, caveat, layer } = narrowed ?? {};
    const request = { ...shown.reading, where, sort: sort || undefined };
    const { found, page, offset } = await pageOf(pattern, request, shown, signal);
    const total = Number(found.total);
    if (!total) return note("There are no such sentences.");
    const range = `${formatNumber(offset + 1)} to ${formatNumber(offset + found.examples.length)}`;
    const saved = total > MOST_SAVED ? `the first ${formatNumber(MOST_SAVED)}` : "all";
    const matches = `${formatNumber(total)} ${total === 1 ? "match" : "matches"}`;
    return [
      part && html("h3", { id: "picked" }, words(`${matches} ${part.label}`)),
      table(["before", "match", "source"], found.examples.map(line), "concordance"),
      html(
        "p",
        { class: "row faint" },
        `${range} of ${formatNumber(total)}, ${ORDERS[sort]}`,
        page > 1 && link({ page: page - 1 }, "Previous", { id: "previous" }),
        offset + A_PAGE < total && link({ page: page + 1 }, "Next", { id: "next" }),
      ),
      caveat && note(caveat),
      total > MOST_SAVED &&
        note(
          `The spreadsheet has ${saved}. The command “headcount examples --all” gives them all.`,
        ),
      saveResult("examples", shown, {
        table: (saving, say) => allRows(pattern, request, total, shown, saving, say),
        layer,
        details: {
          pattern: row.pattern,
          ...(part && { sentences: part.label, "asked as": pattern }),
          rows: `${saved} of ${formatNumber(total)}`,
          order: ORDERS[sort],
        },
      }),
      codeButtons("examples", { queries: [pattern], ...request, k: A_PAGE, offset }),
    ];
  },
};

/**
 * The address's page or, if that is past the end, the first.
 * @param {string} pattern @param {object} request @param {Shown} shown @param {AbortSignal} signal
 * @returns {Promise<{found: Examples, page: number, offset: number}>}
 */
async function pageOf(pattern, request, shown, signal, page = numberIn("page", 1, 1e12, 1)) {
  const offset = (page - 1) * A_PAGE;
  const options = { ...request, offset, fields: [], signal };
  const [found] = await shown.client.examples([pattern], A_PAGE, options);
  if (page > 1 && !found.examples.length) return pageOf(pattern, request, shown, signal, 1);
  return { found, page, offset };
}

/** @param {Example} example */
function line(example) {
  const [before, match, after] = inContext(example);
  const space = example.joined.includes(example.end - 1) ? "" : " ";
  return html(
    "tr",
    {},
    html("td", {}, words(before), " "),
    html("td", {}, html("mark", {}, words(match)), space, words(after)),
    html("td", { class: "faint" }, example.source),
  );
}

/**
 * @param {string} pattern @param {{sort?: string}} request @param {number} total
 * @param {Shown} shown @param {AbortSignal} signal @param {Say} say
 */
async function allRows(pattern, request, total, { client, index, server }, signal, say) {
  const [fields, wanted] = [index.text?.fields ?? [], Math.min(total, MOST_SAVED)];
  /** @type {Cell[][]} */
  const rows = [];
  for (let cursor = 0; rows.length < wanted; ) {
    const k = Math.min(A_REQUEST_WHEN_SAVING, server.limits.max_k, wanted - rows.length);
    const start = request.sort ? { offset: rows.length } : { cursor };
    /** @type {Examples} */
    const found = (await client.examples([pattern], k, { ...request, ...start, signal }))[0];
    for (const example of found.examples) {
      const values = fields.map((field) => example.fields?.[field] ?? null);
      rows.push([...inContext(example), example.source, index.name, index.fingerprint, ...values]);
    }
    if (found.examples.length < k) break;
    cursor = found.cursor;
    say(`Saving: ${formatNumber(rows.length)} of ${formatNumber(wanted)}…`);
  }
  return [["before", "match", "after", "source", "index", "fingerprint", ...fields], ...rows];
}
