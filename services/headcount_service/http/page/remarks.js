// What there is to say of a row without a count.

import { link } from "../shared/address.js";
import { asSentence, words } from "../shared/dom.js";

/** @import {Row, Shown} from "./types.js" */

/** Why a row has no count, or why that is zero, with what to ask in its place. @param {Row} row @param {Shown} shown */
export function remarkOn({ line, error, counted }, { rows }) {
  if (error) return rows.length > 1 ? `Line ${line}: ${error}.` : asSentence(error);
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
