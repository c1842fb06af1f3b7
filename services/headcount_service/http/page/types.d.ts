// What the count service replies, and what the page makes of it.

import type { Client } from "../shared/client/headcount.js";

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
}

export interface Filler {
  fill: string[];
  count: Count;
  perMillion?: number;
  atLeast?: boolean;
}

export interface Top {
  total: Count;
  distinct: Count;
  top: Filler[];
  atLeast?: boolean;
}

export interface Collocate {
  word: string;
  count: Count;
  atLeast?: boolean;
  wordCount: Count;
  wordCountAtLeast?: boolean;
  score: number;
  scoreApproximate?: boolean;
}

export interface Counted extends Top {
  perMillion?: number;
  wordTotal?: Count;
  wordTotalAtLeast?: boolean;
  reason?: string;
  remedy?: { query: string; ignoreCase?: boolean };
  tokens?: (string | null)[];
}

/** A pattern in one index. It has figures or an error. */
export interface Compared {
  name: string;
  fingerprint: string;
  count?: Count;
  atLeast?: boolean;
  perMillion?: number;
  wordTotal?: Count;
  wordTotalAtLeast?: boolean;
  note?: string;
  error?: string;
}

/** One line of the box. A blank one has neither an answer nor an error. */
export interface Row {
  pattern: string;
  line: number;
  counted?: Counted | null;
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
  client: Client;
  server: Server;
  index: Index;
  reading: Reading;
  k: number;
  wordsOnly: boolean;
  rows: Row[];
  /** The denominator of the rates, if the index has one. */
  size?: { words: Count; atLeast?: boolean };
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
