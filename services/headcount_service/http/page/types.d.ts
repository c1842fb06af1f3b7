// What the count service replies, and what the page makes of it.

import type { Changes } from "../shared/address.js";
import type { Client } from "../shared/client/headcount.js";
import type { Child } from "../shared/dom.js";

export type Count = number | bigint;

export interface Index {
  name: string;
  fingerprint: string;
  current: boolean;
  orders: Record<string, { min_count: number; exact: string }>;
  words: number;
  lowercase: boolean;
  tokenizer: string | null;
  text: { fields: string[]; layers: Record<string, string[]> } | null;
}

export interface Server {
  indexes: Index[];
  default?: string | null;
  limits: { max_k: number };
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

export interface Example {
  tokens: string[];
  start: number;
  end: number;
  joined: number[];
  source: string;
  fields?: Record<string, string | null>;
}

export interface Examples {
  total: Count;
  examples: Example[];
  cursor: number;
}

export interface FieldValue {
  value: string;
  count: Count;
  perMillion: number;
  wordTotal: Count;
}

export interface Partner {
  relation: string;
  relationCount: Count;
  partner: string;
  partnerCount: Count;
  count: Count;
  score: number;
  pattern: string;
}

export interface Score {
  tokens: string[];
  log10: number[];
  lengths: number[];
  unknown: boolean[];
  total: number;
  perplexity?: number;
  model: "kneser-ney" | "stupid-backoff";
  order: number;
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
  where?: Record<string, string[]>;
}

export interface Shown {
  client: Client;
  server: Server;
  index: Index;
  reading: Reading;
  k: number;
  wordsOnly: boolean;
  /** What fillers, variants and collocates are grouped by, if not by their words. */
  layer?: string;
  /** Known only if a row is a sentence, and the index can score. */
  model?: Score["model"];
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
  remark?: Child;
  leadsTo?: Changes;
  figuresLeadTo?: (Changes | undefined)[];
}

/** One of a card's tabs. */
export interface View {
  title(shown: Shown): string;
  applies(row: Row, shown: Shown): boolean;
  /** `offer` shows its controls, which stay if the request then fails. */
  load(
    row: Row,
    shown: Shown,
    signal: AbortSignal,
    offer: (...controls: Child[]) => void,
  ): Promise<Child>;
}
