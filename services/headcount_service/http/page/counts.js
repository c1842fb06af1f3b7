// The count page. The form only changes the address, and the address decides what is shown.

import { amend, followAddress, go, link, numberIn, readAddress } from "../shared/address.js";
import { connect } from "../shared/api.js";
import { byId, fill, formatNumber, html, words } from "../shared/dom.js";
import { Draft, isPlainEnter } from "../shared/draft.js";
import { keepSession } from "../shared/session.js";
import { Failure, Task } from "../shared/task.js";
import { countRows } from "./asking.js";
import { describe, figure } from "./figures.js";
import { results, viewTask } from "./results.js";
import { NO_VIEW } from "./views.js";

/** @import {Index, Reading, Server, Shown} from "./types.js" */

const SWITCHES = ["words_only", "ignore_case", "tokenize", "literal"];
const SIZES = [5, 10, 25, 100, 1000];
const EXAMPLES = {
  "protect * from": "any one word",
  "rais*": "any letters",
  "different from|than|to": "alternatives",
  "take *{0,2} into account": "a gap",
};

const box = byId("patterns", HTMLTextAreaElement);
const [indexChoice, sizeChoice] = ["index", "k"].map((id) => byId(id, HTMLSelectElement));
const [draft, counting] = [new Draft(box), new Task()];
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
  const index = chooseIndex(server, patterns.length > 0);
  const rows = patterns.map((pattern, at) => ({ pattern, line: at + 1 }));
  /** @type {Shown} */
  let shown = {
    client: connect({ index: index.name, fingerprint: index.fingerprint }),
    server,
    index,
    reading: readingOf(index),
    k: listSize(),
    wordsOnly: isOn("words_only"),
    rows,
  };
  if (last?.key === keyOf()) {
    shown = { ...last.shown, server, index };
  } else {
    /** @param {number} done */
    const progress = (done) =>
      done && say(`Counting: ${formatNumber(done)} of ${formatNumber(rows.length)}…`);
    await countRows(shown, signal, progress);
  }
  last = { key: keyOf(), shown };
  fill(byId("results"), results(shown));
  fill(byId("about"), describe(shown));
  const spoken = shown.rows
    .slice(0, 3)
    .map(
      ({ pattern, counted }) =>
        counted && `${pattern}: ${figure(counted.total, counted.atLeast)}. `,
    );
  fill(byId("summary"), spoken);
  document.title = patterns.length ? `${patterns.find(Boolean)} · Headcount` : "Headcount";
  if (readAddress().has("of"))
    document
      .querySelector("#cards .wide, #cards:has(:only-child) .card")
      ?.scrollIntoView({ block: "nearest" });
}

/** The part of the address that the counts depend on. */
function keyOf() {
  const parameters = readAddress();
  for (const name of Object.keys(NO_VIEW)) parameters.delete(name);
  return parameters.toString();
}

/** List the indexes, and find the address's. @param {Server} server @param {boolean} isAsked */
function chooseIndex({ indexes }, isAsked) {
  const [name, fingerprint] = ["index", "fingerprint"].map((key) => readAddress().get(key));
  const current = indexes
    .filter((index) => index.current)
    .sort((a, b) => a.name.localeCompare(b.name));
  const chosen = (fingerprint ? indexes : current).find(
    (index) =>
      (!name || index.name === name) && (!fingerprint || index.fingerprint === fingerprint),
  );
  const newest = current.find((index) => index.name === (chosen?.name ?? name));
  const isOld = chosen && !chosen.current;
  fill(
    indexChoice,
    !chosen?.current && new Option(isOld ? `${chosen.name} (older)` : "Choose…", "", false, true),
    current.map((index) => new Option(index.name, index.name, false, index === chosen)),
  );
  const onwards =
    newest && link({ ...NO_VIEW, fingerprint: newest.fingerprint }, "Use the newest version");
  fill(
    byId("version"),
    isOld &&
      html("p", { class: "notice" }, `This is an older version of ${chosen.name}. `, onwards),
  );
  if (!chosen) {
    clearResults();
    if (onwards) throw new Failure(`This version of ${name} is no longer served.`, onwards);
    const advice = current.length ? "Choose another, or sign out to give another token." : "";
    throw new Failure(
      `This server has no index ${name ? `“${name}” ` : ""}for you. ${advice}`.trim(),
      "",
    );
  }
  if (isAsked) amend({ index: chosen.name, fingerprint: chosen.fingerprint });
  return chosen;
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
  const reading = { index: name, fingerprint };
  if (isOn("ignore_case")) reading.ignore_case = true;
  if (isOn(offered)) reading.tokenize = !tokenizer;
  return reading;
}

function clearResults() {
  last = null;
  for (const id of ["results", "about", "summary"]) fill(byId(id));
  document.title = "Headcount";
}

function clear() {
  clearResults();
  for (const id of ["index", "version"]) fill(byId(id));
}

/** Ask for what is in the box. @param {import("../shared/address.js").Changes} changes */
function submit(changes = {}) {
  const text = box.value
    .replace(/[ \t]+/g, " ")
    .replace(/^[^\S\n]+$/gm, "")
    .replace(/^ | $/gm, "")
    .trimEnd();
  const isSame = text === readAddress().getAll("q").join("\n");
  draft.submit();
  go({ ...(!isSame && { ...NO_VIEW, q: text ? text.split("\n") : [] }), ...changes });
}

// After Enter at the end of a pattern, typing starts a new line. Within a list that waits for the
// first letter, since a blank line would shift the rows below it.
let newLineAt = -1;
box.addEventListener("keydown", (event) => {
  if (!isPlainEnter(event)) return;
  const { value, selectionStart: caret } = box;
  const endsPattern = /[^\n]/.test(value.charAt(caret - 1)) && /^ *(\n|$)/.test(value.slice(caret));
  const endsList = endsPattern && !value.slice(caret).trim();
  if (!endsList) event.preventDefault();
  newLineAt = endsPattern && !endsList ? caret : -1;
  submit();
});
box.addEventListener("beforeinput", ({ inputType }) => {
  if (box.selectionEnd === newLineAt && inputType.startsWith("insert")) {
    box.setRangeText("\n", newLineAt, newLineAt, "end");
  }
  newLineAt = -1;
});
box.addEventListener("pointerdown", () => {
  newLineAt = -1;
});
byId("form").addEventListener("submit", (event) => {
  event.preventDefault();
  submit();
});
indexChoice.addEventListener("change", () => {
  if (indexChoice.value)
    submit({ index: indexChoice.value, fingerprint: null, across: null, page: null });
});
sizeChoice.addEventListener("change", () => submit({ k: sizeChoice.value }));
for (const name of SWITCHES) {
  const input = byId(name, HTMLInputElement);
  input.addEventListener("change", () => submit({ [name]: input.checked }));
}

const examples = Object.entries(EXAMPLES).map(([pattern, lesson]) =>
  html("li", {}, link({ ...NO_VIEW, q: [pattern] }, words(pattern)), ` ${lesson}`),
);
fill(byId("examples"), examples);
byId("status").append(counting.element);
const stop = () => {
  counting.stop();
  viewTask.stop();
};
keepSession("v1/indexes", { clear, stop, show });
followAddress(show);
