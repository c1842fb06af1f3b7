// One sentence's phrases: the tree, a key to its labels, and where the arcs say otherwise.

import { button, html } from "../shared/dom.js";
import { download } from "../shared/saving.js";
import { disagreements } from "./disagreements.js";
import { Frame } from "./frame.js";
import { labelName } from "./penn.js";
import { asOutline, asTree, readPhrases } from "./phrases.js";
import { quoted } from "./wording.js";

/** @import {Phrase, Sentence, Word} from "./types.js" */

const SMALLEST_FIT = 0.72;
/** Up to this many words are a tree even if it must be scrolled sideways. */
const ALWAYS_A_TREE = 25;

export class PhraseCard {
  /** The reader's choice, once there is one. @type {boolean | null} */
  #wantsOutline = null;
  #isOutline = false;

  /** @param {Sentence} sentence */
  constructor({ words, tree }) {
    const root = readPhrases(tree);
    const switchForm = button("", () => {
      this.#wantsOutline = !this.#isOutline;
      this.frame.redraw();
    });
    /** @param {boolean} isOutline */
    const drawAs = (isOutline) => (isOutline ? asOutline : asTree)(root, words);
    /** @param {number} room */
    const draw = (room) => {
      const isTooWide = () => SMALLEST_FIT * drawAs(false).viewBox.baseVal.width > room;
      this.#isOutline = this.#wantsOutline ?? (words.length > ALWAYS_A_TREE && isTooWide());
      switchForm.textContent = this.#isOutline ? "Show as a tree" : "Show as an outline";
      return drawAs(this.#isOutline);
    };
    this.frame = new Frame("phrases", {
      draw,
      picture: () => drawAs(this.#isOutline),
      enliven: (drawing) => Object.assign(drawing, { role: "img", ariaLabel: tree }),
      smallestFit: SMALLEST_FIT,
    });
    const saveBrackets = button("Brackets", () => downloadBrackets([tree]));
    this.frame.tools.querySelector(".status")?.before(saveBrackets);
    this.element = html(
      "section",
      { class: "card" },
      html(
        "div",
        { class: "row heading" },
        html("h2", {}, "Phrases"),
        html("span", { class: "tools" }, switchForm),
      ),
      disagreements(root, words).map((found) => notice(found, words)),
      this.frame.element,
      key(root),
      this.frame.tools,
      html(
        "details",
        { class: "faint" },
        html("summary", {}, "As brackets"),
        html("code", { class: "brackets" }, tree),
      ),
    );
  }
}

/** One a line, as `headcount parse --phrases` writes them. @param {string[]} trees */
export function downloadBrackets(trees) {
  const lines = trees.map((tree) => `${tree}\n`);
  download("phrases.mrg", new Blob(lines, { type: "text/plain" }));
}

/** @param {import("./disagreements.js").Disagreement} found @param {Word[]} words */
function notice({ text, byArcs, byPhrases }, words) {
  /** @param {Word} word */
  const named = ({ id, form }) => {
    const isRepeated = words.some((other) => other.id !== id && other.form === form);
    return [quoted(form), isRepeated && ` (word ${id})`];
  };
  return html(
    "p",
    { class: "notice" },
    ["The two analyses disagree. The arcs attach ", quoted(text), " to ", ...named(byArcs)],
    [", and the phrase tree attaches it to ", ...named(byPhrases), "."],
  );
}

/** @param {Phrase} phrase @returns {Phrase[]} */
const nodesOf = (phrase) => [phrase, ...phrase.children.flatMap(nodesOf)];

/** The labels of this tree: its phrases', and then its words'. @param {Phrase} root */
function key(root) {
  const nodes = nodesOf(root);
  const [phrases, tags] = [true, false].map(
    (isPhrase) =>
      new Set(nodes.filter((node) => node.children.length > 0 === isPhrase).map((n) => n.label)),
  );
  /** @param {Set<string>} labels @param {string} kind */
  const entries = (labels, kind) =>
    [...labels]
      .filter(labelName)
      .map((label) => html("li", {}, html("b", { class: kind }, label), ` ${labelName(label)}`));
  return html(
    "ul",
    { class: "labels faint", "aria-label": "What the labels mean" },
    entries(phrases, "phrase"),
    entries(tags, "tag"),
  );
}
