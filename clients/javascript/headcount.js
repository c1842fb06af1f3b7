// Wildcard n-gram counts from a Headcount server, for Node and browsers. It needs only fetch.
// @ts-nocheck

const PASSING = new Set([429, 502, 503, 504]);
const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 8000;
// A server that never answered is more likely a mistyped address than one that is restarting.
const RETRIES_BEFORE_FIRST_ANSWER = 3;
const PAIRS_A_CHUNK = 100_000;
const TEXTS_A_CHUNK = 10_000;
const PAST_A_LIMIT = ["too_large", "work_limit"];
const COLUMNS = "application/vnd.headcount.columns";
const NO_WORD = "it holds something that is no word, such as NaN, undefined or half an emoji";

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
 *
 * A batch's options are its route's fields in camel case, progress(done, total) and signal.
 * With `errors: "report"`, an item that fails gives null, and the array's `errors` says why.
 */
export class Client {
  #base;
  #token;
  #wanted;
  #retries;
  #timeout;
  #fetch;
  #pinned;
  #limits;
  #met = new Map();
  #answered = false;

  /** Under Node, the defaults are HEADCOUNT_URL, HEADCOUNT_INDEX and HEADCOUNT_TOKEN. */
  constructor(url, { index, fingerprint, token, retries = 8, timeout = 300_000, fetch } = {}) {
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
    this.#fetch = fetch ?? ((address, request) => globalThis.fetch(address, request));
    if (!/^[!-~]*$/.test(this.#token)) {
      throw new HeadcountError({ code: "bad_token", message: "the token is malformed" });
    }
  }

  /** The current version of every index that the token may use. */
  async indexes({ signal } = {}) {
    return (await this.#served(signal)).indexes.filter((index) => index.current);
  }

  /** The index that this client keeps to. */
  async info({ signal } = {}) {
    if (!this.#pinned) {
      const served = await this.#served(signal);
      this.#pinned ??= choose(served, this.#wanted);
    }
    return this.#pinned;
  }

  /** One count a query. */
  counts(queries, options) {
    return this.#ask("counts", queries, options, { finish: (row) => row.count });
  }

  /** One {count, atLeast} a query. */
  countsWithBounds(queries, options) {
    const finish = (row) => Object.assign(row, { atLeast: row.atLeast ?? false });
    return this.#ask("counts", queries, options, { finish });
  }

  /** One {count, reason, tokens} a query; the reason says why a count is zero. */
  explain(queries, options) {
    const finish = (row) => ({ reason: null, tokens: null, ...row });
    return this.#ask("counts", queries, { ...options, explain: true }, { finish });
  }

  /** One {count, perMillion, wordTotal} a query. */
  rates(queries, options) {
    return this.#ask("counts", queries, { ...options, perMillion: true });
  }

  /** For each query, one {value, count, perMillion, wordTotal} for each value of a field. */
  breakdown(queries, by, options) {
    const finish = (row, { values }) => {
      const { valueCounts: count, valueDocuments: documents = [], valueDp: dp = [] } = row;
      const columns = { results: values, count, per_million: row.valuePerMillion };
      return rowsOf(options?.documents ? { ...columns, documents, dp } : columns, values.length);
    };
    return this.#ask("counts", queries, { ...options, by }, { finish });
  }

  /** One {total, distinct, top: [{fill, count}]} a query. */
  top(queries, k, options) {
    return this.#ask("top", queries, { ...options, k }, LISTING);
  }

  /** As `top`, but each `fill` is a whole variant: a word form, an alternative, a gap's length. */
  variants(queries, k = 20, options = {}) {
    return this.#ask("variants", queries, { ...options, k }, LISTING);
  }

  /** One {total, top: [{word, count, wordCount, score}]} a query. */
  collocates(queries, k = 20, options = {}) {
    return this.#ask("collocates", queries, { ...options, k });
  }

  /** One {total, partners: [{relation, partner, count, score, pattern}]} a lemma or condition. */
  sketch(queries, k = 10, options = {}) {
    return this.#ask("sketch", queries, { ...options, k });
  }

  /** One {total, examples: [{tokens, start, end, source, joined}], cursor} a query. */
  examples(queries, k = 20, options = {}) {
    return this.#ask("examples", queries, { ...options, k });
  }

  /** One {ngrams, found, longest, match, start, source} a document: a text, or its tokens. */
  overlap(documents, n = 13, options = {}) {
    return this.#ask("overlap", documents, { ...options, n }, DOCUMENTS);
  }

  /** One {tokens, log10, lengths, unknown, totals, total, perplexity, model} a text or list. */
  scores(sentences, options) {
    return this.#ask("scores", sentences, options, DOCUMENTS);
  }

  /** One {choices: [{fill, total, unknown}], model} a sentence that has alternatives or a `*`. */
  choices(sentences, k = 10, options = {}) {
    return this.#ask("scores", sentences, { ...options, k, choose: true }, DOCUMENTS);
  }

  /** One {tokens} a text, which is split as the index's own was. */
  tokenize(texts, options) {
    const batch = { send: (chunk) => ({ texts: chunk }), most: mostTexts };
    return this.#ask("tokenize", texts, options, batch);
  }

  /** One {gaps, firstCount, secondCount, before, between, after} for each [first, second]. */
  pairs(pairs, options = {}) {
    return this.#ask("pairs", pairs, options, {
      send: (chunk) => ({ first: chunk.map(([a]) => a), second: chunk.map(([, b]) => b) }),
      most: ({ max_pairs, max_fillers }) =>
        Math.min(PAIRS_A_CHUNK, max_pairs, max_fillers / (3 * (options.k ?? 0))),
      isValid: isPair,
      finish: withPairBounds,
    });
  }

