// The token: asking for it, keeping it, and clearing the page once it is gone.

import { button, byId, fill, html } from "./dom.js";
import { Failure } from "./task.js";

const KEY = "headcount-token";
const ELSEWHERE = "You were signed out in another tab.";
const CHECK_EVERY_MS = 30_000;

const otherTabs = new BroadcastChannel(KEY);
let page = { clear() {}, stop() {}, show() {} };
/** @type {Promise<void> | null} */
let asking = null;

export const savedToken = () => sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY);

/**
 * @param {string} path A cheap route that needs the token.
 * @param {typeof page} actions `clear` takes away all that the server has said, `stop` ends
 * the requests under way, and `show` asks again.
 */
export function keepSession(path, actions) {
  page = actions;
  otherTabs.addEventListener("message", () => signOut(ELSEWHERE));
  // The tab that finds a remembered token revoked forgets it for all.
  addEventListener("storage", ({ key, newValue }) => {
    if (key === KEY && !newValue && !savedToken()) signOut(ELSEWHERE);
  });
  const check = async () => {
    const token = savedToken();
    if (!token || document.hidden) return;
    const headers = { authorization: `Bearer ${token}` };
    const response = await fetch(path, { headers, cache: "no-store" }).catch(() => null);
    if (response?.status === 401 && token === savedToken()) signOut("Your token was revoked.");
  };
  setInterval(check, CHECK_EVERY_MS);
  document.addEventListener("visibilitychange", check);
  addEventListener("focus", check);
  showSession();
}

/** @param {string} [why] Nobody is signed in. */
function showSession(why) {
  const leave = () => {
    otherTabs.postMessage("signed out");
    signOut("Signed out.");
  };
  const signedOut = why && [html("span", { role: "status" }, why), button("Sign in", page.show)];
  fill(byId("session"), savedToken() ? button("Sign out", leave) : signedOut);
}

/** @param {string} why */
function signOut(why) {
  forget();
  page.stop();
  showSession(why);
}

function forget() {
  sessionStorage.removeItem(KEY);
  localStorage.removeItem(KEY);
  page.clear();
  showSession();
}

/** Requests that are refused together share one dialog. */
export function askForToken() {
  asking ??= showDialog().finally(() => {
    asking = null;
  });
  return asking;
}

async function showDialog() {
  const hint = savedToken()
    ? "That token is wrong, or was revoked."
    : "Whoever runs it can make you one.";
  forget();
  const pattern = "\\s*[!-~]+\\s*";
  const field = html("input", { type: "password", required: "", pattern, autocomplete: "off" });
  const remember = html("input", { type: "checkbox" });
  const actions = html(
    "div",
    { class: "row" },
    html("button", { class: "primary", value: "given" }, "Continue"),
    html("label", {}, remember, " Remember on this device"),
  );
  const dialog = html(
    "dialog",
    { "aria-labelledby": "token-title" },
    html(
      "form",
      { method: "dialog" },
      html("h2", { id: "token-title" }, "This server needs a token"),
      html("p", { class: "faint" }, hint),
      html("label", {}, "Token", field),
      actions,
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
  await new Promise((resolve) => dialog.addEventListener("close", resolve));
  dialog.remove();
  // Chromium can give the focus back without the caret, and then drops what is typed.
  const box = document.querySelector("textarea");
  box?.blur();
  box?.focus();
  if (!dialog.returnValue) {
    throw new Failure("This server needs a token.", button("Sign in", page.show));
  }
  (remember.checked ? localStorage : sessionStorage).setItem(KEY, field.value.trim());
  showSession();
  page.show();
}
