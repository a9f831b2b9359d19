// Where the token comes from, and where it is kept.

import { byId, say } from "./dom.js";

const dialog = byId("sign-in", HTMLDialogElement);
const field = byId("token", HTMLInputElement);

/**
 * Reads, or with a value writes, what this tab remembers. A browser may deny storage, which costs only the memory.
 * @param {"token" | "fleet"} name
 * @param {string} [value]
 */
export function remembered(name, value) {
  const key = `nearhand:${location.pathname}:${name}`;
  try {
    if (value) sessionStorage.setItem(key, value);
    else if (value === "") sessionStorage.removeItem(key);
    return sessionStorage.getItem(key);
  } catch {
    return null;
  }
}

/**
 * Forgets the token and asks for another.
 * @param {string} [refusal] What was wrong with it.
 */
export function askForToken(refusal = "") {
  remembered("token", "");
  say(byId("refusal"), refusal);
  if (!dialog.open) dialog.showModal();
}

/**
 * Calls `use` with each token that arrives: from the address, from before a reload, or from the prompt.
 * @param {(token: string) => void} use
 */
export function onToken(use) {
  /** @param {string} token */
  const accept = (token) => {
    // fetch() throws on a header that is not plain text, which would pass for a lost connection.
    if (!/^[!-~]+$/.test(token)) return askForToken("That is not a token: it has spaces or unusual characters.");
    remembered("token", token);
    dialog.close();
    use(token);
  };
  dialog.addEventListener("cancel", (event) => event.preventDefault());
  // Browsers let a second Escape through, and the page behind has no other way to ask.
  dialog.addEventListener("close", () => document.body.dataset.connection === "out" && dialog.showModal());
  dialog.addEventListener("submit", (event) => {
    event.preventDefault();
    accept(field.value.trim().replace(/^Bearer\s+/i, ""));
    field.value = "";
  });
  addEventListener("hashchange", () => {
    const token = takeFromAddress();
    if (token) accept(token);
  });
  const token = takeFromAddress() ?? remembered("token");
  if (token) accept(token);
  else askForToken();
}

/** Removes the token from the address, where it would be bookmarked or shared. */
function takeFromAddress() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token !== null) history.replaceState(null, "", location.pathname + location.search);
  return token;
}
