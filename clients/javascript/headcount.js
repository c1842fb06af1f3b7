// Wildcard n-gram counts from a Headcount server, for Node and browsers. It needs only fetch.

const PASSING = new Set([429, 502, 503, 504]);
const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 8000;
// A server that never answered is more likely a mistyped address than one that is restarting.
const RETRIES_BEFORE_FIRST_ANSWER = 3;
const PAIRS_A_CHUNK = 100_000;
const DOCUMENTS_A_CHUNK = 10_000;

/** `code` is the server's, or "unavailable". `position` counts from 0 in the caller's batch. */
export class HeadcountError extends Error {
  constructor({ code, message, position = null }) {
    super(position === null ? message : `query ${position}: ${message}`);
    Object.assign(this, { name: "HeadcountError", code, position, reason: message });
  }
}

/**
 * Keeps to the fingerprint that it first meets. Counts beyond 2^53 come as BigInt.
 * A result whose count is only a lower bound has `atLeast: true`.
 */
export class Client {
  #base;
  #token;
  #wanted;
  #retries;
  #timeout;
  #pinned;
  #met = new Map();
  #answered = false;

  /** Under Node, the defaults are HEADCOUNT_URL, HEADCOUNT_INDEX and HEADCOUNT_TOKEN. */
  constructor(url, { index, fingerprint, token, retries = 8, timeout = 300_000 } = {}) {
    const env = globalThis.process?.env ?? {};
    const { origin, pathname, searchParams } = new URL(
      url || env.HEADCOUNT_URL || "http://127.0.0.1:8470",
    );
    fingerprint ||= searchParams.get("fingerprint");
    index ||= searchParams.get("index") || (fingerprint ? null : env.HEADCOUNT_INDEX);
    this.#base = origin + pathname.replace(/\/+$/, "");
    this.#token = (token || env.HEADCOUNT_TOKEN || "").trim();
    this.#wanted = { index, fingerprint };
    this.#retries = retries;
    this.#timeout = timeout;
    if (!/^[!-~]*$/.test(this.#token)) {
      throw new HeadcountError({ code: "bad_token", message: "the token is malformed" });
    }
  }

  /** The current version of every index that the token may use. */
  async indexes({ signal } = {}) {
    return (await this.#ask("/v1/indexes", undefined, signal)).indexes.filter((i) => i.current);
  }

  /** The index that this client keeps to. */
  async info({ signal } = {}) {
    return (await this.#pin(signal)).info;
  }

  /**
   * One count a query. Options: ignoreCase, tokenize, progress(done, total), signal.
   * Against an index of raw text, strings are tokenized unless `tokenize` is false.
   */
  counts(queries, options = {}) {
    return this.#askQueries("/v1/counts", queries, {}, options, (reply) => reply.counts);
  }

  /** One {count, atLeast} a query. */
  countsWithBounds(queries, options = {}) {
    return this.#askQueries("/v1/counts", queries, {}, options, (reply) =>
      reply.counts.map((count, i) => ({ count, atLeast: reply.at_least[i] })),
    );
  }

  /** One {count, reason, tokens} a query; the reason says why a count is zero. */
  explain(queries, options = {}) {
    return this.#askQueries("/v1/counts", queries, { explain: true }, options, (reply) =>
      reply.counts.map((count, i) => ({
        count,
        reason: reply.reasons[i],
        tokens: reply.tokens?.[i] ?? null,
        ...mark(reply, "at_least", i),
      })),
    );
  }

  /** One {count, perMillion, wordTotal} a query. */
  rates(queries, options = {}) {
    return this.#askQueries("/v1/counts", queries, { per_million: true }, options, (reply) =>
      reply.counts.map((count, i) => ({
        count,
        perMillion: reply.per_million[i],
        wordTotal: reply.word_total,
        ...mark(reply, "at_least", i),
        ...(reply.word_total_at_least && { wordTotalAtLeast: true }),
      })),
    );
  }

  /** One {total, distinct, top: [{fill, count}]} a query. More options: among, wordsOnly. */
  top(queries, k, options = {}) {
    const fields = { k, among: options.among, words_only: options.wordsOnly };
    return this.#askQueries("/v1/top", queries, fields, options, topRows("fillers_at_least"));
  }

  /** As `top`, but each `fill` is a whole variant: a word form, an alternative, a gap's length. */
  variants(queries, k = 20, options = {}) {
    return this.#askQueries("/v1/variants", queries, { k }, options, topRows("fillers_at_least"));
  }

