// The parse page: the form, the address that mirrors it, and a card for each view of a sentence.

import { call } from "../shared/api.js";
import { byId, download, html, readAddress, showOutcome, submitOnEnter, writeAddress } from "../shared/dom.js";
import { drawArcs } from "./arcs.js";
import { evidence } from "./evidence.js";
import { drawPhrases } from "./phrases.js";

function parse() {
  const text = readAddress().get("text") ?? "";
  byId("text").value = text;
  return showOutcome(async (signal) => {
    const model = await call("v1/model", undefined, signal);
    const request = { text, explain: true, phrases: true };
    const { sentences, lines } = text ? await call("v1/parse", request, signal) : { sentences: [] };
    const linkTo = (pattern) => countPage(model, pattern);
    byId("results").replaceChildren(
      ...sentences.flatMap((sentence) => [arcCard(sentence, linkTo), phraseCard(sentence)]));
    byId("results").hidden = byId("download").hidden = !sentences.length;
    byId("examples").hidden = sentences.length > 0;
    const rejoined = lines === "wrapped" ? ". Wrapped lines were rejoined; a blank line keeps two apart." : "";
    byId("status").textContent = sentences.length ? `Sentences parsed: ${sentences.length}${rejoined}` : "";
    Object.assign(byId("counts-page"), { href: linkTo() ?? "", hidden: !linkTo() });
    byId("about").textContent = model.index
      ? `Counts from ${model.index.name} · fingerprint ${model.index.fingerprint}`
      : "This model was trained without counts.";
  });
}

function countPage({ counts_page: page, index }, pattern) {
  if (!page || !index) return null;
  const address = new URL(page, location);
  address.search = new URLSearchParams({ ...(pattern && { q: pattern, literal: true }), index: index.name, fingerprint: index.fingerprint });
  return address.href;
}

function arcCard(sentence, linkTo) {
  const details = html("div", { class: "evidence", "aria-live": "polite", hidden: "" });
  const { drawing, select } = drawArcs(sentence, (explanation, arc) => {
    details.replaceChildren(...evidence(explanation, linkTo));
    details.hidden = false;
    requestAnimationFrame(() => bringIntoView(arc));
  });
  const changed = sentence.explanations.find((explanation) => explanation.changed);
  if (changed) select(changed.word);
  const key = changed ? html("span", { class: "key" }, "★ changed by the counts. ") : "The counts changed no arc. ";
  return html("section", { class: "card" },
    html("div", { class: "row heading" },
      html("h2", {}, "Dependencies"),
      html("span", { class: "faint" }, key, "Select an arc to see its rival.")),
    html("div", { class: "drawing" }, drawing),
    details);
}

/** Sideways only: scrollIntoView would move the page too. */
function bringIntoView(arc) {
  const frame = arc.closest(".drawing");
  const [label, view] = [arc.querySelector("rect"), frame].map((part) => part.getBoundingClientRect());
  if (label.left < view.left || label.right > view.right) frame.scrollLeft += label.left - view.left - view.width / 2;
}

function phraseCard({ tree, words }) {
  return html("section", { class: "card" },
    html("h2", {}, "Phrases"),
    html("div", { class: "drawing" }, drawPhrases(tree, words.map((word) => word.form))),
    html("details", { class: "faint" }, html("summary", {}, "As brackets"), html("code", { class: "brackets" }, tree)));
}

byId("form").addEventListener("submit", (event) => {
  event.preventDefault();
  const text = byId("text").value.trim();
  writeAddress(new URLSearchParams(text ? { text } : {}));
  parse();
});
byId("download").addEventListener("click", () =>
  showOutcome(async (signal) => {
    const conllu = await call("v1/parse", { text: readAddress().get("text"), format: "conllu" }, signal);
    download("parse.conllu", "text/plain", conllu);
  }));
submitOnEnter(byId("text"));
addEventListener("popstate", parse);
parse();
