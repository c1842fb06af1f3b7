// One pattern's card: its count, and a tab for each view.

import { link, readAddress } from "../shared/address.js";
import { button, fill, formatNumber, html, note, reveal, words } from "../shared/dom.js";
import { Task } from "../shared/task.js";
import { topRequest } from "./asking.js";
import { selectLine } from "./box.js";
import { codeButtons } from "./code.js";
import { rate } from "./figures.js";
import { describeWhere } from "./filters.js";
import { hasFillers, listing } from "./listings.js";
import { toSentences, toView } from "./places.js";
import { remarkOn } from "./remarks.js";
import { viewsOf } from "./views.js";

/** @import {Row, Shown} from "./types.js" */

// Words that never occur together are more likely a sentence than a phrase, from so many on.
const WORDS_OF_A_SENTENCE = 6;
// Of the window. On a large one, the switches then stay in sight.
const SHARE_FOR_A_CARD = 0.7;
const PHONE = matchMedia("(max-width: 40rem)");

export const viewTask = new Task();

/** @param {Element} made */
export const revealCard = (made) => reveal(made, PHONE.matches ? 1 : SHARE_FOR_A_CARD);

/** @param {Row} row @param {Shown} shown @param {boolean} isChosen */
export function card(row, shown, isChosen) {
  const { pattern, counted, error } = row;
  const views = viewsOf(row, shown);
  const wanted = readAddress().get("view") ?? usualView(row);
  const open = isChosen ? views.find((view) => view.name === wanted) : undefined;
  const isFilled = Boolean(counted && hasFillers(counted));
  const isAlone = shown.rows.every((other) => other === row || !other.pattern);
  const remark = remarkOn(row, shown);
  /** @param {string | null} name @param {string} title */
  const tab = (name, title) =>
    link(toView(row, name), title, {
      id: `${name}-${row.line}`,
      "aria-current": name === (open?.name ?? null),
    });
  const [controls, body] = [html("div", { class: "row" }), html("div")];
  const made = html(
    "section",
    { class: open ? "card wide" : "card" },
    heading(row, shown),
    remark && html("p", { class: open?.name === "scores" ? "faint note" : "reason" }, remark),
    error && !isAlone && button(`Edit line ${row.line}`, () => selectLine(row.line)),
    counted?.tokens &&
      open?.name !== "scores" &&
      note(`Tokenized as: ${counted.tokens.map((token) => token ?? "*").join(" · ")}`),
    counted?.atLeast &&
      !remark &&
      note("This index lacks rare n-grams, so the text may have more."),
    views.length > 0 &&
      html(
        "nav",
        { "aria-label": `More on ${pattern}` },
        isFilled && tab(null, "Fillers"),
        views.map(({ name, title }) => tab(name, title)),
      ),
    open && [controls, viewTask.element],
    body,
    !open && isAlone && counted && topCode(shown),
  );
  if (open) {
    viewTask.run("Looking…", async (signal) => {
      fill(body, await open.load(row, shown, signal, (...offered) => fill(controls, ...offered)));
      // The status must be gone first, since it takes room.
      requestAnimationFrame(() => made.isConnected && revealCard(made));
    });
  } else if (isFilled && counted) {
    fill(body, listing("filler", row, shown, counted));
  }
  return made;
}

/** A sentence that has no count is scored. @param {Row} row */
function usualView({ pattern, counted }) {
  const isLong = pattern.split(" ").length >= WORDS_OF_A_SENTENCE;
  return !counted || (!counted.total && isLong) ? "scores" : null;
}

/** @param {Row} row @param {Shown} shown */
function heading(row, shown) {
  const [{ pattern, counted }, { index, reading }] = [row, shown];
  const [sentences, total] = [toSentences(row, shown), counted && formatNumber(counted.total)];
  return html(
    "div",
    { class: "row heading" },
    html("h2", {}, words(pattern)),
    html(
      "span",
      {},
      counted?.atLeast && "at least ",
      sentences
        ? link(sentences, total, { class: "total", title: "Its sentences" })
        : total && html("span", { class: "total" }, total),
      html(
        "span",
        { class: "faint" },
        ` in ${index.name}`,
        reading.where && `, ${describeWhere(reading.where)}`,
        Boolean(counted?.perMillion) && ` · ${rate(counted?.perMillion ?? 0)} per million`,
      ),
    ),
  );
}

/** @param {Shown} shown */
export function topCode(shown) {
  const queries = shown.rows.filter((row) => row.counted).map((row) => row.pattern);
  return codeButtons("top", { queries, ...topRequest(shown) });
}
