// Why a word got its head: the head and its rival side by side, with the counts behind each.

import { formatNumber, html } from "../shared/dom.js";

const CAUSES = {
  pair_counts: "The counts of word pairs changed that.",
  word_vectors: "What the counts say of each word alone changed that.",
};
const signed = (number) => `${number < 0 ? "−" : "+"}${Math.abs(number).toFixed(2)}`;
const word = (form) => html("b", { class: "words" }, html("bdi", {}, form));
const named = (candidate) => (candidate.head ? word(candidate.form) : "the root");

/** `linkTo(pattern)` gives the count page's address for a pattern, or null. */
export function evidence({ form, label, chosen, rival, margin, cause }, linkTo) {
  const summary = html("p", {}, word(form), chosen.head ? [" depends on ", named(chosen), ` as ${label}. `] : " is the root. ");
  if (!rival) summary.append("No other head came close.");
  else if (cause) summary.append("Without the counts, it would depend on ", named(rival), `. ${CAUSES[cause]}`);
  else summary.append("Its rival, ", named(rival), `, scores ${margin.toFixed(2)} less.`);
  const columns = [candidate("Head", chosen, linkTo), rival && candidate("Rival", rival, linkTo)];
  return [summary, html("div", { class: "candidates" }, columns)];
}

function candidate(role, found, linkTo) {
  const queries = found.queries.map(({ pattern, count, at_least: atLeast, expected }) => {
    const href = linkTo(pattern);
    return html("tr", { class: count ? "found" : "absent" },
      html("th", { scope: "row", class: "words" }, href ? html("a", { href }, pattern) : pattern),
      html("td", { class: "number" }, atLeast && html("span", { class: "faint" }, "at least "), formatNumber(count)),
      html("td", { class: "number faint" }, expected === null ? "" : byChance(expected)));
  });
  const features = found.features.map(({ name, weight }) =>
    html("tr", {}, html("td", {}, name), html("td", { class: "number" }, signed(weight))));
  const headings = html("tr", {},
    html("th", { scope: "col" }, "Query"),
    ["Count", "By chance"].map((heading) => html("th", { scope: "col", class: "number" }, heading)));
  return html("section", {},
    html("div", { class: "row heading" },
      html("h3", {}, `${role}: `, named(found)),
      html("span", { class: "faint" }, `score from counts ${signed(found.web_score)}`)),
    queries.length
      ? html("table", {}, html("thead", {}, headings), html("tbody", {}, queries))
      : html("p", { class: "faint" }, "No counts were looked up for this arc."),
    features.length > 0 && html("details", { class: "faint" }, html("summary", {}, "Strongest features"), html("table", {}, features)));
}

function byChance(count) {
  if (count < 0.1) return "< 0.1";
  return count < 10 ? count.toFixed(1) : formatNumber(Math.round(count));
}
