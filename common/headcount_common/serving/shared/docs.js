// The page at /docs: each route of the OpenAPI document, with its fields and an example to run.

import { connect, fetchSignedIn } from "./api.js";
import { fieldsForThisServer } from "./docs-examples.js";
import { button, byId, fill, html, note, table } from "./dom.js";
import { keepSession } from "./session.js";
import { Task } from "./task.js";

/**
 * @typedef {{$ref?: string, type?: string, description?: string, default?: unknown,
 *   enum?: string[], items?: Schema, anyOf?: Schema[], examples?: unknown[], required?: string[],
 *   properties?: Record<string, Schema>}} Schema
 * @typedef {{content?: Record<string, {schema?: Schema}>, description?: string}} Body
 * @typedef {{description?: string, requestBody?: Body, responses: Record<string, Body>,
 *   parameters?: {name: string, required: boolean, schema: Schema}[]}} Operation
 * @typedef {{paths: Record<string, Record<string, Operation>>,
 *   components: {schemas: Record<string, Schema>}}} OpenApi
 */

const LONGEST_REPLY_SHOWN = 20_000;
const [client, loading] = [connect(), new Task()];
/** @type {OpenApi} */
let api;

/** @param {Schema} schema @returns {Schema} */
const resolved = (schema) => api.components.schemas[schema.$ref?.split("/").at(-1) ?? ""] ?? schema;

/** @param {Body | undefined} body */
const schemaOf = (body) => body?.content?.["application/json"]?.schema;

/** @param {Schema} schema @returns {string} */
function typeOf(schema) {
  if (schema.anyOf) return [...new Set(schema.anyOf.map(typeOf))].join(" or ");
  if (schema.items) return `[${typeOf(schema.items)}]`;
  return schema.enum?.join(", ") ?? resolved(schema).type ?? "any";
}

/** A row for each field, and for those within it. @param {Schema} schema @returns {HTMLElement[]} */
function fieldRows(schema, prefix = "") {
  const { properties = {}, required = [] } = resolved(schema.items ?? schema);
  return Object.entries(properties).flatMap(([name, field]) => {
    const fallback =
      field.default === undefined ? "" : `; default ${JSON.stringify(field.default)}`;
    const row = html(
      "tr",
      {},
      html("th", { scope: "row" }, html("code", {}, prefix + name)),
      html(
        "td",
        { class: "faint" },
        typeOf(field),
        required.includes(name) ? "" : fallback || "; optional",
      ),
      html("td", {}, field.description),
    );
    return [row, ...fieldRows(field, `${prefix}${name}.`)];
  });
}

/** The fields that must be given, from the document's examples and this server's indexes.
 * @param {string} path @param {Schema} schema @param {AbortSignal} signal
 */
async function exampleOf(path, { examples, properties = {}, required = [] }, signal) {
  const fields = {
    ...Object.fromEntries(required.map((name) => [name, properties[name].examples?.[0]])),
    .../** @type {object} */ (examples?.[0]),
  };
  if (!properties.index && !properties.indexes) return fields;
  return { ...fields, ...(await fieldsForThisServer(path, Object.keys(properties), signal)) };
}

/** @param {string} path @param {string} method @param {Operation} operation */
function route(path, method, { description, requestBody, parameters = [], responses }) {
  /** @type {Schema} */
  const request = schemaOf(requestBody) ?? {
    properties: Object.fromEntries(parameters.map(({ name, schema }) => [name, schema])),
    required: parameters.filter(({ required }) => required).map(({ name }) => name),
  };
  const name = `${method.toUpperCase()} ${path}`;
  const example = html("textarea", {
    class: "code",
    "aria-label": `Example for ${name}`,
    spellcheck: "false",
  });
  const [task, answer] = [new Task(), html("pre", { class: "reply", tabindex: 0 })];
  /** @param {AbortSignal} signal */
  const prepare = async (signal) => {
    const fields = await exampleOf(path, request, signal);
    const pairs = Object.entries(fields).map(([field, value]) => [field, String(value)]);
    example.dataset.ours = requestBody
      ? JSON.stringify(fields)
      : new URLSearchParams(pairs).toString();
    example.value ||= example.dataset.ours;
  };
  /** @param {AbortSignal} signal */
  const run = async (signal) => {
    fill(answer);
    if (!example.value) await prepare(signal);
    const target = path.slice(1) + (requestBody ? "" : `?${example.value}`);
    const [headers, body] = [{ "content-type": "application/json" }, requestBody && example.value];
    const response = await fetchSignedIn(target, { method, headers, body, signal });
    fill(answer, `${response.status}\n${(await response.text()).slice(0, LONGEST_REPLY_SHOWN)}`);
  };
  /** @param {string} title @param {HTMLElement[]} rows */
  const fields = (title, rows) =>
    rows.length > 0 && table([title, "Type", "Meaning"], rows, "fields");
  const refusals = Object.entries(responses).filter(([status]) => status !== "200");
  const card = html(
    "details",
    { class: "card" },
    html("summary", {}, html("code", {}, name), " ", html("span", { class: "faint" }, description)),
    (requestBody || parameters.length > 0) && example,
    html(
      "div",
      { class: "row" },
      button("Run", () => task.run("Asking…", run), { class: "primary" }),
    ),
    task.element,
    answer,
    fields("Request", fieldRows(request)),
    fields("Reply", fieldRows(schemaOf(responses["200"]) ?? {})),
    note(refusals.map(([status, refusal]) => `${status}: ${refusal.description}`).join(" · ")),
  );
  card.addEventListener(
    "toggle",
    () => card.open && !example.value && task.run("Loading…", prepare),
  );
  return card;
}

function clear() {
  for (const reply of document.querySelectorAll(".reply")) reply.replaceChildren();
  // Examples name the indexes. One that the user has changed stays.
  for (const example of document.querySelectorAll("textarea")) {
    if (example.value === example.dataset.ours) example.value = "";
    delete example.dataset.ours;
  }
}

addEventListener("keydown", ({ key }) => {
  const card = document.activeElement?.closest("details");
  if (key !== "Escape" || !card) return;
  card.open = false;
  card.querySelector("summary")?.focus();
});

byId("status").append(loading.element);
loading.run("Loading…", async (signal) => {
  api = await client.request("/openapi.json", undefined, { signal });
  const probe = "/v1/indexes" in api.paths ? "v1/indexes" : "v1/model";
  const show = () =>
    loading.run("Signing in…", (signal) => client.request(`/${probe}`, undefined, { signal }));
  keepSession(probe, { clear, stop: () => loading.stop(), show });
  const routes = Object.entries(api.paths).map(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => route(path, method, operation)),
  );
  fill(byId("routes"), routes);
});
