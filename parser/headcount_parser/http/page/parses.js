// The parse page. The form only changes the address, and the address decides what is shown.

import { amend, followAddress, go, link, readAddress } from "../shared/address.js";
import { connect } from "../shared/api.js";
import { button, byId, fill, formatNumber, html } from "../shared/dom.js";
import { Draft, isPlainEnter } from "../shared/draft.js";
import { download } from "../shared/saving.js";
import { keepSession } from "../shared/session.js";
import { Failure, Task } from "../shared/task.js";
import { downloadBrackets } from "./phrase-card.js";
import { explainingDelay } from "./readiness.js";
import { SentenceCards } from "./sentence.js";

/** @import {Model, Reply} from "./types.js" */

const EXAMPLE = "The museum added two paintings to its collection.";
const UNSPACED =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/gu;

const box = byId("text", HTMLTextAreaElement);
const [client, draft, parsing] = [connect(), new Draft(box), new Task()];
/** @type {SentenceCards[]} */
let cards = [];
/** The text that the cards are of. @type {string | null} */
let parsed = null;

function show() {
  const text = readAddress().get("text") ?? "";
  draft.follow(text);
  if (text === parsed) showSelection();
  else clearResults();
  parsing.run(text ? "Parsing…" : "Connecting…", (signal, say) => parse(text, signal, say));
}

/** @param {string} text @param {AbortSignal} signal @param {(label: string) => void} say */
async function parse(text, signal, say) {
  /** @type {Model} */
  const model = await client.request("/v1/model", undefined, { signal });
  const { index } = model;
  fill(byId("counts-page"), countPage(model) && html("a", { href: countPage(model) }, "Counts"));
  fill(
    byId("about"),
    index
      ? `Counts from ${index.name} · fingerprint ${index.fingerprint}`
      : "This model was trained without counts.",
  );
  if (!readAddress().has("text")) return;
  check(text, model);
  const fields = { text, explain: true, phrases: true };
  /** @type {Reply} */
  const reply = await requestParse(fields, signal, say).catch((error) => {
    if (error.code === "bad_field") throw new Failure(error.reason, "");
    throw error.code === "too_large" ? tooLong(model) : error;
  });
  if (!reply.sentences.length) throw new Failure("This text has no words to parse.", "");
  const fingerprint = readAddress().get("fingerprint");
  const isOther = Boolean(fingerprint) && fingerprint !== index?.fingerprint;
  if (!fingerprint && index) amend({ index: index.name, fingerprint: index.fingerprint });
  const notices = [
    isOther &&
      "This link was made with other counts than the parser has now, so its trees may differ.",
    reply.looks_foreign &&
      "This does not look like English. It was split as English is, and a model knows only its own language.",
    reply.html_decoded && "HTML’s tags and entities, such as <b> and &amp;, were decoded.",
    reply.lines === "wrapped" && "Wrapped lines were rejoined. A blank line keeps two apart.",
  ];
  parsed = text;
  cards = reply.sentences.map(
    (sentence, at) =>
      new SentenceCards(sentence, at + 1, {
        linkTo: (pattern) => countPage(model, pattern),
        unit: model.margin_unit,
        choose: (word) => choose(at + 1, word),
      }),
  );
  fill(
    byId("results"),
    notices.map((notice) => notice && html("p", { class: "notice" }, notice)),
    cards.map((card) => card.elements),
  );
  const trees = reply.sentences.map(({ tree }) => tree);
  const brackets = button("Download brackets", () => downloadBrackets(trees));
  const [conllu, status] = conlluButton(text);
  fill(byId("saving"), conllu, brackets, status);
  fill(byId("summary"), `Sentences parsed: ${cards.length}`);
  fitCards();
  const { words = [], explanations = [] } = reply.sentences[0] ?? {};
  const changed = words.find((word, at) => explanations[at].changed && word.label !== "punct");
  if (changed && !readAddress().has("word")) amend({ word: `1.${changed.id}` });
  showSelection();
}

/** @param {object} fields @param {AbortSignal} signal @param {(label: string) => void} say */
function requestParse(fields, signal, say) {
  const request = client.request("/v1/parse", { ...fields, pasted: true }, { signal });
  return explainingDelay(request, signal, say);
}

/** Refuse what would give nonsense. @param {string} text @param {Model} model */
function check(text, model) {
  /** @param {string} message */
  const refusal = (message) => new Failure(message, "");
  if (!text.trim()) throw refusal("Type or paste a sentence first.");
  if (model.needs_tags)
    throw refusal(
      "This model has no tagger, so it takes no raw text. Send it tokens and tags through the API.",
    );
  if (4 * (text.match(UNSPACED)?.length ?? 0) > text.length) {
    throw refusal(
      "This page splits words at spaces, and this script has none. Use “headcount parse --language”, with a model trained for the language.",
    );
  }
}

/** @param {Model} model */
function tooLong({ limits }) {
  const most = formatNumber(limits.max_words_in_detail);
  return new Failure(
    `This page explains up to ${most} words at a time. Paste fewer, or parse the whole text with the command “headcount parse”.`,
    "",
  );
}

/** @param {Model} model @param {string} [pattern] */
function countPage({ counts_page: page, index }, pattern) {
  if (!page || !index) return undefined;
  const address = new URL(page, location.href);
  const asked = pattern ? { q: pattern, literal: "true" } : undefined;
  address.search = `${new URLSearchParams({ ...asked, index: index.name, fingerprint: index.fingerprint })}`;
  return address.href;
}

/** It has a status of its own, so a failure leaves the trees. @param {string} text */
function conlluButton(text) {
  const task = new Task();
  /** @param {AbortSignal} signal @param {(label: string) => void} say */
  const save = async (signal, say) => {
    const conllu = await requestParse({ text, format: "conllu" }, signal, say);
    download("parse.conllu", new Blob([conllu], { type: "text/plain" }));
  };
  return [button("Download CoNLL-U", () => task.run("Saving…", save)), task.element];
}

/** @param {number} sentence @param {number} word */
function choose(sentence, word) {
  amend({ word: `${sentence}.${word}` });
  showSelection();
}

function showSelection() {
  const [sentence, word] = (readAddress().get("word") ?? "").split(".").map(Number);
  for (const [at, card] of cards.entries()) card.select(at + 1 === sentence ? word : 0);
  document
    .querySelector("[aria-pressed=true] .word")
    ?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

function fitCards() {
  for (const card of cards) card.fit();
}

function clearResults() {
  cards = [];
  parsed = null;
  for (const id of ["results", "saving", "summary"]) fill(byId(id));
}

function clear() {
  clearResults();
  for (const id of ["counts-page", "about"]) fill(byId(id));
}

/** @param {string} text */
const asking = (text) => ({ text, word: null, index: null, fingerprint: null });

byId("form").addEventListener("submit", (event) => {
  event.preventDefault();
  const text = box.value.trim();
  draft.submit();
  go(text === readAddress().get("text") ? {} : asking(text));
});
box.addEventListener("keydown", (event) => {
  if (!isPlainEnter(event)) return;
  event.preventDefault();
  box.form?.requestSubmit();
});
addEventListener("keydown", ({ key, isComposing }) => {
  if (key !== "Escape" || isComposing || document.querySelector("dialog")) return;
  for (const card of cards) card.close();
});
addEventListener("resize", fitCards);
fill(byId("examples"), "Try ", link(asking(EXAMPLE), EXAMPLE));
byId("status").append(parsing.element);
keepSession("v1/model", { clear, stop: () => parsing.stop(), show });
followAddress(show);
