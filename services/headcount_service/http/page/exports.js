// The results as a spreadsheet, and the request as code. A token stays text in each of them.

import { hasFillers } from "./charts.js";

export function asSpreadsheet(rows) {
  const bounded = rows.some((row) => row.atLeast);
  const marks = (...flags) => (bounded ? flags.map((atLeast) => (atLeast ? "at least" : "exact")) : []);
  const lines = rows.flatMap((row) =>
    hasFillers(row)
      ? row.top.map(({ fill, count }) => [row.pattern, row.total, fill.join(" "), count, "", ...marks(row.atLeast, row.fillersAtLeast)])
      : [[row.pattern, row.total, "", "", row.reason ?? "", ...marks(row.atLeast), ...(bounded ? [""] : [])]]);
  const header = ["pattern", "total", "filler", "filler count", "why zero"];
  if (bounded) header.push("total is", "filler count is");
  // Without the byte order mark, Excel does not read the file as UTF-8.
  return `\ufeff${[header, ...lines].map((line) => `${line.map(cell).join(",")}\r\n`).join("")}`;
}

function cell(value) {
  if (typeof value !== "string") return value;
  // A spreadsheet would run these as formulas, also after a semicolon where that is its separator.
  const text = value.replace(/(^|;)(?=[\s"]*[=+\-@])/g, "$1'");
  return `"${text.replaceAll('"', '""')}"`;
}

export function asCurl(request, server, needsToken) {
  const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;
  return [
    `curl ${quoted(`${server}/v1/top`)}`,
    needsToken && '-H "Authorization: Bearer $HEADCOUNT_TOKEN"',
    "-H 'Content-Type: application/json'",
    `-d ${quoted(JSON.stringify(request))}`,
  ].filter(Boolean).join(" \\\n  ");
}

export function asPython({ queries, k, index, fingerprint, ...switches }, server, needsToken) {
  const text = JSON.stringify;
  const version = fingerprint ? `, fingerprint=${text(fingerprint)}` : "";
  const options = Object.entries(switches).map(([name, on]) => `, ${name}=${on ? "True" : "False"}`).join("");
  return `from headcount_client import Client

patterns = [${queries.map((query) => text(query)).join(", ")}]
${needsToken ? "# The client reads your token from HEADCOUNT_TOKEN.\n" : ""}\
with Client(${text(server)}, index=${text(index)}${version}) as client:
    for pattern, result in zip(patterns, client.top(patterns, ${k}${options})):
        print(pattern, f"at least {result.total}" if result.at_least else result.total, result.top)
`;
}
