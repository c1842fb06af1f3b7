// The examples under the box. Each shows one piece of notation, and has matches in this index.

import { link } from "../shared/address.js";
import { byId, fill, html, words } from "../shared/dom.js";
import { sampleRuns } from "../shared/sample.js";
import { Task } from "../shared/task.js";
import { box } from "./box.js";
import { expressionFor } from "./notation.js";
import { NO_VIEW } from "./places.js";

/**
 * @import {Client} from "../shared/client/headcount.js"
 * @import {Index} from "./types.js"
 * @typedef {Record<string, string>} Lessons Patterns, by what they show.
 */

const ENGLISH = {
  "any one word": "protect * from",
  "any letters": "rais*",
  alternatives: "different from|than|to",
  "a gap": "take *{0,2} into account",
};
const ENGLISH_WITH_LAYERS = { "a lemma and a tag": '[lemma="get"] [xpos="VBN"]' };
const ENOUGH_MATCHES = 5;

// Examples are only a help, so their status is not shown.
const finding = new Task();
let shownFor = "";

/** @param {Index} index @param {Client} client */
export function showLessons(index, client) {
  if (shownFor === index.fingerprint) return;
  clearLessons();
  finding.run("", async (signal) => {
    const lessons = await lessonsFor(index, client, signal);
    const items = Object.entries(lessons).map(([lesson, pattern]) => {
      const changes = { ...NO_VIEW, q: [pattern], where: null };
      return html("li", {}, link(changes, words(pattern)), ` ${lesson}`);
    });
    fill(byId("examples"), items);
    box.placeholder = Object.values(lessons)[0] ?? "";
    shownFor = index.fingerprint;
  });
}

export function clearLessons() {
  finding.stop();
  fill(byId("examples"));
  box.placeholder = shownFor = "";
}

/** @param {Index} index @param {Client} client @param {AbortSignal} signal */
async function lessonsFor(index, client, signal) {
  /** @param {Lessons} lessons @param {number} least @returns {Promise<Lessons>} */
  const having = async (lessons, least) => {
    const counts = await client.counts(Object.values(lessons), { errors: "report", signal });
    return Object.fromEntries(Object.entries(lessons).filter((_, at) => counts[at] >= least));
  };
  const wanted = { ...ENGLISH, ...(index.text?.layers.lemma && ENGLISH_WITH_LAYERS) };
  let found = await having(wanted, ENOUGH_MATCHES);
  if (Object.keys(found).length < Object.keys(wanted).length)
    found = { ...(await having(await fromTheIndex(index, client, signal), 1)), ...found };
  const lessons = Object.keys(wanted).filter((lesson) => lesson in found);
  return Object.fromEntries(lessons.map((lesson) => [lesson, found[lesson]]));
}

/** @param {Index} index @param {Client} client @param {AbortSignal} signal @returns {Promise<Lessons>} */
async function fromTheIndex(index, client, signal) {
  const runs = await sampleRuns(client, index, signal);
  if (!runs.length) return {};
  const [[word], last] = [runs[0], runs[0].slice(1).at(-1)];
  const seconds = [...new Set(runs.flatMap((run) => run.slice(1, 2)))].slice(0, 3);
  // An index may lack its shorter n-grams.
  const padded = (/** @type {string[]} */ ...slots) =>
    [...slots, ...runs[0].slice(slots.length, Number(Object.keys(index.orders)[0])).fill("*")].join(
      " ",
    );
  return {
    "any one word": seconds.length ? [word, "*", ...runs[0].slice(2)].join(" ") : "*",
    "any letters": padded(`${[...word].slice(0, 3).join("")}*`),
    alternatives: seconds.length > 1 ? padded(word, seconds.join("|")) : padded(runs[0].join("|")),
    ...(last && { "a gap": `${word} *{0,1} ${last}` }),
    ...(await withLayers(word, index, client, signal)),
  };
}

/** @param {string} word @param {Index} index @param {Client} client @param {AbortSignal} signal @returns {Promise<Lessons>} */
async function withLayers(word, { text }, client, signal) {
  const tags = ["upos", "xpos"].find((layer) => text?.layers[layer]);
  if (!text?.layers.lemma || !tags) return {};
  /** @param {string} pattern @param {string} by */
  const commonest = async (pattern, by) => {
    const [{ top }] = await client.top([pattern], 1, { by, words_only: true, signal });
    return `[${by}="${expressionFor(top[0]?.fill[0] ?? "")}"]`;
  };
  const lemma = await commonest(`[word="${word}"]`, "lemma");
  return { "a lemma and a tag": `${lemma} ${await commonest(`${word} *`, tags)}` };
}
