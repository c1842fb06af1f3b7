// What a result leads to, by the address's `view`.

import { fieldsView } from "./breakdown.js";
import { collocatesView } from "./collocates.js";
import { examplesView } from "./concordance.js";
import { corporaView } from "./corpora.js";
import { variantsView } from "./listings.js";
import { scoresView } from "./scores.js";
import { sketchView } from "./sketch.js";

/** @import {Row, Shown} from "./types.js" */

const VIEWS = {
  variants: variantsView,
  collocates: collocatesView,
  sketch: sketchView,
  examples: examplesView,
  fields: fieldsView,
  scores: scoresView,
  corpora: corporaView,
};

/** Those that the index can answer for this row. @param {Row} row @param {Shown} shown */
export const viewsOf = (row, shown) =>
  Object.entries(VIEWS)
    .filter(([, view]) => view.applies(row, shown))
    .map(([name, view]) => ({ name, title: view.title(shown), load: view.load }));
