// Where the token is kept. Each port of a host has its own storage, but all share their cookies.
// So a cookie names the host's last sign-out, and a token that was given before that is void.

export const TOKEN_KEY = "headcount-token";
const GIVEN_AFTER_KEY = "headcount-token-given-after";
const COOKIE = "headcount-sign-out";
// Browsers keep a cookie no longer.
const COOKIE_SECONDS = 400 * 24 * 60 * 60;
const STORAGES = [sessionStorage, localStorage];

export const lastSignOut = () => document.cookie.match(`(?:^|; )${COOKIE}=([^;]*)`)?.[1] ?? "";

export function recordSignOut() {
  // biome-ignore lint/suspicious/noDocumentCookie: cookieStore needs HTTPS, which a lab may lack.
  document.cookie = `${COOKIE}=${Date.now()}; path=/; max-age=${COOKIE_SECONDS}; samesite=strict`;
}

/** @param {Storage} storage */
function hasVoidToken(storage) {
  const last = lastSignOut();
  return Boolean(storage.getItem(TOKEN_KEY) && last && last !== storage.getItem(GIVEN_AFTER_KEY));
}

export function savedToken() {
  const valid = STORAGES.filter((storage) => !hasVoidToken(storage));
  return valid.map((storage) => storage.getItem(TOKEN_KEY)).find(Boolean) ?? null;
}

/** @param {string} token @param {boolean} isRemembered On the device, and not only for the tab. */
export function saveToken(token, isRemembered) {
  const storage = isRemembered ? localStorage : sessionStorage;
  storage.setItem(GIVEN_AFTER_KEY, lastSignOut());
  storage.setItem(TOKEN_KEY, token);
}

/** @param {Storage[]} storages */
export function forgetTokens(storages = STORAGES) {
  for (const storage of storages) {
    storage.removeItem(TOKEN_KEY);
    storage.removeItem(GIVEN_AFTER_KEY);
  }
}

/** @returns {boolean} Whether there were any. */
export function forgetVoidTokens() {
  const holders = STORAGES.filter(hasVoidToken);
  forgetTokens(holders);
  return holders.length > 0;
}
