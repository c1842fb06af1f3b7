// Bar charts, as tables, so that a screen reader and a copy both get the numbers.

import { formatNumber, html } from "../shared/dom.js";

const MOST_ROWS = 500;
const MOST_CHARTS = 12;

export const hasFillers = (row) => row.top[0]?.fill.length > 0;

export const figure = (count, atLeast) => `${atLeast ? "at least " : ""}${formatNumber(count)}`;

export function comparison(rows) {
  const listed = rows.slice(0, MOST_ROWS);
  const most = Math.max(...listed.map((row) => Number(row.total)));
  const lines = listed.map((row) =>
    html("tr", {},
      label(row.pattern),
      row.reason ? html("td", { class: "reason" }, sentence(row.reason)) : bar(row.total, most),
      html("td", { class: "number" }, figure(row.total, row.atLeast))));
  return html("section", { class: "card" },
    html("div", { class: "row heading" }, html("h2", {}, `${formatNumber(rows.length)} patterns`)),
    table(["Pattern", "Bar, or why it is zero", "Count"], lines),
    rows.length > MOST_ROWS && note(`These are the first ${MOST_ROWS}. The spreadsheet has them all.`));
}

export function fillerCharts(rows) {
  const charted = rows.length === 1 ? rows : rows.filter(hasFillers);
  const charts = charted.slice(0, MOST_CHARTS).map(fillerChart);
  if (charted.length > MOST_CHARTS) charts.push(note("The spreadsheet has the other patterns' fillers."));
  return charts;
}

function fillerChart(row) {
  const lines = row.top.map(({ fill, count }) =>
    html("tr", {},
      label(fill.join(" ")),
      bar(count, row.top[0].count),
      html("td", { class: "number" }, figure(count, row.fillersAtLeast)),
      // A share of a total that may be short would mislead.
      !row.atLeast && html("td", { class: "number faint" }, `${((100 * Number(count)) / Number(row.total)).toFixed(1)}%`)));
  return html("section", { class: "card" },
    html("div", { class: "row heading" },
      html("h2", { class: "words", dir: "auto" }, row.pattern),
      html("span", {}, row.atLeast && "at least ", html("span", { class: "total" }, formatNumber(row.total)), html("span", { class: "faint" }, " in all"))),
    row.reason && html("p", { class: "reason" }, sentence(row.reason)),
    hasFillers(row) && table(["Filler", "Bar", "Count", ...(row.atLeast ? [] : ["Share"])], lines),
    hasFillers(row) && note(`${formatNumber(row.top.length)} of ${figure(row.distinct, row.atLeast)} different fillers`),
    row.atLeast && !row.reason && note("This index lacks rare n-grams, so the text may have more."),
    row.tokens && note(`Tokenized as: ${row.tokens.map((token) => token ?? "*").join(" · ")}`));
}

function table(headings, lines) {
  const head = html("tr", {}, headings.map((heading) => html("th", { scope: "col" }, heading)));
  return html("table", { class: "bars" }, html("thead", { class: "unseen" }, head), html("tbody", {}, lines));
}

function bar(count, most) {
  const filled = html("div", { class: "bar" });
  filled.style.width = `${(100 * Number(count)) / Number(most)}%`;
  return html("td", {}, filled);
}

const label = (text) => html("th", { scope: "row", class: "words" }, html("bdi", {}, text));
const note = (text) => html("p", { class: "faint note" }, text);
const sentence = (text) => `${text[0].toUpperCase()}${text.slice(1)}.`;
