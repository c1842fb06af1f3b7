// Where the phrase tree hangs a prepositional phrase or a subordinate clause elsewhere than the arcs do.
// The two schemes differ by design in many places, so a case that is not clear is passed over.

/**
 * @import {Phrase, Word} from "./types.js"
 * @typedef {{word: Word, text: string, byArcs: Word, byPhrases: Word}} Disagreement
 * @typedef {{head: Phrase, words: number[]}} Host What the tree attaches a phrase to: its head's
 * leaf, and the ids of all words that the arcs could take for that head.
 */

const ATTACHED = ["PP", "SBAR"];
const MODIFIER = /^(obl|advcl|nmod|acl)/;
const OF_A_CLAUSE = /^(obl|advcl)/;
const NOUNS = ["NOUN", "PROPN", "PRON", "NUM"];
const [NOUN_TAG, VERB_TAG] = [/^(NN|PRP$)/, /^(VB|MD)/];
const CONJUNCTION = /^(CC|CONJP)$/;
const PUNCTUATION = /^(\W+|-[LR]RB-|HYPH|NFP)$/;
const AFTER_A_NOUN = /^(NP|PP|SBAR|S|VP|ADJP|ADVP|PRN)$/;

/** @param {Phrase} parent @param {Word[]} words @returns {Disagreement[]} */
export function disagreements(parent, words) {
  return parent.children.flatMap((phrase) => [
    ...(ATTACHED.includes(phrase.label) ? compare(phrase, parent, words) : []),
    ...disagreements(phrase, words),
  ]);
}

/** @param {Phrase} phrase @param {Phrase} parent @param {Word[]} words @returns {Disagreement[]} */
function compare(phrase, parent, words) {
  const [word, host] = [modifierOver(phrase, words), hostOf(phrase, parent)];
  if (!word || !host || mayBeMoved(phrase, parent, word, words)) return [];
  const head = words[word.head - 1];
  const ofClause = OF_A_CLAUSE.test(word.label);
  const helpers = words.filter((other) => other.head === head.id && /^(cop|aux)/.test(other.label));
  // In `is a nurse`, one word heads the noun phrase and the clause. The copula stands for the clause.
  const copula = NOUNS.includes(head.upos) && helpers.find(({ label }) => label === "cop");
  const byArcs = (ofClause && copula) || head;
  const standIns = ofClause || !copula ? helpers : [];
  if ([byArcs, ...standIns].some(({ id }) => host.words.includes(id))) return [];
  const own = words.slice(phrase.first - 1, phrase.last).filter(({ label }) => label !== "punct");
  const text = own.map(({ form }) => form).join(" ");
  return [{ word, text, byArcs, byPhrases: words[host.head.first - 1] }];
}

/**
 * The word by which the arcs attach just these words, if they make them one modifier.
 * @param {Phrase} phrase @param {Word[]} words
 */
function modifierOver({ first, last }, words) {
  /** @param {number} id */
  const isInside = (id) => first <= id && id <= last;
  const [word, ...others] = words.filter(
    ({ id, head, label }) => label !== "punct" && isInside(id) !== isInside(head),
  );
  return word && !others.length && isInside(word.id) && MODIFIER.test(word.label) ? word : null;
}

/**
 * In `A man came who knew her` and `more books today than I need`, a tree leaves the phrase where
 * it stands, while its arc goes to the word that it belongs with.
 * @param {Phrase} phrase @param {Phrase} parent @param {Word} word @param {Word[]} words
 */
function mayBeMoved(phrase, parent, word, words) {
  if (/^than$/i.test(words[phrase.first - 1].form)) return true;
  if (parent.label === "NP") return false;
  const passed = words.slice(word.head, phrase.first - 1);
  const crosses = passed.some(({ head, label }) => label !== "punct" && head < word.head);
  return word.label === "acl:relcl" || (!OF_A_CLAUSE.test(word.label) && crosses);
}

/** @param {Phrase} phrase @param {Phrase} parent @returns {Host | null} */
function hostOf(phrase, parent) {
  const siblings = parent.children.filter((child) => child !== phrase);
  const before = siblings.filter(({ last }) => last < phrase.first);
  if (parent.label === "NP") return nounHost(before);
  const host = /^(S|VP)$/.test(parent.label) ? verbHost(siblings) : null;
  return host && { ...host, head: (verbHost(before) ?? host).head };
}

/** @param {Phrase[]} parts Those of a noun phrase. @returns {Host | null} */
function nounHost(parts) {
  if (parts[0]?.label !== "NP" || parts[0].children.at(-1)?.label === "POS") {
    const head = parts.findLast(({ label }) => NOUN_TAG.test(label));
    const isFlat = parts.every(({ label }) => !/^(IN|TO|PP|SBAR|VP)$/.test(label));
    return head && isFlat ? { head, words: parts.flatMap(idsOf) } : null;
  }
  const kinds = [AFTER_A_NOUN, CONJUNCTION, PUNCTUATION];
  if (!parts.every(({ label }) => kinds.some((kind) => kind.test(label)))) return null;
  const nouns = parts.filter(({ label }) => label === "NP");
  return together(nouns.map(({ children }) => nounHost(children)));
}

/** @param {Phrase[]} parts Those of a clause or a verb phrase. @returns {Host | null} */
function verbHost(parts) {
  const verbs = parts.filter(({ label }) => VERB_TAG.test(label));
  const below = parts.filter(({ label }) => label === "VP");
  return together([
    ...below.map(({ children }) => verbHost(children)),
    ...verbs.toReversed().map((head) => ({ head, words: [head.first] })),
  ]);
}

/** Conjuncts, or a verb and its auxiliaries. @param {(Host | null)[]} hosts @returns {Host | null} */
function together(hosts) {
  if (!hosts[0] || hosts.includes(null)) return null;
  return { head: hosts[0].head, words: hosts.flatMap((host) => host?.words ?? []) };
}

/** @param {Phrase} phrase */
const idsOf = ({ first, last }) => Array.from({ length: last - first + 1 }, (_, at) => first + at);
