// Where the console's token comes from, and where it is kept.

import { byId, say } from "./dom.js";
import { memory } from "./storage.js";
import { canBeSent, removeTokenFromAddress, tokenInAddress, tokenInText } from "./token.js";

const dialog = byId("sign-in", HTMLDialogElement);
const field = byId("token", HTMLInputElement);

const tabMemory = memory("sessionStorage");

/** What is remembered for as long as one token is in use, such as the fleet and the view. */
export const sessionMemory = {
  /** @param {string} name */
  get: (name) => tabMemory.get("session")?.[name] ?? null,
  /** @type {(name: string, value: unknown) => boolean} */
  set: (name, value) => tabMemory.set("session", { ...tabMemory.get("session"), [name]: value }),
};

/** @param {string | null} token */
function keepToken(token) {
  if (token !== tabMemory.get("token")) tabMemory.set("session", null);
  tabMemory.set("token", token);
}

/**
 * Forgets the token and asks for another.
 * @param {string} [refusal] What was wrong with it.
 */
export function askForToken(refusal = "") {
  keepToken(null);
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
    if (!canBeSent(token)) return askForToken("That is not a token: it has spaces or unusual characters.");
    keepToken(token);
    dialog.close();
    use(token);
  };
  dialog.addEventListener("cancel", (event) => event.preventDefault());
  // Browsers let a second Escape through, and the page behind has no other way to ask.
  dialog.addEventListener("close", () => document.body.dataset.connection === "out" && dialog.showModal());
  dialog.addEventListener("submit", (event) => {
    event.preventDefault();
    accept(tokenInText(field.value));
    field.value = "";
  });
  addEventListener("hashchange", () => {
    const token = takeFromAddress();
    if (token) accept(token);
  });
  const token = takeFromAddress() ?? tabMemory.get("token");
  if (token) accept(token);
  else askForToken();
}

function takeFromAddress() {
  const token = tokenInAddress();
  if (token !== null) removeTokenFromAddress();
  return token;
}
