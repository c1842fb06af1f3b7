// Calling the service that served this page, and asking for a token when it wants one.

import { html } from "./dom.js";

const KEY = "headcount-token";
const TRIES = 4;

export const savedToken = () => sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY);

/** GET, or POST `fields`. A refusal is thrown with the server's code and position. */
export async function call(path, fields, signal) {
  for (let tries = 1; ; tries += 1) {
    const token = savedToken();
    const response = await fetch(path, {
      method: fields ? "POST" : "GET",
      headers: { "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }) },
      body: JSON.stringify(fields),
      signal,
    }).catch(() => {
      throw new Error("The server did not answer. Check that it is running, and try again.");
    });
    if (response.ok) {
      const text = await response.text();
      return response.headers.get("content-type").includes("json") ? JSON.parse(text, exactly) : text;
    }
    if (response.status === 401) {
      await askForToken(token !== null);
    } else if (response.headers.has("retry-after") && tries < TRIES) {
      await new Promise((resume) => setTimeout(resume, 1000 * response.headers.get("retry-after")));
    } else {
      const { error } = await response.json().catch(() => ({}));
      throw Object.assign(new Error(`The server answered ${response.status}.`), error);
    }
  }
}

/** A count beyond 2^53 would be rounded as a Number. */
function exactly(key, value, context) {
  const isRounded = Number.isInteger(value) && !Number.isSafeInteger(value);
  return isRounded && /^\d+$/.test(context?.source) ? BigInt(context.source) : value;
}

function askForToken(wasRefused) {
  sessionStorage.removeItem(KEY);
  localStorage.removeItem(KEY);
  const field = html("input", { type: "password", required: "", pattern: "\\s*[!-~]+\\s*", autocomplete: "off" });
  const remember = html("input", { type: "checkbox" });
  const note = wasRefused ? "That token is wrong, or was revoked." : "Whoever runs it can make you one.";
  const dialog = html("dialog", { "aria-labelledby": "token-title" },
    html("form", { method: "dialog" },
      html("h2", { id: "token-title" }, "This server needs a token"),
      html("p", { class: "faint" }, note),
      html("label", {}, "Token", field),
      html("div", { class: "row" },
        html("button", { class: "primary", value: "given" }, "Continue"),
        html("label", {}, remember, " Remember on this device"))));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve, reject) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      // Chromium can give the focus back without the caret, and then drops what is typed.
      document.activeElement.blur();
      document.querySelector("[autofocus]").focus();
      if (!dialog.returnValue) return reject(new Error("This server needs a token. Ask again to enter one."));
      (remember.checked ? localStorage : sessionStorage).setItem(KEY, field.value.trim());
      resolve();
    });
  });
}
