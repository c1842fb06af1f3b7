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
  queries: Query[];
  features: { name: string; weight: number }[];
}

export interface Explanation {
  chosen: Candidate;
  rival: Candidate | null;
  margin: number | null;
  changed: boolean;
  parts: { pair_counts: number; word_vectors: number; rest: number } | null;
  cause: "pair_counts" | "word_vectors" | null;
}

export interface Sentence {
  text: string;
  words: Word[];
  explanations: Explanation[];
  tree: string;
}

export interface Model {
  index: { name: string; fingerprint: string } | null;
  needs_tags: boolean;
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
