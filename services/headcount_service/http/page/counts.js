// The count page. The form only changes the address, and the address decides what is shown.

import { followAddress, go, numberIn, readAddress } from "../shared/address.js";
import { connect } from "../shared/api.js";
import { byId, fill, formatNumber } from "../shared/dom.js";
import { Draft } from "../shared/draft.js";
import { keepSession } from "../shared/session.js";
import { Task } from "../shared/task.js";
import { countRows } from "./asking.js";
import { box, submitOnEnter, typedText } from "./box.js";
import { viewTask } from "./card.js";
import { describe, figure, layersOf } from "./figures.js";
import { Filters, whereInAddress } from "./filters.js";
import { chooseIndex } from "./indexes.js";
import { clearLessons, showLessons } from "./lessons.js";
import { chosenIn, NO_SENTENCES, NO_VIEW } from "./places.js";
import { showResults, stepBack } from "./results.js";
import { modelFor } from "./scores.js";

/** @import {Index, Reading, Server, Shown} from "./types.js" */

const SWITCHES = ["words_only", "ignore_case", "tokenize", "literal"];
const SIZES = [5, 10, 25, 100, 1000];

const [indexChoice, sizeChoice, layerChoice] = ["index", "k", "by"].map((id) =>
  byId(id, HTMLSelectElement),
);
const [draft, filters, counting] = [new Draft(box), new Filters(submit), new Task()];
/** The last counts, which a change of view need not ask for again. @type {{key: string, shown: Shown} | null} */
let last = null;

/** @param {string} name */
const isOn = (name) => readAddress().get(name) === "true";
const listSize = () => numberIn("k", 1, 10_000, 10);

function show() {
  const patterns = readAddress().getAll("q");
  draft.follow(patterns.join("\n"));
  for (const name of SWITCHES) byId(name, HTMLInputElement).checked = isOn(name);
  const sizes = [...new Set([...SIZES, listSize()])].sort((a, b) => a - b);
  fill(
    sizeChoice,
    sizes.map((size) => new Option(`${size}`, `${size}`, false, size === listSize())),
  );
  viewTask.stop();
  counting.run(patterns.length ? "Counting…" : "Connecting…", (signal, say) =>
    count(patterns, signal, say),
  );
}

/** @param {string[]} patterns @param {AbortSignal} signal @param {(label: string) => void} say */
async function count(patterns, signal, say) {
  if (last?.key !== keyOf()) clearResults();
  /** @type {Server} */
  const server = await connect().request("/v1/indexes", undefined, { signal });
  if (last && !server.indexes.some((index) => index.fingerprint === last?.shown.index.fingerprint))
    clearResults();
  const index = chooseIndex(server, patterns.length > 0);
  const client = connect({ index: index.name, fingerprint: index.fingerprint });
  filters.show(index, client);
  showLessons(index, client);
  const rows = patterns.map((pattern, at) => ({ pattern, line: at + 1 }));
  /** @type {Shown} */
  let shown = {
    client,
    server,
    index,
    reading: readingOf(index),
    k: listSize(),
    wordsOnly: isOn("words_only"),
    layer: layerOf(index),
    rows,
  };
  if (last?.key === keyOf()) {
    shown = { ...last.shown, server, index };
  } else {
    /** @param {number} done */
    const progress = (done) =>
      done && say(`Counting: ${formatNumber(done)} of ${formatNumber(rows.length)}…`);
    await countRows(shown, signal, progress);
    shown.model = await modelFor(shown, signal);
  }
  last = { key: keyOf(), shown };
  fill(byId("about"), describe(shown));
  showResults(shown);
  const spoken = shown.rows
    .slice(0, 3)
    .map(
      ({ pattern, counted }) =>
        counted && `${pattern}: ${figure(counted.total, counted.atLeast)}. `,
    );
  fill(byId("summary"), spoken);
  document.title = patterns.length ? `${patterns.find(Boolean)} · Headcount` : "Headcount";
}

/** The part of the address that the counts depend on. */
function keyOf() {
  const parameters = readAddress();
  for (const name of Object.keys(NO_VIEW)) parameters.delete(name);
  return parameters.toString();
}

/** Each index offers only the switches that can change its answers. @param {Index} index */
function readingOf({ name, fingerprint, tokenizer, lowercase }) {
  const [offered, other] = tokenizer ? ["literal", "tokenize"] : ["tokenize", "literal"];
  const hidden = {
    [offered]: false,
    [other]: true,
    ignore_case: lowercase && !isOn("ignore_case"),
  };
  for (const [id, isHidden] of Object.entries(hidden))
    byId(id).closest("label")?.toggleAttribute("hidden", isHidden);
  /** @type {Reading} */
  const reading = { index: name, fingerprint, where: whereInAddress() };
  if (isOn("ignore_case")) reading.ignore_case = true;
  if (isOn(offered)) reading.tokenize = !tokenizer;
  return reading;
}

/** Offer the index's layers, and find the address's. @param {Index} index */
function layerOf(index) {
  const layers = layersOf(index);
  const chosen = chosenIn("by", ["", ...layers]);
  layerChoice.closest("label")?.toggleAttribute("hidden", !layers.length);
  fill(
    layerChoice,
    ["", ...layers].map((layer) => new Option(layer || "word", layer, false, layer === chosen)),
  );
  return chosen || undefined;
}

function clearResults() {
  last = null;
  for (const id of ["results", "about", "summary"]) fill(byId(id));
  document.title = "Headcount";
}

function clear() {
  clearResults();
  for (const id of ["index", "by", "version"]) fill(byId(id));
  filters.clear();
  clearLessons();
}

/** Ask for what is in the box. @param {import("../shared/address.js").Changes} changes */
function submit(changes = {}) {
  const text = typedText();
  const isSame = text === readAddress().getAll("q").join("\n");
  draft.submit();
  go({
    ...(!isSame && { ...NO_VIEW, q: text ? text.split("\n") : [] }),
    ...filters.take(),
    ...changes,
  });
}

submitOnEnter(submit);
byId("form").addEventListener("submit", (event) => {
  event.preventDefault();
  submit();
});
indexChoice.addEventListener("change", () => {
  if (indexChoice.value)
    submit({
      index: indexChoice.value,
      fingerprint: null,
      where: null,
      by: null,
      across: null,
      ...NO_SENTENCES,
    });
});
sizeChoice.addEventListener("change", () => submit({ k: sizeChoice.value }));
// What was picked from a list is a value of the layer that the list had.
layerChoice.addEventListener("change", () =>
  submit({ by: layerChoice.value || null, ...NO_SENTENCES }),
);
for (const name of SWITCHES) {
  const input = byId(name, HTMLInputElement);
  input.addEventListener("change", () => submit({ [name]: input.checked }));
}

addEventListener("keydown", (event) => {
  const isForThePage = !event.isComposing && !document.querySelector("dialog[open]");
  if (event.key === "Escape" && isForThePage) stepBack();
});

byId("status").append(counting.element);
const stop = () => {
  counting.stop();
  viewTask.stop();
};
keepSession("v1/indexes", { clear, stop, show });
followAddress(show);
