// One sentence's cards: its arcs with the reasons for one, its words, and its phrases.

import { words as asWords, button, fill, html, table } from "../shared/dom.js";
import { saveButtons } from "../shared/saving.js";
import { drawArcs } from "./arcs.js";
import { evidence } from "./evidence.js";
import { Frame } from "./frame.js";
import { relationName } from "./names.js";
import { PhraseCard } from "./phrase-card.js";

/** @import {Linker, MarginUnit, Sentence} from "./types.js" */

/** @type {Record<string, number>} */
const STEPS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1, Enter: 0, " ": 0 };
const SMALLEST_FIT = 0.85;
const ROOM_WHEN_SAVED = 1600;

export class SentenceCards {
  #reasons = html("div", { class: "evidence", "aria-live": "polite" });
  /** @type {SVGGElement[]} */
  #arcs = [];
  #selected = 0;
  #sentence;
  #linkTo;
  #unit;
  #frames;

  /**
   * @param {Sentence} sentence @param {number} number
   * @param {object} page
   * @param {Linker} page.linkTo @param {MarginUnit} page.unit
   * @param {(word: number) => void} page.choose Asks for a word to be selected, or for none with 0.
   */
  constructor(sentence, number, { linkTo, unit, choose }) {
    const { explanations } = sentence;
    const arcs = new Frame("arcs", {
      draw: (room) => drawArcs(sentence, room),
      picture: () => drawArcs(sentence, ROOM_WHEN_SAVED),
      enliven: (drawing) => this.#enliven(drawing, number),
      smallestFit: SMALLEST_FIT,
    });
    const phrases = new PhraseCard(sentence);
    this.choose = choose;
    this.#sentence = sentence;
    this.#linkTo = linkTo;
    this.#unit = unit;
    this.#frames = [arcs, phrases.frame];
    const key =
      explanations.some((own) => own.changed) &&
      html("span", { class: "key" }, "★ changed by the counts. ");
    this.elements = [
      html(
        "section",
        { class: "card" },
        html(
          "div",
          { class: "row heading" },
          html("h2", {}, "Dependencies"),
          html("span", { class: "faint hint" }, key, "Select a word to see why it got its head."),
        ),
        arcs.element,
        this.#reasons,
        arcs.tools,
        wordTable(sentence),
      ),
      phrases.element,
    ];
  }

  fit() {
    for (const frame of this.#frames) frame.fit();
  }

  /** @param {number} id A word's, or 0 for none. */
  select(id) {
    const { words, explanations } = this.#sentence;
    const selected = words[id - 1] ? id : 0;
    if (selected === this.#selected) return;
    this.#selected = selected;
    const close = button("Close", () => this.close(), { class: "close" });
    const reasons = () => evidence(words[id - 1], explanations[id - 1], this.#linkTo, this.#unit);
    fill(this.#reasons, selected > 0 && [...reasons(), close]);
    this.#reasons.scrollTop = 0;
    this.#mark();
  }

  /** Select no word, and hand the focus from the reasons back to their word. */
  close() {
    if (!this.#selected) return;
    if (this.#reasons.contains(document.activeElement)) this.#arcs[this.#selected - 1].focus();
    this.choose(0);
  }

  /** The drawing is one stop for the Tab key, and the arrow keys move within it. */
  #mark() {
    const { chosen, rival } = this.#sentence.explanations[this.#selected - 1] ?? {};
    this.#arcs.forEach((arc, at) => {
      arc.ariaPressed = String(at + 1 === this.#selected);
      arc.tabIndex = at + 1 === (this.#selected || 1) ? 0 : -1;
      arc.classList.toggle("head", at + 1 === chosen?.head);
      arc.classList.toggle("rival", at + 1 === rival?.head);
    });
  }

  /** @param {SVGSVGElement} drawing @param {number} number */
  #enliven(drawing, number) {
    const { words, explanations } = this.#sentence;
    Object.assign(drawing, { role: "group", ariaLabel: "Dependency arcs" });
    this.#arcs = [...drawing.querySelectorAll("g")];
    this.#arcs.forEach((arc, at) => {
      const { id, form, head, label } = words[at];
      const role = head
        ? `depends on ${words[head - 1].form} as ${relationName(label)}`
        : "is the root";
      const ariaLabel = `${form} ${role}${explanations[at].changed ? ", changed by the counts" : ""}`;
      Object.assign(arc, { id: `word-${number}-${id}`, role: "button", ariaLabel });
      arc.addEventListener("click", () => this.choose(id));
      arc.addEventListener("keydown", (event) => {
        const next = this.#arcs[at + STEPS[event.key]];
        if (!next || event.altKey || event.metaKey) return;
        event.preventDefault();
        next.focus();
        this.choose(id + STEPS[event.key]);
      });
    });
    this.#mark();
  }
}

/** @param {Sentence} sentence */
function wordTable({ words }) {
  const headings = ["number", "word", "lemma", "UPOS", "XPOS", "features", "head", "relation"];
  const cells = words.map((own) => [
    own.id,
    own.form,
    own.lemma,
    own.upos,
    own.xpos,
    own.feats,
    own.head,
    own.label,
  ]);
  const rows = cells.map((row) =>
    html(
      "tr",
      {},
      row.map((cell) => html("td", {}, asWords(`${cell}`))),
    ),
  );
  return html(
    "details",
    { class: "faint" },
    html("summary", {}, "Lemmas and features of all the words"),
    html("div", { class: "scrolling" }, table(headings, rows)),
    saveButtons("words", { table: () => [headings, ...cells] }),
  );
}
