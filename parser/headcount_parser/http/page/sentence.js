// One sentence's cards: its arcs with the reasons for one, its words, and its phrases.

import { words as asWords, button, fill, html, table } from "../shared/dom.js";
import { saveButtons } from "../shared/saving.js";
import { drawArcs } from "./arcs.js";
import { disagreements } from "./disagreements.js";
import { evidence, quoted } from "./evidence.js";
import { Frame } from "./frame.js";
import { relationName } from "./names.js";
import { drawPhrases, readPhrases } from "./phrases.js";

/** @import {Linker, Sentence} from "./types.js" */

/** @type {Record<string, number>} */
const STEPS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1, Enter: 0, " ": 0 };

export class SentenceCards {
  #reasons = html("div", { class: "evidence", "aria-live": "polite" });
  /** @type {SVGGElement[]} */
  #arcs = [];
  #selected = 0;
  #sentence;
  #linkTo;
  #frames;

  /**
   * @param {Sentence} sentence @param {number} number @param {Linker} linkTo
   * @param {(word: number) => void} choose Asks for a word to be selected, or for none with 0.
   */
  constructor(sentence, number, linkTo, choose) {
    const { words, explanations, tree } = sentence;
    const root = readPhrases(tree);
    const arcs = new Frame(
      "arcs",
      (room) => drawArcs(sentence, room),
      (drawing) => this.#enliven(drawing, number),
    );
    const phrases = new Frame(
      "phrases",
      (room) => drawPhrases(root, words, room),
      (drawing) => {
        Object.assign(drawing, { role: "img", ariaLabel: tree });
      },
    );
    this.choose = choose;
    this.#sentence = sentence;
    this.#linkTo = linkTo;
    this.#frames = [arcs, phrases];
    const key =
      explanations.some((own) => own.changed) &&
      html("span", { class: "key" }, "★ changed by the counts. ");
    const differences = disagreements(root, words).map(({ text, byArcs, byPhrases }) =>
      html(
        "p",
        { class: "notice" },
        "The two analyses disagree. The arcs attach ",
        quoted(text),
        " to ",
        quoted(byArcs.form),
        ", and the phrase tree attaches it to ",
        quoted(byPhrases.form),
        ".",
      ),
    );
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
      html(
        "section",
        { class: "card" },
        html("h2", {}, "Phrases"),
        differences,
        phrases.element,
        phrases.tools,
        html(
          "details",
          { class: "faint" },
          html("summary", {}, "As brackets"),
          html("code", { class: "brackets" }, tree),
        ),
      ),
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
    const closing = () => {
      this.#arcs[id - 1].focus();
      this.choose(0);
    };
    const close = button("Close", closing, { class: "close" });
    fill(
      this.#reasons,
      selected > 0 && [...evidence(words[id - 1], explanations[id - 1], this.#linkTo), close],
    );
    this.#mark();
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
