// Run by test_other_languages.py, which starts the server and sets the environment.

import assert from "node:assert/strict";
import { test } from "node:test";

import { Client } from "../../clients/javascript/headcount.js";

const client = new Client(undefined, { index: "news" });

test("counts keep their order through repeats and chunks", async () => {
  const steps = [];
  const queries = ["raising * from", ["2", "*", "3"], "raising * from", "nope", ["2", null, "3"]];
  const counts = await client.counts(queries, { progress: (...step) => steps.push(step) });
  assert.deepEqual(counts, [8, 1, 8, 0, 2]);
  assert.deepEqual(steps, [
    [3, 4],
    [4, 4],
  ]);
  assert.deepEqual(await client.counts([]), []);
});

test("top and explain", async () => {
  const [result] = await client.top(["RAISING * from"], 1, { ignoreCase: true });
  assert.deepEqual(result, { total: 8, distinct: 5, top: [{ fill: ["money"], count: 3 }] });
  const [zero] = await client.explain(["door-handle"]);
  assert.match(zero.reason, /tokenized as “door - handle”/);
});

test("variants, rates and collocates", async () => {
  const [variants] = await client.variants(["raising *{0,1} money|funds"]);
  assert.deepEqual(variants.top[0], { fill: ["raising", "money"], count: 3 });
  const [rate] = await client.rates(["rais*"]);
  assert.equal(rate.perMillion, (1e6 * rate.count) / rate.wordTotal);
  const [found] = await client.collocates(["raising"], 1, { left: 0, right: 1, minCount: 2 });
  const score = 14 + Math.log2(6 / 11);
  assert.deepEqual(found.top, [{ word: "money", count: 3, wordCount: 3, score }]);
});

test("compare and keywords", async () => {
  const [[huge, news]] = await new Client().compare(["x"]);
  assert.deepEqual([huge.name, huge.perMillion, news.name, news.count], ["huge", 1e6, "news", 1]);
  const { keywords } = await client.keywords("news", 1, { index: "huge", minCount: 1 });
  assert.deepEqual([keywords[0].ngram, keywords[0].referenceCount], [["x"], 1]);
});

test("a comparison gives a zero's reason, and names what it left out", async () => {
  const found = await new Client().compare(["raising"]);
  assert.match(found[0][0].note, /no word “raising”/);
  assert.equal(found[0][1].note, undefined);
  assert.deepEqual(Object.keys(found.leftOut), ["broken"]);
  assert.equal((await client.compare(["raising"], { indexes: ["news"] })).leftOut, undefined);
});

test("a refused index gives its cause", async () => {
  const refused = { code: "damaged_index", message: /broken.*truncated/ };
  await assert.rejects(new Client(undefined, { index: "broken" }).counts(["a"]), refused);
});

test("a missing value is an error with its position, and no wildcard", async () => {
  for (const bad of [["in", NaN], ["in", undefined], ["in", ["a", NaN]], Array(2), undefined, 7]) {
    await assert.rejects(client.counts(["a", bad]), { code: "bad_field", position: 1 });
  }
  await assert.rejects(client.pairs([["raising", NaN]]), { code: "bad_field", position: 0 });
});

test("pairs", async () => {
  const [unknown, pair] = await client.pairs(
    [
      ["nope", "from"],
      ["raising", "from"],
    ],
    { k: 1 },
  );
  assert.deepEqual(unknown.gaps, [0, 0, 0, 0]);
  assert.deepEqual(pair, {
    gaps: [0, 8, 0, 0],
    firstCount: 8,
    secondCount: 8,
    before: [],
    between: [{ word: "money", count: 3 }],
    after: [],
  });
});

test("a count beyond 2^53 is exact", async () => {
  const huge = new Client(undefined, { index: "huge" });
  assert.deepEqual(await huge.counts(["x *", "x b"]), [9007199254740995n, 2]);
  const top = [
    { fill: ["a"], count: 9007199254740993n },
    { fill: ["b"], count: 2 },
  ];
  const [found] = await huge.top(["x *"], 5);
  assert.deepEqual(found, { total: 9007199254740995n, distinct: 2, top, atLeast: true });
  const [rate] = await client.rates(["raising"]);
  const beside = await new Client().compare(["x *", "raising"]);
  assert.deepEqual(
    [beside[0][0].count, beside[1][1].perMillion],
    [9007199254740995n, rate.perMillion],
  );
});

test("a body past the limit is split", async () => {
  const padded = ["raising", "money", "debt"].map((word) => word.padEnd(500));
  assert.deepEqual(await client.counts(padded), [8, 3, 3]);
});

test("calls past the limit in flight wait their turn", async () => {
  const calls = Array.from({ length: 4 }, () => client.counts(["raising * from"]));
  assert.deepEqual(await Promise.all(calls), [[8], [8], [8], [8]]);
});

test("errors give the code and the caller's position", async () => {
  const bad = ["a", "a", "b", "c", "a b c d e f"];
  await assert.rejects(client.counts(bad), { code: "bad_query", position: 4 });
  await assert.rejects(new Client().info(), { code: "index_needed" });
  await assert.rejects(new Client(undefined, { token: "wrong" }).info(), { code: "bad_token" });
  await assert.rejects(client.counts(["a"], { signal: AbortSignal.abort() }), {
    name: "AbortError",
  });
});

test("a report costs a bad item only itself, through repeats and chunks", async () => {
  const [long, large] = ["a b c d e f", "raising".padEnd(2000)];
  const queries = ["raising", long, NaN, "nope", "debt", large, long, "money", null];
  const found = await client.counts(queries, { errors: "report" });
  assert.deepEqual([...found], [8, null, null, 0, 3, null, null, 3, null]);
  assert.deepEqual(
    found.errors.map(({ position, code }) => `${position} ${code}`),
    ["1 bad_query", "2 bad_field", "5 too_large", "6 bad_query", "8 bad_field"],
  );
  assert.match(found.errors[0].message, /^the pattern has length 6/);
  await assert.rejects(client.counts(["a", large]), { code: "too_large", position: 1 });
  const pairs = await client.pairs(["ab", ["raising", "from"]], { errors: "report" });
  assert.deepEqual([pairs[0], pairs[1].gaps, pairs.errors.length], [null, [0, 8, 0, 0], 1]);
  const cut = await client.counts(["😀".slice(0, 1), "debt"], { errors: "report" });
  assert.deepEqual([...cut, cut.errors[0].code], [null, 3, "bad_field"]);
  assert.deepEqual((await client.counts([], { errors: "report" })).errors, []);
});

test("an option that the route lacks is refused, even in a report", async () => {
  const options = { ignorecase: true, errors: "report" };
  await assert.rejects(client.counts(["a"], options), { code: "bad_field", message: /ignorecase/ });
});