  /**
   * For each query, one {name, fingerprint, wordTotal, count, perMillion, note} an index.
   * Without `indexes`, the array's `leftOut` has the cause for any that can't be served.
   */
  async compare(queries, { indexes, ...options } = {}) {
    const versions = await this.#versions(indexes, options.signal);
    let leftOut = {};
    const finish = (row, reply) => {
      if (!indexes) leftOut = reply.refused;
      return rowsOf({ ...row, results: reply.indexes }, versions.length);
    };
    const batch = { most: mostQueries(versions.length), finish };
    const found = await this.#inChunks(
      "compare",
      queries,
      { ...options, indexes: versions },
      batch,
    );
    return Object.keys(leftOut).length ? Object.assign(found, { leftOut }) : found;
  }

  /** {index, reference, keywords}: what is commoner in `index`, by default the client's own. */
  async keywords(reference, k = 20, { index, signal, ...options } = {}) {
    const names = [index ?? (await this.info({ signal })).name, reference];
    const versions = await this.#versions(names.filter(Boolean), signal);
    const [name, fingerprint] = versions[0].split("@");
    const fields = { ...snakeCased(options), k, index: name, fingerprint, reference: versions[1] };
    const { note, ...reply } = await this.request("/v1/keywords", fields, { signal });
    return camelCased(note ? { ...reply, note } : reply);
  }

  /**
   * Any route's reply as it is: GET, or POST `fields`.
   * Every request only reads, so sending it again is safe.
   */
  request(path, fields, { signal } = {}) {
    return this.#request(path, fields, signal);
  }

  async #request(path, fields, signal, accept) {
    const headers = { "content-type": "application/json" };
    if (accept) headers.accept = accept;
    if (this.#token) headers.authorization = `Bearer ${this.#token}`;
    const request = { method: fields ? "POST" : "GET", headers, body: JSON.stringify(fields) };
    const deadline = Date.now() + this.#timeout;
    for (let failures = 0; ; ) {
      let pause = Math.min(FIRST_PAUSE_MS * 2 ** failures, LONGEST_PAUSE_MS);
      let response, type, body, cause;
      try {
        const timeout = AbortSignal.timeout(this.#timeout);
        request.signal = signal ? AbortSignal.any([signal, timeout]) : timeout;
        response = await this.#fetch(this.#base + path, request);
        type = response.headers.get("content-type");
        body = await (type === COLUMNS ? response.arrayBuffer() : response.text());
        this.#answered = true;
      } catch (error) {
        signal?.throwIfAborted();
        if (!["TypeError", "TimeoutError", "AbortError"].includes(error.name)) throw error;
        cause = error.cause?.message ?? error.message;
      }
      if (body !== undefined) {
        if (type === COLUMNS) return readColumns(body);
        if (response.ok) return type?.startsWith("text/plain") ? body : parseExactly(body);
        const fault = faultOf(response, body);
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
        const message = `the server at ${this.#base} did not answer (${cause})`;
        throw new HeadcountError({ code: "unavailable", message });
      }
      await new Promise((resolve) => setTimeout(resolve, pause * (1 + Math.random() / 4)));
    }
  }

  /** A batch for the index that this client keeps to. */
  async #ask(route, items, options = {}, batch = {}) {
    const { name: index, fingerprint } = await this.info(options);
    const most = mostQueries(options.k || 1);
    return this.#inChunks(route, items, { ...options, index, fingerprint }, { most, ...batch });
  }

  /**
   * Send each distinct item once, halving a chunk that passes one of the server's limits.
   * `most` gives a chunk's size, `send` its fields, `accept` the type of its reply, `read` that
   * reply's rows, and `finish` makes a result of a row.
   * @returns {Promise<any>}
   */
  async #inChunks(route, items, { progress, signal, ...options }, batch) {
    const { send = (queries) => ({ queries }), finish = (row) => row, isValid = isQuery } = batch;
    const { accept, read = rowsOf } = batch;
    const { distinct, numbers } = withoutRepeats(items, isValid);
    const answers = [];
    // By number among the distinct items.
    const faults = new Map();
    const fail = (number, { code, message }) => {
      if (options.errors === "report") faults.set(number, { code, message });
      else throw new HeadcountError({ code, message, position: numbers.indexOf(number) });
    };
    if (numbers.includes(-1)) fail(-1, { code: "bad_field", message: NO_WORD });
    const most = Math.max(1, Math.floor(batch.most(this.#limits)));
    for (let size = most; answers.length < distinct.length; ) {
      const start = answers.length;
      const chunk = distinct.slice(start, start + size);
      try {
        const fields = { ...send(chunk), ...snakeCased(options) };
        const reply = await this.#request(`/v1/${route}`, fields, signal, accept);
        checkVersion(reply, options.fingerprint);
        for (const fault of reply.errors ?? []) fail(start + fault.position, fault);
        for (const row of read(reply, chunk.length)) {
          answers.push(faults.has(answers.length) ? null : finish(row, reply));
        }
        size = Math.min(most, size + (size >> 2) + 1);
      } catch (error) {
        const { code, position, reason: message } = error;
        if (!PAST_A_LIMIT.includes(code)) {
          if (!Number.isInteger(position)) throw error;
          throw new HeadcountError({ code, message, position: numbers.indexOf(start + position) });
        }
        if (chunk.length > 1) {
          size = chunk.length >> 1;
          continue;
        }
        fail(start, { code, message });
        answers.push(null);
      }
      progress?.(answers.length, distinct.length);
    }
    const results = numbers.map((number) => answers[number] ?? null);
    if (options.errors !== "report") return results;
    const errors = numbers.flatMap((number, position) =>
      faults.has(number) ? [{ position, ...faults.get(number) }] : [],
    );
    return Object.assign(results, { errors });
  }

  async #served(signal) {
    const served = await this.request("/v1/indexes", undefined, { signal });
    this.#limits = served.limits;
    return served;
  }

  /** NAME@FINGERPRINT for each name, which keeps the fingerprint that it first had. */
  async #versions(names, signal) {
    if (this.#limits && names?.every((name) => name.includes("@"))) return names;
    const current = await this.indexes({ signal });
    const kept = this.#pinned ?? { ...this.#wanted, name: this.#wanted.index };
    if (kept.name && kept.fingerprint) this.#met.set(kept.name, kept.fingerprint);
    for (const { name, fingerprint } of current) {
      if (!this.#met.has(name)) this.#met.set(name, fingerprint);
    }
    return (names ?? current.map((entry) => entry.name).sort()).map((name) =>
      this.#met.has(name) ? `${name}@${this.#met.get(name)}` : name,
    );
  }
}

/** [left, match, right] of one of `examples`, each as it was spaced. */
export function inContext({ tokens, start, end, joined }) {
  const spaced = tokens.map((token) => `${token} `);
  for (const place of joined) spaced[place] = tokens[place];
  const parts = [spaced.slice(0, start), spaced.slice(start, end), spaced.slice(end)];
  return parts.map((part) => part.join("").replace(/ $/, ""));
}

const mostQueries = (rowsEach) => (limits) =>
  Math.min(limits.max_queries, limits.max_fillers / rowsEach);
const mostTexts = (limits) => Math.min(limits.max_queries, TEXTS_A_CHUNK);
const DOCUMENTS = { send: (sentences) => ({ sentences }), most: mostTexts };

function choose({ indexes: served, refused = {}, default: usual }, { index, fingerprint }) {
  if (!fingerprint) index ||= usual;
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

function checkVersion({ index }, fingerprint) {
  if (index?.fingerprint === fingerprint) return;
  const message = `asked the index ${fingerprint}, and ${index?.fingerprint} answered`;
  throw new HeadcountError({ code: "unknown_index", message });
}

/** `numbers` has each item's place in `distinct`, or -1 if it is not valid. */
function withoutRepeats(items, isValid) {
  if (typeof items === "string") throw new TypeError("expected an array of queries");
  const [strings, lists] = [new Map(), new Map()];
  const distinct = [];
  const numbers = Array.from(items, (item) => {
    if (!isValid(item)) return -1;
    const seen = isWord(item) ? strings : lists;
    const key = isWord(item) ? item : JSON.stringify(item);
    if (!seen.has(key)) seen.set(key, distinct.push(item) - 1);
    return seen.get(key);
  });
  return { distinct, numbers };
}

// The server can't read any of a body that has a lone surrogate.
const isWord = (item) => typeof item === "string" && item.isWellFormed();
const isPair = (item) => Array.isArray(item) && isWord(item[0]) && isWord(item[1]);

/** JSON.stringify would turn a missing value into null, which is a wildcard. */
function isQuery(item) {
  if (!Array.isArray(item)) return isWord(item);
  for (const slot of item) if (slot !== null && !isQuery(slot)) return false;
  return true;
}

// A reply's lists have a value for each item of the batch, but for these.
const ABOUT_THE_BATCH = [
  "errors",
  "fallback_orders",
  "fields",
  "indexes",
  "layers",
  "unknown",
  "values",
  "words",
];
const SINGULARS = {
  counts: "count",
  cursors: "cursor",
  hints: "hint",
  notes: "note",
  reasons: "reason",
  remedies: "remedy",
};
const MARKS_OF_TOP = ["fillers_at_least", "collocates_at_least"];

/**
 * An object for each item: its entry in `results`, its value in each list, and the reply's single
 * figures. A value that is false or null is left out.
 */
function rowsOf(reply, length, results = camelCased(reply.results)) {
  const rows = results ?? Array.from({ length }, () => ({}));
  const nests = Object.keys(reply).flatMap((name) => name.match(/^(.+)_offsets$/)?.[1] ?? []);
  for (const [name, column] of Object.entries(reply)) {
    const isList = Array.isArray(column);
    const isNested = nests.some((nest) => name.startsWith(`${nest}_`));
    if (name === "results" || isNested || ABOUT_THE_BATCH.includes(name)) continue;
    if (!isList && typeof column === "object") continue;
    const [field, marksTop] = [SINGULARS[name] ?? camelCase(name), MARKS_OF_TOP.includes(name)];
    rows.forEach((row, at) => {
      const value = isList ? column[at] : column;
      if (value === false || value === null) return;
      if (marksTop) for (const listed of row.top ?? []) listed.atLeast = true;
      else row[field] = camelCased(value);
    });
  }
  for (const nest of nests) addNested(rows, reply, nest);
  return rows;
}

/** Fillers may be millions, so they come as binary columns, which need no parsing. */
const LISTING = { accept: COLUMNS, read: listingsOf };

function listingsOf(reply, length) {
  if (reply.results) return rowsOf(reply, length); // JSON comes if a proxy drops the Accept header.
  const { total, distinct, offsets, counts, fill, fillers_per_million: rates, ...rest } = reply;
  const width = fill.length / counts.length;
  const results = Array.from({ length }, (_, at) => {
    const top = [];
    for (let row = offsets[at]; row < offsets[at + 1]; row++) {
      let size = width;
      while (size && fill[row * width + size - 1] < 0) size--;
      const words = new Array(size);
      for (let slot = 0; slot < size; slot++) words[slot] = reply.words[fill[row * width + slot]];
      const count = counts[row];
      top.push(rates ? { fill: words, count, perMillion: rates[row] } : { fill: words, count });
    }
    return { total: total[at], distinct: distinct[at], top };
  });
  for (const name of ["at_least", "fillers_at_least"]) rest[name] = Array.from(rest[name], Boolean);
  return rowsOf(rest, length, results);
}

/** `before_offsets`, `before_word` and `before_count` give each row `before: [{word, count}]`. */
function addNested(rows, reply, nest) {
  const { offsets, ...columns } = Object.fromEntries(
    Object.entries(reply)
      .filter(([name]) => name.startsWith(`${nest}_`))
      .map(([name, column]) => [name.slice(nest.length + 1), column]),
  );
  columns.word &&= columns.word.map((number) => reply.words[number]);
  const nested = rowsOf(columns, offsets.at(-1));
  rows.forEach((row, at) => {
    row[nest] = nested.slice(offsets[at], offsets[at + 1]);
  });
}

/** A reply to pairs marks no count. It says which kinds of count are exact at each length. */
function withPairBounds(row, { exact }) {
  const isShort = (length, found) =>
    exact[length] === "none" || (exact[length] === "found" && !found);
  const pair = { before: [], between: [], after: [], ...row };
  if (isShort(3, true)) {
    for (const context of [...pair.before, ...pair.between, ...pair.after]) context.atLeast = true;
  }
  const atLeast = {
    gaps: pair.gaps.map((count, gap) => isShort(gap + 2, gap === 0 && count > 0)),
    firstCount: isShort(1, pair.firstCount > 0),
    secondCount: isShort(1, pair.secondCount > 0),
  };
  return Object.values(atLeast).flat().includes(true) ? { ...pair, atLeast } : pair;
}

const camelCase = (name) =>
  name.includes("_") ? name.replace(/_(.)/g, (_, letter) => letter.toUpperCase()) : name;

const NAMED_BY_USERS = ["fields", "layers"];

function camelCased(value) {
  if (Array.isArray(value)) return value.map(camelCased);
  if (value === null || typeof value !== "object") return value;
  const renamed = {};
  for (const name in value) {
    renamed[camelCase(name)] = NAMED_BY_USERS.includes(name)
      ? value[name]
      : camelCased(value[name]);
  }
  return renamed;
}

const snakeCased = (options) =>
  Object.fromEntries(
    Object.entries(options).map(([name, value]) => [
      name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`),
      value,
    ]),
  );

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

/** The header's length, a JSON header, and arrays of integers, each from a multiple of 8 bytes. */
function readColumns(buffer) {
  let start = 4 + new DataView(buffer).getUint32(0, true);
  const { fields, columns } = parseExactly(new TextDecoder().decode(buffer.slice(4, start)));
  for (const { name, type, shape } of columns) {
    const size = shape.reduce((product, side) => product * side);
    const values = new (type === "int64" ? BigInt64Array : Int32Array)(buffer, start, size);
    fields[name] = type === "int64" ? Array.from(values, asNumberIfExact) : values;
    start += 8 * Math.ceil(values.byteLength / 8);
  }
  return fields;
}

const asNumberIfExact = (count) => (count <= Number.MAX_SAFE_INTEGER ? Number(count) : count);

/** JSON.parse would round a count beyond 2^53. */
function parseExactly(text) {
  if (!/[[,:]\d{16}/.test(text)) return JSON.parse(text);
  const marked = text.replace(/"(?:[^"\\]|\\.)*"|[\d.e+-]+/g, (token) =>
    /^\d+$/.test(token) && !Number.isSafeInteger(Number(token)) ? `{"bigint":"${token}"}` : token,
  );
  return JSON.parse(marked, (_, value) => (value?.bigint ? BigInt(value.bigint) : value));
}