  /** One {total, top: [{word, count, wordCount, score}]} a query. */
  collocates(queries, k = 20, { left, right, measure, minCount, wordsOnly, ...options } = {}) {
    const fields = { k, left, right, measure, min_count: minCount, words_only: wordsOnly };
    const rows = topRows("collocates_at_least");
    return this.#askQueries("/v1/collocates", queries, fields, options, rows);
  }

  /** One {total, examples: [{tokens, start, end, source}], cursor} a query. */
  examples(queries, k = 20, { offset, seed, cursor, ...options } = {}) {
    const fields = { k, offset, seed, cursor };
    const rows = (reply) => reply.results.map((own, at) => ({ ...own, cursor: reply.cursors[at] }));
    return this.#askQueries("/v1/examples", queries, fields, options, rows);
  }

  /** One {ngrams, found, longest, start, source} for each document: a text, or its tokens. */
  async overlap(documents, n = 13, options = {}) {
    const { limits, version } = await this.#pin(options.signal);
    const most = Math.min(DOCUMENTS_A_CHUNK, limits.max_queries);
    const request = (chunk) => ({ sentences: chunk, n, ...version });
    const rows = (reply) => reply.results;
    return this.#inChunks("/v1/overlap", documents, most, request, rows, options);
  }

  /**
   * For each query, one {name, fingerprint, wordTotal, count, perMillion, note} an index.
   * Without `indexes`, the array's `leftOut` has the cause for any that can't be served.
   */
  async compare(queries, { indexes, ignoreCase, tokenize, ...options } = {}) {
    const { versions, limits } = await this.#versions(indexes, options.signal);
    const most = Math.min(limits.max_queries, limits.max_fillers / versions.length);
    const fields = { indexes: versions, ignore_case: ignoreCase, tokenize };
    const request = (chunk) => ({ queries: chunk, ...fields });
    let leftOut = {};
    const rows = (reply) => {
      if (!indexes) leftOut = reply.refused;
      return comparedRows(reply);
    };
    const found = await this.#inChunks("/v1/compare", queries, most, request, rows, options);
    return Object.keys(leftOut).length ? Object.assign(found, { leftOut }) : found;
  }

  /** {index, reference, keywords}: what is commoner in `index`, by default the client's own. */
  async keywords(reference, k = 20, { index, order, minCount, wordsOnly, signal } = {}) {
    const names = [index ?? (await this.info({ signal })).name, reference];
    const { versions } = await this.#versions(names, signal);
    const [name, fingerprint] = versions[0].split("@");
    const ranking = { k, order, min_count: minCount, words_only: wordsOnly };
    const fields = { index: name, fingerprint, reference: versions[1], ...ranking };
    const reply = await this.#ask("/v1/keywords", fields, signal);
    return {
      index: camelCased(reply.index),
      reference: camelCased(reply.reference),
      keywords: reply.keywords.map(camelCased),
      ...(reply.note && { note: reply.note }),
    };
  }

  /** One {gaps, firstCount, secondCount, before, between, after} for each [first, second]. */
  async pairs(pairs, { maxGap = 3, k = 0, among, ...options } = {}) {
    const { limits, version } = await this.#pin(options.signal);
    const most = Math.min(PAIRS_A_CHUNK, limits.max_pairs, limits.max_fillers / (3 * k));
    const request = (chunk) => ({
      first: chunk.map((pair) => pair[0]),
      second: chunk.map((pair) => pair[1]),
      max_gap: maxGap,
      k,
      among,
      ...version,
    });
    return this.#inChunks("/v1/pairs", pairs, most, request, pairRows, options);
  }

