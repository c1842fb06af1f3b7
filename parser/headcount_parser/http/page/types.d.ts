// What the parse service replies.

export interface Word {
  id: number;
  form: string;
  lemma: string;
  upos: string;
  xpos: string;
  feats: string;
  head: number;
  label: string;
}

export interface Query {
  pattern: string;
  slots: (string | null)[];
  count: number;
  at_least: boolean;
  expected: number | null;
}

export interface Candidate {
  head: number;
  form: string;
  web_score: number;
  queries: Query[];
  features: { name: string; weight: number }[];
}

export interface Parts {
  pair_counts: number;
  word_vectors: number;
  rest: number;
}

export interface Explanation {
  chosen: Candidate;
  rival: Candidate | null;
  margin: number | null;
  changed: boolean;
  parts: Parts | null;
  cause: "pair_counts" | "word_vectors" | null;
}

/** The explanation of a head that had a rival. */
export type Contest = Explanation & { rival: Candidate; margin: number; parts: Parts };

export type MarginUnit = "log_odds" | "points";

export interface Sentence {
  text: string;
  words: Word[];
  explanations: Explanation[];
  tree: string;
}

export interface Reply {
  sentences: Sentence[];
  lines: string;
  html_decoded: boolean;
  looks_foreign: boolean;
}

export interface Model {
  index: { name: string; fingerprint: string } | null;
  needs_tags: boolean;
  margin_unit: MarginUnit;
  counts_page: string | null;
  limits: { max_words_in_detail: number };
}

/** A node of the phrase tree, over the words from `first` to `last`, by their ids. */
export interface Phrase {
  label: string;
  children: Phrase[];
  first: number;
  last: number;
}

/** The count page's address for a pattern, if there is one. */
export type Linker = (pattern: string) => string | undefined;
