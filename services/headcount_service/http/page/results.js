// The results: a table of all the patterns, and a card for each of a few.

import { link, numberIn, readAddress } from "../shared/address.js";
import { asSentence, fill, formatNumber, html, note, words } from "../shared/dom.js";
import { saveButtons } from "../shared/saving.js";
import { Task } from "../shared/task.js";
import { topRequest } from "./asking.js";
import { barPicture, barTable } from "./charts.js";
import { codeButtons } from "./code.js";
import { boundCell, figure, rate, versionOf } from "./figures.js";
import { fillerText, hasFillers, listing } from "./listings.js";
import { NO_VIEW, VIEWS } from "./views.js";

/** @import {Row, Shown} from "./types.js" */

const MOST_ROWS = 500;
const MOST_CARDS = 12;

export const viewTask = new Task();

/** @param {Shown} shown */
export function results(shown) {
  const rows = shown.rows.filter((row) => row.pattern);
  const chosen = shown.rows[numberIn("of", 1, shown.rows.length, 0) - 1];
  const areFew = rows.length <= MOST_CARDS;
  const carded = rows.filter(
    (row) => rows.length === 1 || (row.counted?.total && (areFew || row === chosen)),
  );
  const cards = html(
    "div",
    { id: "cards" },
    carded.map((row) => card(row, shown, row === (chosen ?? rows[0]))),
  );
  const all = rows.length > 1 && overview(rows, shown, areFew);
  return [areFew && all, cards, !areFew && all];
}

/** @param {Row[]} rows @param {Shown} shown @param {boolean} areFew */
function overview(rows, shown, areFew) {
  const { index, size } = shown;
  const bad = rows.filter((row) => row.error);
  // A bad row is listed wherever it stands.
  const listed = [...new Set([...rows.slice(0, MOST_ROWS), ...bad.slice(0, MOST_ROWS)])];
  const bars = listed.map((row) => ({
    label: row.pattern,
    value: Number(row.counted?.total ?? 0),
    figures: row.counted
      ? [figure(row.counted.total, row.counted.atLeast), rate(row.counted.perMillion ?? 0)]
      : [],
    remark: remarkOn(row, shown),
    leadsTo: !areFew && row.counted?.total ? { ...NO_VIEW, of: row.line } : undefined,
  }));
  const lines =
    bad
      .slice(0, 10)
      .map((row) => row.line)
      .join(", ") + (bad.length > 10 ? ", …" : "");
  const part = rows.length > listed.length ? `, for the first ${MOST_ROWS} patterns` : "";
  const picture = () => barPicture("Patterns", `Counts in ${versionOf(index)}${part}`, bars);
  return html(
    "section",
    { id: "overview", class: "card" },
    html(
      "div",
      { class: "row heading" },
      html("h2", {}, `${formatNumber(rows.length)} patterns in ${index.name}`),
      saveButtons("patterns", { table: () => rowForEachLine(shown), picture }),
    ),
    topCode(shown),
    bad.length > 0 &&
      html(
        "p",
        { class: "notice" },
        `${formatNumber(bad.length)} could not be counted. See line${bad.length > 1 ? "s" : ""} ${lines}.`,
      ),
    rows.length > listed.length &&
      note(`These are the first ${MOST_ROWS}. The spreadsheet has them all.`),
    barTable(["pattern", "count", ...(size ? ["per million"] : [])], bars),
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

/** Why a row has no count, or why that is zero, with what to ask in its place. @param {Row} row @param {Shown} shown */
function remarkOn({ line, error, counted }, { rows }) {
  if (error) return [`Line ${line}: `, error, "."];
  if (!counted?.reason) return null;
  const { reason, remedy } = counted;
  if (!remedy) return asSentence(reason);
  const changes = {
    get q() {
      return rows.map((row) => (row.line === line ? remedy.query : row.pattern));
    },
    ...(remedy.ignoreCase && { ignore_case: true }),
  };
  const label = remedy.ignoreCase ? "Ignore case" : ["Count ", words(remedy.query)];
  return [asSentence(reason), " ", link(changes, label)];
}

/** @param {Row} row @param {Shown} shown @param {boolean} isChosen */
function card(row, shown, isChosen) {
  const { pattern, counted } = row;
  const remark = remarkOn(row, shown);
  const names = counted?.total
    ? Object.keys(VIEWS).filter((name) => VIEWS[name].applies(row, shown))
    : [];
  if (!counted?.total && VIEWS.corpora.applies(row, shown)) names.push("corpora");
  const open = (isChosen && names.find((name) => name === readAddress().get("view"))) || null;
  const isFilled = Boolean(counted && hasFillers(counted));
  /** @param {string | null} name @param {string} title */
  const tab = (name, title) =>
    link({ ...NO_VIEW, view: name, of: row.line }, title, {
      id: `${name}-${row.line}`,
      "aria-current": name === open,
    });
  const body = html(
    "div",
    {},
    !open && isFilled && counted && listing("filler", pattern, shown, counted),
  );
  if (open)
    viewTask.run("Looking…", async (signal) =>
      fill(body, await VIEWS[open].load(row, shown, signal)),
    );
  return html(
    "section",
    { class: open ? "card wide" : "card" },
    html(
      "div",
      { class: "row heading" },
      html("h2", {}, words(pattern)),
      html(
        "span",
        {},
        counted?.atLeast && "at least ",
        counted && html("span", { class: "total" }, formatNumber(counted.total)),
        html(
          "span",
          { class: "faint" },
          ` in ${shown.index.name}`,
          Boolean(counted?.perMillion) && ` · ${rate(counted?.perMillion ?? 0)} per million`,
        ),
      ),
    ),
    remark && html("p", { class: "reason" }, remark),
    counted?.tokens &&
      note(`Tokenized as: ${counted.tokens.map((token) => token ?? "*").join(" · ")}`),
    counted?.atLeast &&
      !remark &&
      note("This index lacks rare n-grams, so the text may have more."),
    names.length > 0 &&
      html(
        "nav",
        { "aria-label": `More on ${pattern}` },
        isFilled && tab(null, "Fillers"),
        names.map((name) => tab(name, VIEWS[name].title)),
      ),
    open && [VIEWS[open].controls?.(row, shown), viewTask.element].flat(2),
    body,
    !open && shown.rows.every((other) => other === row || !other.pattern) && topCode(shown),
  );
}

/** @param {Shown} shown */
function topCode(shown) {
  const queries = shown.rows.filter((row) => row.counted).map((row) => row.pattern);
  return codeButtons("top", { queries, ...topRequest(shown) });
}
