// The client for the service that served this page.

import { Client } from "./client/headcount.js";
import { askForToken, savedToken } from "./session.js";
import { Failure } from "./task.js";

// Under a second of pauses if the server is down: a person is waiting, and can try again.
const RETRIES = 3;
const NOT_OURS =
  "Something other than Headcount answered, perhaps a login page. Reload this page to see it.";

/** @param {{index?: string, fingerprint?: string}} version */
export function connect({ index, fingerprint } = {}) {
  const options = { index, fingerprint, retries: RETRIES, fetch: fetchSignedIn };
  return new Client(new URL(".", location.href), options);
}

/**
 * `fetch` with the token, which is asked for if the server wants one.
 * @param {string} address @param {RequestInit} request
 */
export async function fetchSignedIn(address, request) {
  for (;;) {
    const token = savedToken();
    const headers = new Headers(request.headers);
    if (token) headers.set("authorization", `Bearer ${token}`);
    const manner = /** @type {const} */ ({ cache: "no-store", redirect: "manual" });
    const response = await fetch(address, { ...request, ...manner, headers });
    const isPage = response.headers.get("content-type")?.includes("html") && response.status < 413;
    if (isPage || response.type === "opaqueredirect") throw new Failure(NOT_OURS);
    if (response.status !== 401) return response;
    if (token === savedToken()) await askForToken();
  }
}
