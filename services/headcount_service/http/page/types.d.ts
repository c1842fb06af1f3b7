// What the count service replies, and what the page makes of it.

export type Count = number | bigint;

export interface Index {
  name: string;
  fingerprint: string;
  current: boolean;
  orders: Record<string, { min_count: number; exact: string }>;
  words: number;
  lowercase: boolean;
  tokenizer: string | null;
  text: object | null;
}

export interface Server {
  indexes: Index[];
  limits: { max_queries: number; max_k: number };
}

export interface Filler {
  fill: string[];
  count: Count;
  per_million?: number;
}

export interface Top {
  total: Count;
  distinct: Count;
  top: Filler[];
}

export interface Collocate {
  word: string;
  count: Count;
  word_count: Count;
  word_count_at_least?: boolean;
  score: number;
  score_approximate?: boolean;
}

export interface Remedy {
  query: string;
  ignore_case?: boolean;
}

export interface Counted extends Top {
  perMillion?: number;
  atLeast: boolean;
  fillersAtLeast: boolean;
  reason: string | null;
  remedy: Remedy | null;
  tokens: (string | null)[] | null;
}

/** One line of the box. A blank one has neither an answer nor an error. */
export interface Row {
  pattern: string;
  line: number;
  counted?: Counted;
  error?: string;
}

/** The fields that every request about the page's patterns has. */
export interface Reading {
  index: string;
  fingerprint: string;
  ignore_case?: boolean;
  tokenize?: boolean;
}

export interface Shown {
  server: Server;
  index: Index;
  reading: Reading;
  k: number;
  wordsOnly: boolean;
  rows: Row[];
  /** The denominator of the rates, if the index has one. */
  size?: { words: Count; atLeast: boolean };
}

/** One bar of a chart. */
export interface Bar {
  label: string;
  value: number;
  /** The texts after the bar. */
  figures: string[];
  /** Below its row. */
  remark?: import("../shared/dom.js").Child;
  leadsTo?: import("../shared/address.js").Changes;
}
