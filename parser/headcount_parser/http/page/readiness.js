// Why a parse does not come. The client's own error would blame the parser for its count service.

import { asSentence } from "../shared/dom.js";
import { Failure } from "../shared/task.js";

const PATIENCE_MS = 1000;

/** What the service says is in its way, if anything. @param {AbortSignal} signal @returns {Promise<string | null>} */
async function obstacle(signal) {
  try {
    const { error } = await (await fetch("readyz", { signal, cache: "no-store" })).json();
    return error ? asSentence(error.message) : null;
  } catch {
    return null;
  }
}

/**
 * @template Reply
 * @param {Promise<Reply>} request @param {AbortSignal} signal @param {(label: string) => void} say
 */
export async function explainingDelay(request, signal, say) {
  const timer = setTimeout(async () => {
    const cause = await obstacle(signal);
    if (cause) say(`${cause} Still trying…`);
  }, PATIENCE_MS);
  try {
    return await request;
  } catch (error) {
    const { code } = /** @type {{code?: string}} */ (error);
    const cause = code === "unavailable" && (await obstacle(signal));
    throw cause ? new Failure(`${cause} If that lasts, tell whoever runs the server.`) : error;
  } finally {
    clearTimeout(timer);
  }
}
