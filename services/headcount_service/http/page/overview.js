// The table of all the patterns.

import { link } from "../shared/address.js";
import { formatNumber, html, note } from "../shared/dom.js";
import { topCode } from "./card.js";
import { barPicture, barTable } from "./charts.js";
import { boundCell, figure, rate } from "./figures.js";
import { saveResult } from "./files.js";
import { describeWhere } from "./filters.js";
import { fillerText, hasFillers } from "./listings.js";
import { toSentences, toView } from "./places.js";
import { remarkOn } from "./remarks.js";
import { viewsOf } from "./views.js";

/** @import {Row, Shown} from "./types.js" */

const MOST_ROWS = 500;
const MOST_LINES_NAMED = 10;

/** @param {Row[]} rows @param {Shown} shown @param {boolean} areFew Then each has a card already. */
export function overview(rows, shown, areFew) {
  const { index, size, reading } = shown;
  const bad = rows.filter((row) => row.error);
  // A bad row is listed wherever it stands.
  const listed = [...new Set([...rows.slice(0, MOST_ROWS), ...bad.slice(0, MOST_ROWS)])];
  const bars = listed.map((row) => ({
    label: row.pattern,
    value: Number(row.counted?.total ?? 0),
    figures: row.counted
      ? [figure(row.counted.total, row.counted.atLeast), rate(row.counted.perMillion ?? 0)]
      : [],
    remark: row.counted?.total ? null : [remarkOn(row, shown), ...waysOn(row, shown)].flat(),
    leadsTo: !areFew && row.counted?.total ? toView(row, null) : undefined,
    figuresLeadTo: [toSentences(row, shown)],
  }));
  const isPart = rows.length > listed.length;
  const documents = reading.where ? `, ${describeWhere(reading.where)}` : "";
  return html(
    "section",
    { id: "overview", class: "card" },
    html(
      "div",
      { class: "row heading" },
      html("h2", {}, `${formatNumber(rows.length)} patterns in ${index.name}${documents}`),
      saveResult("patterns", shown, {
        table: () => rowForEachLine(shown),
        layer: shown.layer,
        caption: isPart ? `Counts, for the first ${MOST_ROWS} patterns` : "Counts",
        picture: (captions) => barPicture("Patterns", captions, bars),
      }),
    ),
    bad.length > 0 && failures(bad),
    isPart && note(`These are the first ${MOST_ROWS}. The spreadsheet has them all.`),
    !areFew && topCode(shown),
    barTable(["pattern", "count", ...(size ? ["per million"] : [])], bars),
    areFew && topCode(shown),
  );
}

/** A row without a count has no card, so its views are offered here. @param {Row} row @param {Shown} shown */
const waysOn = (row, shown) =>
  viewsOf(row, shown)
    .filter(({ name }) => row.counted || name === "scores")
    .map(({ name, title }) => link(toView(row, name), title, { class: "way" }));

/** @param {Row[]} bad */
function failures(bad) {
  const lines = bad
    .slice(0, MOST_LINES_NAMED)
    .map((row, at) => [at > 0 && ", ", link(toView(row, null), `${row.line}`)]);
  return html(
    "p",
    { class: "notice" },
    `${formatNumber(bad.length)} could not be counted. See line${bad.length > 1 ? "s" : ""} `,
    lines,
    bad.length > MOST_LINES_NAMED ? ", …" : ".",
  );
}

/** Blank lines too, so that it can be pasted beside the list. @param {Shown} shown */
function rowForEachLine({ rows, index }) {
  const fillers = rows.map(({ counted }) => (counted && hasFillers(counted) ? counted.top : []));
  const most = fillers.reduce((length, listed) => Math.max(length, listed.length), 0);
  const ranks = Array.from({ length: most }, (_, at) => [`filler ${at + 1}`, `count ${at + 1}`]);
  const header = ["pattern", "count", "count is", "per million", "note", "index", "fingerprint"];
  const lines = rows.map(({ pattern, counted, error }, at) => [
    pattern,
    counted?.total ?? null,
    counted ? boundCell(counted.atLeast) : null,
    counted?.perMillion ?? null,
    error ?? counted?.reason ?? null,
    ...(pattern ? [index.name, index.fingerprint] : []),
    ...(most && counted ? [fillers[at].length ? boundCell(fillers[at][0].atLeast) : null] : []),
    ...fillers[at].flatMap((filler) => [fillerText(filler), filler.count]),
  ]);
  return [[...header, ...(most ? ["fillers' counts are"] : []), ...ranks.flat()], ...lines];
}
