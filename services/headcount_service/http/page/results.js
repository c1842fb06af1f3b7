// The results: a table of all the patterns, and a card for each of a few.

import { go, numberIn, readAddress } from "../shared/address.js";
import { byId, fill, html, reveal } from "../shared/dom.js";
import { card, revealCard } from "./card.js";
import { closeCode } from "./code.js";
import { pickedRow } from "./concordance.js";
import { overview } from "./overview.js";
import { NO_VIEW } from "./places.js";

/** @import {Shown} from "./types.js" */

const MOST_CARDS = 12;
// Enough to see the answer, while the box stays in reach for the next pattern.
const SHARE_FOR_AN_ANSWER = 0.45;

/** @param {Shown} shown */
export function showResults(shown) {
  const rows = shown.rows.filter((row) => row.pattern);
  const chosen = shown.rows[numberIn("of", 1, shown.rows.length, 0) - 1];
  const areFew = rows.length <= MOST_CARDS;
  const carded = rows.filter(
    (row) => rows.length === 1 || row === chosen || (areFew && row.counted?.total),
  );
  const cards = carded.map((row) => card(row, shown, row === (chosen ?? rows[0])));
  const all = rows.length > 1 && overview(rows, shown, areFew);
  fill(byId("results"), areFew && all, html("div", { id: "cards" }, cards), !areFew && all);
  const chosenCard = cards[carded.indexOf(chosen)];
  if (chosenCard) revealCard(chosenCard);
  else if (rows.length) reveal(byId("results"), SHARE_FOR_AN_ANSWER);
}

/** Close what was opened last: listed code, a row's sentences, or a view. */
export function stepBack() {
  if (closeCode()) return;
  const isOpen = readAddress().has("view") || readAddress().has("of");
  if (isOpen) go(pickedRow()?.back ?? NO_VIEW);
}
