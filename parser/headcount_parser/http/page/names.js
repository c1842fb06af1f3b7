// Universal Dependencies' abbreviations, spelled out.

/** @import {Word} from "./types.js" */

/** @type {Record<string, string>} */
const RELATIONS = {
  acl: "a clause that describes it",
  "acl:relcl": "a relative clause",
  advcl: "an adverbial clause",
  advmod: "an adverb",
  amod: "an adjective that describes it",
  appos: "an apposition",
  aux: "an auxiliary verb",
  "aux:pass": "the auxiliary of its passive",
  case: "its preposition or case marker",
  cc: "its coordinating conjunction",
  ccomp: "a complement clause",
  clf: "a classifier",
  compound: "a part of a compound",
  "compound:prt": "its particle",
  conj: "a further conjunct",
  cop: "its copula",
  csubj: "a clause that is its subject",
  dep: "an unspecified dependent",
  det: "its determiner",
  discourse: "an interjection or discourse word",
  dislocated: "a dislocated phrase",
  expl: "an expletive",
  fixed: "a part of a fixed expression",
  flat: "a part of a name or other flat phrase",
  goeswith: "a part of the same word",
  iobj: "its indirect object",
  list: "a further item of a list",
  mark: "the word that introduces its clause",
  nmod: "a noun phrase that modifies it",
  "nmod:poss": "its possessor",
  nsubj: "its subject",
  "nsubj:pass": "its passive subject",
  nummod: "a number that counts it",
  obj: "its direct object",
  obl: "an oblique, such as a place, time or source",
  "obl:agent": "the agent of its passive",
  orphan: "what is left of a gapped clause",
  parataxis: "a loosely joined clause",
  punct: "punctuation",
  reparandum: "a slip that it repairs",
  vocative: "the one addressed",
  xcomp: "a complement without a subject of its own",
};

/** @type {Record<string, string>} */
const TAGS = {
  ADJ: "adjective",
  ADP: "preposition or postposition",
  ADV: "adverb",
  AUX: "auxiliary verb",
  CCONJ: "coordinating conjunction",
  DET: "determiner",
  INTJ: "interjection",
  NOUN: "noun",
  NUM: "numeral",
  PART: "particle",
  PRON: "pronoun",
  PROPN: "proper noun",
  PUNCT: "punctuation",
  SCONJ: "subordinating conjunction",
  SYM: "symbol",
  VERB: "verb",
  X: "other word",
};

/** @type {Record<string, string>} */
const FEATURES = {
  "Case=Acc": "accusative",
  "Abbr=Yes": "abbreviated",
  "Aspect=Imp": "imperfective",
  "Aspect=Perf": "perfective",
  "Case=Abl": "ablative",
  "Case=Dat": "dative",
  "Case=Gen": "genitive",
  "Case=Nom": "nominative",
  "Case=Voc": "vocative",
  "Definite=Def": "definite",
  "Definite=Ind": "indefinite",
  "Degree=Cmp": "comparative",
  "Degree=Pos": "positive degree",
  "Degree=Sup": "superlative",
  "Foreign=Yes": "foreign",
  "Gender=Fem": "feminine",
  "Gender=Masc": "masculine",
  "Gender=Neut": "neuter",
  "Mood=Imp": "imperative",
  "Mood=Ind": "indicative",
  "Mood=Sub": "subjunctive",
  "NumType=Card": "cardinal",
  "NumForm=Combi": "in digits and letters",
  "NumForm=Digit": "in digits",
  "NumForm=Roman": "in Roman numerals",
  "NumForm=Word": "written out",
  "NumType=Frac": "fraction",
  "NumType=Mult": "multiplicative",
  "NumType=Ord": "ordinal",
  "Number=Plur": "plural",
  "Number=Ptan": "only plural",
  "Number=Sing": "singular",
  "Person=1": "first person",
  "Person=2": "second person",
  "Person=3": "third person",
  "Polarity=Neg": "negative",
  "Polarity=Pos": "affirmative",
  "Poss=Yes": "possessive",
  "Reflex=Yes": "reflexive",
  "PronType=Art": "article",
  "PronType=Dem": "demonstrative",
  "PronType=Emp": "emphatic",
  "PronType=Ind": "indefinite",
  "PronType=Neg": "negative",
  "PronType=Rcp": "reciprocal",
  "PronType=Tot": "universal",
  "PronType=Int": "interrogative",
  "PronType=Prs": "personal",
  "PronType=Rel": "relative",
  "Tense=Fut": "future tense",
  "Tense=Past": "past tense",
  "Tense=Pres": "present tense",
  "Typo=Yes": "misspelt",
  "VerbForm=Fin": "finite",
  "VerbForm=Ger": "gerund",
  "VerbForm=Inf": "infinitive",
  "VerbForm=Part": "participle",
  "Voice=Act": "active",
  "Voice=Pass": "passive",
};

/** @param {string} label */
export function relationName(label) {
  const name = RELATIONS[label] ?? RELATIONS[label.split(":")[0]];
  return name ? `${name} (${label})` : label;
}

/** @param {Word} word */
export const tagOf = ({ upos, xpos }) => (upos === "_" ? xpos : upos);

/** Such as `noun, plural`. @param {Word} word */
export function grammarOf(word) {
  const features = word.feats === "_" ? [] : word.feats.split("|");
  return [TAGS[word.upos] ?? tagOf(word), ...features.map((own) => FEATURES[own] ?? own)].join(
    ", ",
  );
}
