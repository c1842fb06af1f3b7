// The count page: the form, the address that mirrors it, and the requests.

import { call, savedToken } from "../shared/api.js";
import { byId, download, formatNumber, html, readAddress, showOutcome, submitOnEnter, writeAddress } from "../shared/dom.js";
import { comparison, figure, fillerCharts } from "./charts.js";
import { asCurl, asPython, asSpreadsheet } from "./exports.js";

const SWITCHES = ["ignore_case", "tokenize", "literal"];
const DEFAULT_K = "10";
const PATTERNS_A_REQUEST = 1000;

let shown; // The request and the rows on the page, which the buttons export.

const typedLines = () => byId("patterns").value.split("\n").map((line) => line.trim().replace(/[ \t]+/g, " "));

function formToAddress() {
  const parameters = new URLSearchParams(typedLines().filter(Boolean).map((pattern) => ["q", pattern]));
  const { index, fingerprint } = byId("index").selectedOptions[0]?.dataset ?? {};
  if (index) parameters.set("index", index);
  if (fingerprint) parameters.set("fingerprint", fingerprint);
  if (byId("k").value !== DEFAULT_K) parameters.set("k", byId("k").value);
  for (const name of SWITCHES) if (byId(name).checked) parameters.set(name, "true");
  writeAddress(parameters);
}

function addressToForm() {
  const parameters = readAddress();
  byId("patterns").value = parameters.getAll("q").join("\n");
  const k = /^[1-9]\d{0,3}$/.test(parameters.get("k")) ? parameters.get("k") : DEFAULT_K;
  if (![...byId("k").options].some((option) => option.value === k)) byId("k").append(html("option", {}, k));
  byId("k").value = k;
  for (const name of SWITCHES) byId(name).checked = parameters.get(name) === "true";
}

/** List the indexes as they are now, and select the one that the address names. */
function chooseIndex(indexes) {
  const { index: name, fingerprint } = Object.fromEntries(readAddress());
  const chosen = indexes.find(
    (index) => (!name || index.name === name) && (fingerprint ? index.fingerprint === fingerprint : index.current),
  );
  const options = indexes.filter((index) => index.current || index === chosen).map((index) => {
    const option = new Option(index.current ? index.name : `${index.name} (older version)`, index.name, false, index === chosen);
    Object.assign(option.dataset, { index: index.name }, !index.current && { fingerprint: index.fingerprint });
    return option;
  });
  byId("index").replaceChildren(...options);
  byId("about").textContent = chosen ? describe(chosen) : "";
  if (chosen) return chosen;
  const wanted = [name, fingerprint].filter(Boolean).join(" ");
  throw new Error(wanted ? `This server has no index ${wanted} for you. Choose another.` : "This server has no index for you.");
}

function describe({ name, orders, words, lowercase, fingerprint }) {
  return [
    `${name}: ${formatNumber(words)} distinct words`,
    `patterns of ${Object.keys(orders).join(", ")} tokens`,
    lowercase ? "lower-cased" : "case kept",
    describePruning(Object.values(orders)),
    `fingerprint ${fingerprint}`,
  ].join(" · ");
}

function describePruning(orders) {
  if (orders.every((order) => order.exact === "all")) return "no cut-off";
  if (orders.some((order) => order.exact === "none")) return "summed from counts that lack rare n-grams";
  const cutOff = Math.max(...orders.map((order) => order.min_count));
  return `rare n-grams dropped${cutOff > 1 ? ` (cut-off up to ${formatNumber(cutOff)})` : ""}`;
}

async function ask(request, { fingerprint }, limits, signal) {
  const rows = [];
  let size = Math.min(PATTERNS_A_REQUEST, limits.max_queries);
  while (rows.length < request.queries.length) {
    const queries = request.queries.slice(rows.length, rows.length + size);
    try {
      const reply = await call("v1/top", { ...request, queries, fingerprint, explain: true }, signal);
      reply.results.forEach((result, i) =>
        rows.push({
          ...result,
          pattern: queries[i],
          atLeast: reply.at_least[i],
          fillersAtLeast: reply.fillers_at_least[i],
          reason: reply.reasons[i],
          tokens: reply.tokens?.[i],
        }));
    } catch (error) {
      if (["work_limit", "too_large"].includes(error.code) && queries.length > 1) {
        size = queries.length >> 1;
        continue;
      }
      const pattern = queries[error.position];
      if (pattern) error.message = `Line ${typedLines().indexOf(pattern) + 1}, “${pattern}”: ${error.message}.`;
      throw error;
    }
  }
  return rows;
}

function count() {
  return showOutcome(async (signal) => {
    const { indexes, limits } = await call("v1/indexes", undefined, signal);
    const index = chooseIndex(indexes);
    const queries = readAddress().getAll("q");
    const request = { queries, k: Number(byId("k").value), index: index.name };
    if (!index.current) request.fingerprint = index.fingerprint;
    if (byId("ignore_case").checked) request.ignore_case = true;
    // Each index offers the one switch that departs from its default.
    const [offered, other] = index.tokenizer ? ["literal", "tokenize"] : ["tokenize", "literal"];
    byId(offered).parentElement.hidden = false;
    byId(other).parentElement.hidden = true;
    if (byId(offered).checked) request.tokenize = offered === "tokenize";
    shown = { request, rows: await ask(request, index, limits, signal) };
    show(shown.rows);
  });
}

function show(rows) {
  byId("comparison").replaceChildren(rows.length > 1 ? comparison(rows) : "");
  byId("charts").replaceChildren(...fillerCharts(rows));
  byId("results").hidden = !rows.length;
  byId("examples").hidden = rows.length > 0;
  byId("code").hidden = true;
  byId("copied").textContent = "";
  byId("status").textContent = rows.slice(0, 3).map((row) => `${row.pattern}: ${figure(row.total, row.atLeast)}`).join("; ");
  document.title = rows.length ? `${rows[0].pattern} · Headcount` : "Headcount";
}

async function copy(write) {
  const server = new URL(".", location).href.replace(/\/$/, "");
  const code = write(shown.request, server, savedToken() !== null);
  Object.assign(byId("code"), { textContent: code, hidden: false });
  try {
    await navigator.clipboard.writeText(code);
    byId("copied").textContent = "Copied.";
  } catch {
    // Browsers keep the clipboard from pages that come over plain HTTP.
    getSelection().selectAllChildren(byId("code"));
    byId("copied").textContent = "Selected below; copy it from there.";
  }
}

byId("form").addEventListener("submit", (event) => {
  event.preventDefault();
  formToAddress();
  count();
});
byId("form").addEventListener("change", (event) => {
  if (event.target !== byId("patterns")) byId("form").requestSubmit();
});
byId("another").addEventListener("click", () => {
  byId("patterns").value = byId("patterns").value.replace(/(\S)\s*$/, "$1\n");
  byId("patterns").focus();
});
byId("download").addEventListener("click", () => download("counts.csv", "text/csv", asSpreadsheet(shown.rows)));
byId("curl").addEventListener("click", () => copy(asCurl));
byId("python").addEventListener("click", () => copy(asPython));
submitOnEnter(byId("patterns"));

function followAddress() {
  addressToForm();
  count();
}
addEventListener("popstate", followAddress);
followAddress();
