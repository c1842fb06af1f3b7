// A pattern's rate in each index.

import { amend, link, readAddress } from "../shared/address.js";
import { asSentence, note } from "../shared/dom.js";
import { barTable } from "./charts.js";
import { codeButtons } from "./code.js";
import { boundCell, figure, rate } from "./figures.js";
import { saveResult } from "./files.js";
import { NO_VIEW } from "./places.js";
import { ratesChart } from "./trend.js";

/** @import {Compared, Shown, View} from "./types.js" */

const REFUSALS = ["bad_query", "work_limit", "too_large"];

/** @type {View} */
export const corporaView = {
  title: () => "Across corpora",
  applies: (_, { server }) => server.indexes.filter((index) => index.current).length > 1,
  load: corpora,
};

/**
 * One index that can't answer fails a whole comparison. Asking each alone shows which. The rest
 * are then asked together, so that they treat letter case alike; an index's last entry holds.
 * @param {string} pattern @param {string[]} indexes @param {Shown} shown @param {AbortSignal} signal
 * @returns {Promise<Compared[]>}
 */
async function compare(pattern, indexes, shown, signal) {
  if (!indexes.length) return [];
  const { ignore_case, tokenize, where } = shown.reading;
  const options = { indexes, ignore_case, tokenize, where, signal };
  try {
    return (await shown.client.compare([pattern], options))[0];
  } catch (error) {
    const { code, reason } = /** @type {{code: string, reason: string}} */ (error);
    if (!REFUSALS.includes(code)) throw error;
    if (indexes.length === 1) return [failed(indexes[0], reason)];
  }
  const alone = [];
  for (const version of indexes) alone.push(...(await compare(pattern, [version], shown, signal)));
  const able = alone.filter((corpus) => !corpus.error).map(fullName);
  if (able.length === indexes.length) return alone;
  return [...alone, ...(await compare(pattern, able, shown, signal))];
}

/** @param {string} version @param {string} error @returns {Compared} */
function failed(version, error) {
  const [name, fingerprint] = version.split("@");
  return { name, fingerprint, error };
}

/** @param {{name: string, fingerprint: string}} index */
const fullName = ({ name, fingerprint }) => `${name}@${fingerprint}`;

/** @type {View["load"]} */
async function corpora({ pattern, line }, shown, signal) {
  const { server, index, reading } = shown;
  const current = server.indexes.filter((other) =>
    other.name === index.name ? other === index : other.current,
  );
  const newest = current.map(fullName).sort();
  const given = readAddress().getAll("across");
  const across = given.length ? given : newest;
  amend({ across });
  const served = new Set(server.indexes.map(fullName));
  const asked = across.filter((version) => served.has(version));
  const found = await compare(pattern, asked, shown, signal);
  const all = across.map(
    (version) =>
      found.findLast((corpus) => fullName(corpus) === version) ??
      failed(version, "this version is not served to you"),
  );
  const bars = all.map((corpus) => ({
    label: corpus.name,
    value: corpus.perMillion ?? 0,
    figures: corpus.error
      ? []
      : [
          rate(corpus.perMillion ?? 0),
          figure(corpus.count ?? 0, corpus.atLeast),
          figure(corpus.wordTotal ?? 0, corpus.wordTotalAtLeast),
        ],
    remark: (corpus.error || corpus.note) && asSentence(corpus.error ?? corpus.note ?? ""),
    leadsTo: corpus.error ? undefined : toIndex(corpus),
    figuresLeadTo: [undefined, toSentencesIn(corpus, line, shown)],
  }));
  const caption = `Per million words${all.some((corpus) => corpus.atLeast) ? ", from lower bounds" : ""}`;
  const cells = () => [
    ["index", "per million", "count", "count is", "words", "note", "pattern", "fingerprint"],
    ...all.map((corpus) => [
      corpus.name,
      corpus.perMillion ?? null,
      corpus.count ?? null,
      corpus.error ? null : boundCell(corpus.atLeast),
      corpus.wordTotal ?? null,
      corpus.error ?? corpus.note ?? null,
      pattern,
      corpus.fingerprint,
    ]),
  ];
  const { plot, picture } = ratesChart(pattern, caption, bars);
  return [
    plot,
    barTable(["index", "per million", "count", "words"], bars),
    `${across}` !== `${newest}` &&
      note(
        "The server has other versions or indexes by now. ",
        link({ across: null }, "Compare those"),
      ),
    saveResult("corpora", shown, {
      table: cells,
      picture,
      caption,
      details: { pattern, compared: across.join(", ") },
    }),
    codeButtons("compare", {
      queries: [pattern],
      indexes: all.filter((corpus) => !corpus.error).map(fullName),
      ignore_case: reading.ignore_case,
      tokenize: reading.tokenize,
      where: reading.where,
    }),
  ];
}

/** With the switches that the comparison took for it, so that the count is the same.
 * @param {Compared} corpus
 */
function toIndex({ name, fingerprint, note = "" }) {
  return {
    ...NO_VIEW,
    index: name,
    fingerprint,
    by: null,
    ...(note.includes("in any letter case") && { ignore_case: true }),
    ...(note.includes("tokenized as") && { tokenize: true }),
  };
}

/** @param {Compared} corpus @param {number} line @param {Shown} shown */
function toSentencesIn(corpus, line, { server }) {
  const index = server.indexes.find((index) => fullName(index) === fullName(corpus));
  if (!corpus.count || !index?.text) return undefined;
  return { ...toIndex(corpus), view: "examples", of: line };
}
