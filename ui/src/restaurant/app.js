// The restaurant's page: who is signed in.

import { checkBrowser } from "../browser.js";
import { byId, say } from "../dom.js";
import { ask, paragraph } from "../form.js";
import { t, translatePage } from "../language.js";
import { Api, hasStatus, restaurantPath } from "../service/api.js";
import { memory } from "../storage.js";
import { canBeSent, removeTokenFromAddress, restaurantOf, tokenInAddress, tokenInText } from "../token.js";
import { openKitchen } from "./kitchen.js";

const tabletMemory = memory("localStorage");
let session = new AbortController();

/** @param {string} [why] */
function signOut(why = "") {
  session.abort();
  tabletMemory.set("token", null);
  say(byId("refusal"), why);
  byId("kitchen").hidden = true;
  byId("sign-in").hidden = false;
}

/** @param {string} token */
function signIn(token) {
  const restaurant = canBeSent(token) && restaurantOf(token);
  if (!restaurant) return signOut(t("kitchen.notALink"));
  session.abort();
  session = new AbortController();
  tabletMemory.set("token", token);
  byId("sign-in").hidden = true;
  byId("kitchen").hidden = false;
  openKitchen(new Api(token, session.signal, () => signOut(t("signIn.ended"))), restaurant);
}

/**
 * An old link, in a message or a bookmark, must not sign a working tablet out.
 * @param {string} token
 */
async function openLink(token) {
  removeTokenFromAddress();
  const saved = tabletMemory.get("token");
  signIn(saved && !(await mayWork(token)) ? saved : token);
}

/** @param {string} token */
async function mayWork(token) {
  const restaurant = canBeSent(token) && restaurantOf(token);
  if (!restaurant) return false;
  const read = new Api(token, new AbortController().signal, () => {}).get(restaurantPath(restaurant.id));
  return read.then(Boolean, (error) => !hasStatus(error, 401));
}

function askToSignOut() {
  const question = { title: t("signOut.title"), content: [paragraph(t("kitchen.signOut"))], back: t("back") };
  const submit = async () => signOut();
  ask({ ...question, confirm: t("signOut.button"), isDestructive: true, submit }, session.signal);
}

function start() {
  byId("sign-out").addEventListener("click", askToSignOut);
  byId("sign-in").addEventListener("submit", (event) => {
    event.preventDefault();
    const field = byId("link", HTMLInputElement);
    openLink(tokenInText(field.value));
    field.value = "";
  });
  addEventListener("hashchange", () => {
    const token = tokenInAddress();
    if (token) openLink(token);
  });
  const [saved, given] = [tabletMemory.get("token"), tokenInAddress()];
  if (given) openLink(given);
  else if (saved) signIn(saved);
  else signOut();
}

translatePage();
if (checkBrowser()) start();