  async #askQueries(path, queries, fields, { ignoreCase, tokenize, ...options }, rows) {
    const { limits, version } = await this.#pin(options.signal);
    const most = Math.min(limits.max_queries, limits.max_fillers / (fields.k || 1));
    const settings = { ignore_case: ignoreCase, tokenize, ...fields, ...version };
    const request = (chunk) => ({ queries: chunk, ...settings });
    return this.#inChunks(path, queries, most, request, rows, options);
  }

  /** Send each distinct item once, halving a chunk that passes one of the server's limits. */
  async #inChunks(path, items, most, request, rows, { progress, signal }) {
    const { distinct, answerOf } = withoutRepeats(items);
    const answers = [];
    let size = Math.max(1, Math.floor(most));
    while (answers.length < distinct.length) {
      const chunk = distinct.slice(answers.length, answers.length + size);
      const fields = request(chunk);
      let reply;
      try {
        reply = await this.#ask(path, fields, signal);
      } catch (error) {
        if (["too_large", "work_limit"].includes(error.code) && chunk.length > 1) {
          size = chunk.length >> 1;
          continue;
        }
        if (!Number.isInteger(error.position)) throw error;
        const position = answerOf.indexOf(answers.length + error.position);
        throw new HeadcountError({ code: error.code, message: error.reason, position });
      }
      if (reply.index?.fingerprint !== fields.fingerprint) {
        const message = `asked the index ${fields.fingerprint}, and ${reply.index.fingerprint} answered`;
        throw new HeadcountError({ code: "unknown_index", message });
      }
      for (const row of rows(reply)) answers.push(row);
      size = Math.min(Math.max(1, Math.floor(most)), size + (size >> 2) + 1);
      progress?.(answers.length, distinct.length);
    }
    return answerOf.map((number) => answers[number]);
  }

  async #pin(signal) {
    if (!this.#pinned) {
      const { indexes, refused, limits } = await this.#ask("/v1/indexes", undefined, signal);
      const info = choose(indexes, this.#wanted, refused);
      const version = { index: info.name, fingerprint: info.fingerprint };
      this.#pinned ??= { info, limits, version };
    }
    return this.#pinned;
  }

  /** NAME@FINGERPRINT for each name, which keeps the fingerprint that it first had. */
  async #versions(names, signal) {
    const { indexes, limits } = await this.#ask("/v1/indexes", undefined, signal);
    const current = indexes.filter((entry) => entry.current);
    const own = this.#pinned?.version ?? this.#wanted;
    if (own.index && own.fingerprint) this.#met.set(own.index, own.fingerprint);
    for (const { name, fingerprint } of current) {
      if (!this.#met.has(name)) this.#met.set(name, fingerprint);
    }
    const versions = (names ?? current.map((entry) => entry.name).sort()).map((name) =>
      this.#met.has(name) ? `${name}@${this.#met.get(name)}` : name,
    );
    return { versions, limits };
  }

  /** Every request only reads, so sending it again is safe. */
  async #ask(path, fields, signal) {
    const headers = { "content-type": "application/json" };
    if (this.#token) headers.authorization = `Bearer ${this.#token}`;
    const request = { method: fields ? "POST" : "GET", headers, body: JSON.stringify(fields) };
    const deadline = Date.now() + this.#timeout;
    for (let failures = 0; ; ) {
      let pause = Math.min(FIRST_PAUSE_MS * 2 ** failures, LONGEST_PAUSE_MS);
      let response, text, cause;
      try {
        const timeout = AbortSignal.timeout(this.#timeout);
        request.signal = signal ? AbortSignal.any([signal, timeout]) : timeout;
        response = await fetch(this.#base + path, request);
        text = await response.text();
        this.#answered = true;
      } catch (error) {
        signal?.throwIfAborted();
        cause = error.cause?.message ?? error.message;
      }
      if (text !== undefined) {
        if (response.ok) return parseExactly(text);
        const fault = faultOf(response, text);
        if (!PASSING.has(response.status)) throw new HeadcountError(fault);
        cause = fault.message;
        pause = Math.max(pause, 1000 * response.headers.get("retry-after") || 0);
      }
      // Waiting for one's turn is not a failure.
      if (response?.status !== 429) failures += 1;
      const allowed = Math.min(
        this.#retries,
        this.#answered ? Infinity : RETRIES_BEFORE_FIRST_ANSWER,
      );
      if (!allowed || failures > allowed || Date.now() + pause > deadline) {
        const message = `the count service at ${this.#base} is not answering (${cause})`;
        throw new HeadcountError({ code: "unavailable", message });
      }
      await new Promise((resolve) => setTimeout(resolve, pause * (1 + Math.random() / 4)));
    }
  }
}

function choose(served, { index, fingerprint }, refused = {}) {
  const found = served.filter(
    (entry) =>
      (!index || entry.name === index) &&
      (fingerprint ? entry.fingerprint === fingerprint : entry.current),
  );
  if (found.length === 1 || (found.length && fingerprint)) return found[0];
  const listed = served.map((entry) => `${entry.name} (${entry.fingerprint})`).join(", ");
  if (found.length) {
    const message = `several indexes are served, so name one: ${listed}`;
    throw new HeadcountError({ code: "index_needed", message });
  }
  if (Object.hasOwn(refused, index)) {
    throw new HeadcountError({ code: "damaged_index", message: refused[index] });
  }
  const wanted = ["found no index", index, fingerprint].filter(Boolean).join(" ");
  throw new HeadcountError({
    code: "unknown_index",
    message: `${wanted}; served: ${listed || "none"}`,
  });
}

function withoutRepeats(items) {
  if (typeof items === "string") throw new TypeError("expected an array of queries");
  const numbers = new Map();
  const distinct = [];
  const answerOf = Array.from(items, (item, position) => {
    if (!isMadeOfWords(item)) {
      const message = "it holds something that is no word, such as NaN or undefined";
      throw new HeadcountError({ code: "bad_query", message, position });
    }
    const key = JSON.stringify(item);
    if (!numbers.has(key)) numbers.set(key, distinct.push(item) - 1);
    return numbers.get(key);
  });
  return { distinct, answerOf };
}

/** JSON.stringify would turn a missing value into null, which is a wildcard. */
function isMadeOfWords(item) {
  if (!Array.isArray(item)) return typeof item === "string" || item === null;
  for (const part of item) if (!isMadeOfWords(part)) return false;
  return true;
}

const mark = (reply, flags, i) => reply[flags][i] && { atLeast: true };

const camelCased = (fields) =>
  Object.fromEntries(
    Object.entries(fields).map(([name, value]) => [
      name.replace(/_(.)/g, (_, letter) => letter.toUpperCase()),
      value,
    ]),
  );

const topRows = (eachAtLeast) => (reply) =>
  reply.results.map((result, i) => ({
    ...result,
    top: result.top.map((item) => ({ ...camelCased(item), ...mark(reply, eachAtLeast, i) })),
    ...mark(reply, "at_least", i),
  }));

function comparedRows(reply) {
  const indexes = reply.indexes.map(camelCased);
  return reply.results.map((result) =>
    indexes.map((index, i) => ({
      ...index,
      count: result.counts[i],
      perMillion: result.per_million[i],
      ...(result.notes[i] && { note: result.notes[i] }),
      ...mark(result, "at_least", i),
    })),
  );
}

function pairRows(reply) {
  const isShort = (length, found) =>
    reply.exact[length] === "none" || (reply.exact[length] === "found" && !found);
  const bounds = (gaps, i) => {
    const atLeast = {
      gaps: gaps.map((count, gap) => isShort(gap + 2, gap === 0 && count > 0)),
      firstCount: isShort(1, reply.first_count[i] > 0),
      secondCount: isShort(1, reply.second_count[i] > 0),
    };
    return Object.values(atLeast).flat().includes(true) && { atLeast };
  };
  const contexts = (place, i) => {
    const [start, end] = reply[`${place}_offsets`]?.slice(i, i + 2) ?? [0, 0];
    return Array.from({ length: end - start }, (_, rank) => ({
      word: reply.words[reply[`${place}_word`][start + rank]],
      count: reply[`${place}_count`][start + rank],
      ...(isShort(3, true) && { atLeast: true }),
    }));
  };
  return reply.gaps.map((gaps, i) => ({
    gaps,
    firstCount: reply.first_count[i],
    secondCount: reply.second_count[i],
    before: contexts("before", i),
    between: contexts("between", i),
    after: contexts("after", i),
    ...bounds(gaps, i),
  }));
}

/** The service's error, or just the status where a proxy answered for it. */
function faultOf(response, text) {
  const code = response.status === 413 ? "too_large" : "http";
  const status = { code, message: `HTTP ${response.status}` };
  try {
    return { ...status, ...JSON.parse(text).error };
  } catch {
    return status;
  }
}

/** JSON.parse would round a count beyond 2^53. */
function parseExactly(text) {
  if (!/[[,:]\d{16}/.test(text)) return JSON.parse(text);
  const marked = text.replace(/"(?:[^"\\]|\\.)*"|\d{16,}/g, (token) =>
    token[0] === '"' || Number.isSafeInteger(Number(token)) ? token : `{"bigint":"${token}"}`,
  );
  return JSON.parse(marked, (_, value) => (value?.bigint ? BigInt(value.bigint) : value));
}
