// The session: asking for the token, and clearing the page once it is gone.

import { amend, readAddress } from "./address.js";
import {
  forgetTokens,
  forgetVoidTokens,
  lastSignOut,
  recordSignOut,
  savedToken,
  saveToken,
  TOKEN_KEY,
} from "./credentials.js";
import { button, byId, fill, html } from "./dom.js";
import { forgetDrafts } from "./draft.js";
import { Failure } from "./task.js";

export { savedToken };

const ELSEWHERE = "You were signed out in another tab.";
const CHECK_EVERY_MS = 30_000;
// A cookie that changes raises no event.
const READ_COOKIE_EVERY_MS = 1000;

const otherTabs = new BroadcastChannel(TOKEN_KEY);
let page = { clear() {}, stop() {}, show() {} };
/** @type {Promise<void> | null} */
let asking = null;
let isSignedIn = false;
let seenSignOut = lastSignOut();

/**
 * @param {string} path A cheap route that needs the token.
 * @param {typeof page} actions `clear` takes away all that the server has said, `stop` ends
 * the requests under way, and `show` asks again.
 */
export function keepSession(path, actions) {
  page = actions;
  otherTabs.addEventListener("message", () => leave(ELSEWHERE));
  // The tab that finds a remembered token revoked forgets it for all.
  addEventListener("storage", ({ key, newValue }) => {
    followOtherPorts();
    if (key === TOKEN_KEY && !newValue && !savedToken()) signOut(ELSEWHERE);
  });
  const check = async () => {
    followOtherPorts();
    const token = savedToken();
    if (!token || document.hidden) return;
    const headers = { authorization: `Bearer ${token}` };
    const response = await fetch(path, { headers, cache: "no-store" }).catch(() => null);
    if (response?.status === 401 && token === savedToken()) signOut("Your token was revoked.");
  };
  setInterval(check, CHECK_EVERY_MS);
  setInterval(followOtherPorts, READ_COOKIE_EVERY_MS);
  document.addEventListener("visibilitychange", check);
  addEventListener("focus", check);
  addEventListener("pageshow", followOtherPorts);
  if (forgetVoidTokens() && !isNewlyOpened()) forgetQuery();
  showSession();
}

/** By a link, whose query is not that of whoever signed out. Back and a reload bring theirs. */
function isNewlyOpened() {
  const [arrival] = performance.getEntriesByType("navigation");
  return /** @type {PerformanceNavigationTiming | undefined} */ (arrival)?.type === "navigate";
}

function followOtherPorts() {
  if (lastSignOut() === seenSignOut) return;
  seenSignOut = lastSignOut();
  forgetVoidTokens();
  if (isSignedIn && !savedToken()) leave(ELSEWHERE);
}

/** @param {string} [why] Nobody is signed in. */
function showSession(why) {
  const leaveAll = () => {
    recordSignOut();
    otherTabs.postMessage("signed out");
    leave(`Signed out of all pages on ${location.hostname}, but of none on another host.`);
  };
  const signedOut = why && [html("span", { role: "status" }, why), button("Sign in", page.show)];
  isSignedIn = Boolean(savedToken());
  fill(byId("session"), isSignedIn ? button("Sign out", leaveAll) : signedOut);
}

/** Someone else may use the browser next, so the query goes too. @param {string} why */
function leave(why) {
  forgetQuery();
  signOut(why);
}

function forgetQuery() {
  amend(Object.fromEntries([...readAddress().keys()].map((name) => [name, null])));
  for (const form of document.forms) form.reset();
  for (const box of document.querySelectorAll("textarea")) box.value = "";
  forgetDrafts();
}

/** @param {string} why */
function signOut(why) {
  forget();
  page.stop();
  showSession(why);
}

function forget() {
  forgetTokens();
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
  saveToken(field.value.trim(), remember.checked);
  showSession();
  page.show();
}
