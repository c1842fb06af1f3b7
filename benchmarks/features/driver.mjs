// Times the expression on each line of its input, with the client that its argument names.
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

const clients = new Map();

async function timed({ code, url, index, batch, wants_answer }) {
  const { Client } = await import(pathToFileURL(process.argv[2]));
  if (!clients.has(url)) clients.set(url, new Client(url, { index }));
  const call = new Function("client", "batch", `return ${code}`);
  const start = performance.now();
  const answer = await call(clients.get(url), batch);
  return { seconds: (performance.now() - start) / 1000, answer: wants_answer ? answer : null };
}

for await (const line of createInterface({ input: process.stdin })) {
  const reply = await timed(JSON.parse(line)).catch((error) => ({ error: String(error) }));
  console.log(JSON.stringify(reply));
}
