// Where the phrase tree hangs a prepositional phrase or a clause elsewhere than the arcs do.

/**
 * @import {Phrase, Word} from "./types.js"
 * @typedef {{word: Word, text: string, byArcs: Word, byPhrases: Word}} Disagreement
 */

const ATTACHED = ["PP", "SBAR"];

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
    const [byPhrases] = rest.sort((a, b) => depth(a) - depth(b));
    // A predicate, as in `is in town`, heads its verb.
    if (!word?.head || others.length || !byPhrases || byPhrases.head === word.id) return within;
    const byArcs = words[word.head - 1];
    const text = own.map(({ form }) => form).join(" ");
    return byArcs === byPhrases ? within : [{ word, text, byArcs, byPhrases }, ...within];
  });
}
