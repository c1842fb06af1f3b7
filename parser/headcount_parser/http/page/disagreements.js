// Where the phrase tree hangs a prepositional phrase or a subordinate clause elsewhere than the arcs do.

/**
 * @import {Phrase, Word} from "./types.js"
 * @typedef {{word: Word, text: string, byArcs: Word, byPhrases: Word}} Disagreement
 */

const ATTACHED = ["PP", "SBAR"];
const NOUNS = ["NOUN", "PROPN", "PRON", "NUM"];
const OF_A_CLAUSE = /^(obl|advcl|csubj|parataxis)/;

/**
 * The two name heads differently, so a phrase's head is taken from the arcs: its highest word.
 * @param {Phrase} parent @param {Word[]} words @returns {Disagreement[]}
 */
export function disagreements(parent, words) {
  /** @param {Word} word @returns {number} */
  const depth = (word) => (word.head ? 1 + depth(words[word.head - 1]) : 0);
  /** @param {Phrase} phrase */
  const wordsOf = ({ first, last }) =>
    words.slice(first - 1, last).filter((word) => word.label !== "punct");
  return parent.children.flatMap((phrase) => {
    const within = disagreements(phrase, words);
    if (!ATTACHED.includes(phrase.label) || parent.label === "PP") return within;
    const own = wordsOf(phrase);
    const [word, ...others] = own.filter(({ head }) => head < phrase.first || head > phrase.last);
    const rest = wordsOf(parent).filter((other) => !own.includes(other));
    const [highest] = rest.sort((a, b) => depth(a) - depth(b));
    // A predicate, as in `is in town`, heads its verb. A conjunct hangs from the one before.
    if (!word?.head || others.length || !highest || highest.head === word.id) return within;
    if (word.label === "conj") return within;
    const head = words[word.head - 1];
    const byArcs = (OF_A_CLAUSE.test(word.label) && copulaOf(head, words)) || head;
    const byPhrases = copulaOf(highest, rest) ?? highest;
    const text = own.map(({ form }) => form).join(" ");
    return byArcs === byPhrases ? within : [{ word, text, byArcs, byPhrases }, ...within];
  });
}

/** In `is a nurse`, one word heads the noun phrase and the clause. The copula stands for the clause.
 * @param {Word} noun @param {Word[]} among
 */
const copulaOf = (noun, among) =>
  among.find(({ head, label }) => label === "cop" && head === noun.id && NOUNS.includes(noun.upos));
