// Calling the service that served this page.

import { askForToken, savedToken } from "./session.js";
import { Failure } from "./task.js";

const TRIES = 4;
const NO_ANSWER = "The server did not answer. Check that it is running.";
const NOT_OURS =
  "Something other than Headcount answered, perhaps a login page. Reload this page to see it.";

/**
 * GET, or POST `body`, asking for a token if one is wanted. Any other status is the caller's.
 * @param {string} path @param {string | undefined} body @param {AbortSignal} signal
 */
export async function send(path, body, signal) {
  for (let tries = 1; ; tries += 1) {
    const token = savedToken();
    const headers = new Headers({ "content-type": "application/json" });
    if (token) headers.set("authorization", `Bearer ${token}`);
    const method = body === undefined ? "GET" : "POST";
    let response;
    let text;
    try {
      response = await fetch(path, {
        method,
        headers,
        body,
        signal,
        cache: "no-store",
        redirect: "manual",
      });
      text = await response.text();
    } catch {
      throw new Failure(NO_ANSWER);
    }
    const type = response.headers.get("content-type") ?? "";
    if (response.type === "opaqueredirect" || (type.includes("html") && response.status < 413)) {
      throw new Failure(NOT_OURS);
    }
    const pause = Number(response.headers.get("retry-after"));
    if (response.status === 401) {
      if (token === savedToken()) await askForToken();
    } else if (pause && tries < TRIES) {
      await new Promise((resume) => setTimeout(resume, 1000 * Math.min(pause, 5)));
    } else {
      return { status: response.status, text, isJson: type.includes("json") };
    }
  }
}

/**
 * The reply's JSON or text. A refusal is thrown with the server's code and position.
 * @param {string} path @param {object | undefined} fields @param {AbortSignal} signal
 * @returns {Promise<any>}
 */
export async function call(path, fields, signal) {
  const { status, text, isJson } = await send(path, JSON.stringify(fields), signal);
  signal.throwIfAborted();
  const reply = isJson ? parsed(text) : text;
  if (status === 200) return reply;
  const failure = new Failure(status >= 502 ? NO_ANSWER : `The server answered ${status}.`);
  throw Object.assign(failure, status === 413 && { code: "too_large" }, reply.error);
}

/** @param {string} text */
function parsed(text) {
  try {
    return JSON.parse(text, /\d{16}[,\]}]/.test(text) ? exactly : undefined);
  } catch {
    throw new Failure(NOT_OURS);
  }
}

/**
 * A count beyond 2^53 would be rounded as a Number.
 * @param {string} _key @param {unknown} value @param {{source?: string}} [context]
 */
function exactly(_key, value, context) {
  const isRounded = Number.isInteger(value) && !Number.isSafeInteger(value);
  return isRounded && context?.source?.match(/^\d+$/) ? BigInt(context.source) : value;
}
