// Limiting every question to some documents. The address has a `where` for each FIELD=VALUE.

import { readAddress } from "../shared/address.js";
import { button, byId, fill, html } from "../shared/dom.js";
import { Task } from "../shared/task.js";

/**
 * @import {Changes} from "../shared/address.js"
 * @import {Client} from "../shared/client/headcount.js"
 * @import {Index, Reading} from "./types.js"
 */

const MOST_SUGGESTED = 500;
const NAMES_A_DATE = /(^|[^a-zA-Z])date|Date|DATE/;

/** A field's values are alternatives, and each field must have one. @returns {Reading["where"]} */
export function whereInAddress() {
  const where = new Map();
  for (const filter of readAddress().getAll("where")) {
    const [field, ...value] = filter.split("=");
    where.set(field, [...(where.get(field) ?? []), value.join("=")]);
  }
  return where.size ? Object.fromEntries(where) : undefined;
}

/** @param {Reading["where"]} where */
export const describeWhere = (where = {}) =>
  Object.entries(where)
    .map(([field, values]) => `${field} = ${values.join(" or ")}`)
    .join(" and ");

/** The stored fields, and those that dates give. @param {Index} index */
export function fieldsOf({ text }) {
  return (text?.fields ?? []).flatMap((field) => {
    if (NAMES_A_DATE.test(field)) return [field, `${field}.year`, `${field}.decade`];
    return /^year$/i.test(field) ? [field, `${field}.decade`] : [field];
  });
}

export class Filters {
  #field = byId("where-field", HTMLSelectElement);
  #value = byId("where-value", HTMLInputElement);
  #suggesting = new Task();
  #submit;

  /** @param {(changes: Changes) => void} submit */
  constructor(submit) {
    this.#submit = submit;
    // Choosing a suggested value is not typing, and needs no Enter.
    this.#value.addEventListener("input", (event) => {
      const { inputType } = /** @type {InputEvent} */ (event);
      if (!inputType || inputType === "insertReplacementText") submit({});
    });
  }

  /** What has been chosen and not yet asked. @returns {Changes} */
  take() {
    const value = this.#value.value.trim();
    if (!this.#field.value || !value) return {};
    const where = new Set(readAddress().getAll("where")).add(`${this.#field.value}=${value}`);
    this.#value.value = "";
    if (document.activeElement === this.#value) this.#field.focus();
    return { where: [...where], page: null };
  }

  /** @param {Index} index @param {Client} client */
  show(index, client) {
    const [fields, filters] = [fieldsOf(index), readAddress().getAll("where")];
    this.clear();
    byId("documents").hidden = !fields.length && !filters.length;
    fill(
      this.#field,
      new Option(filters.length ? "and…" : "all", ""),
      fields.map((field) => new Option(field)),
    );
    this.#field.onchange = () => this.#suggest(client);
    const chips = filters.map((filter) => {
      const others = filters.filter((other) => other !== filter);
      const label = filter.replace("=", " = ");
      return button(`${label} ×`, () => this.#submit({ where: others, page: null }), {
        class: "chip",
        "aria-label": `Remove ${label}`,
      });
    });
    fill(byId("filters"), chips);
  }

  clear() {
    this.#suggesting.stop();
    byId("documents").hidden = this.#value.hidden = true;
    this.#value.value = "";
    for (const id of ["where-field", "where-values", "filters"]) fill(byId(id));
  }

  /** @param {Client} client */
  #suggest(client) {
    const by = this.#field.value;
    this.#value.hidden = !by;
    this.#value.value = "";
    fill(byId("where-values"));
    if (!by) return;
    // Suggestions are only a help, so their status is not shown.
    this.#suggesting.run("", async (signal) => {
      const { name: index, fingerprint } = await client.info({ signal });
      const request = { queries: [], by, index, fingerprint };
      /** @type {{values: {value: string}[]}} */
      const { values } = await client.request("/v1/counts", request, { signal });
      const options = values.slice(0, MOST_SUGGESTED).map(({ value }) => html("option", { value }));
      fill(byId("where-values"), options);
    });
  }
}
