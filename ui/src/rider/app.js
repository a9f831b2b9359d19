// The rider's page: who is signed in.

/** @import { Shift } from "./shift.js" */

import { checkBrowser } from "../browser.js";
import { byId, h, say } from "../dom.js";
import { prepareFormats, t, translatePage } from "../language.js";
import { Api, hasStatus } from "../service/api.js";
import { memory } from "../storage.js";
import { canBeSent, removeTokenFromAddress, riderOf, tokenInAddress, tokenInText } from "../token.js";
import { isApplePhone, isOnHomeScreen } from "./device.js";
import { installWorker } from "./notifications.js";
import { startShift } from "./shift.js";
import { readWork } from "./work.js";

const RECHECK_MS = 3000;

const phoneMemory = memory("localStorage");
/** An iPhone gives a page on the home screen empty storage, and opens it at the address from which it was added. */
const mustKeepAddress = isApplePhone && !isOnHomeScreen;
/** @type {{token: string, shift: Shift, session: AbortController} | undefined} */
let current;
/** The link that was opened last, while it is being checked. */
let candidate = "";

function showTokenInAddress() {
  if (current && mustKeepAddress) history.replaceState(null, "", `#token=${current.token}`);
  else removeTokenFromAddress();
}

/** @param {string} [why] */
function showSignIn(why = "") {
  current?.session.abort();
  current?.shift.forget();
  current = undefined;
  phoneMemory.set("token", null);
  showTokenInAddress();
  say(byId("refusal"), why);
  byId("shift").hidden = true;
  byId("sign-in").hidden = false;
}

/**
 * @param {string} token
 * @param {string} ifRefused What to say if the service has not once taken it.
 */
function signIn(token, ifRefused) {
  const rider = riderOf(token);
  if (!rider) return showSignIn(t("signIn.notALink"));
  current?.session.abort();
  if (current && JSON.stringify(riderOf(current.token)) !== JSON.stringify(rider)) current.shift.forget();
  phoneMemory.set("token", token);
  byId("sign-in").hidden = true;
  byId("shift").hidden = false;
  const session = new AbortController();
  const api = new Api(token, session.signal, () => showSignIn(shift.hasRead() ? t("signIn.ended") : ifRefused));
  const shift = startShift(api, rider, showSignIn);
  current = { token, shift, session };
  showTokenInAddress();
}

/**
 * A link takes the place of a sign-in only once the service has taken it.
 * @param {string} token
 */
async function openLink(token) {
  const rider = canBeSent(token) && riderOf(token);
  if (!current) return rider ? signIn(token, t("signIn.badLink")) : showSignIn(t("signIn.notALink"));
  showTokenInAddress();
  if (token === current.token) return;
  if (!rider) return current.shift.tellOfBadLink();
  candidate = token;
  try {
    await readWork(new Api(token, new AbortController().signal, () => {}), rider);
    if (candidate === token) signIn(token, t("signIn.ended"));
  } catch (error) {
    if ([401, 403, 404].some((status) => hasStatus(error, status))) current?.shift.tellOfBadLink();
    else setTimeout(() => candidate === token && openLink(token), RECHECK_MS);
  }
}

/** The address of a page on a home screen never changes, so its token counts only once, or no sign-out would last. */
function takeTokenFromAddress() {
  const token = tokenInAddress();
  if (!token || !isOnHomeScreen) return token;
  // The end of its signature tells it from any other, and signs nobody in.
  const ending = token.slice(-12);
  const isUsed = phoneMemory.get("used-address") === ending;
  phoneMemory.set("used-address", ending);
  return isUsed ? null : token;
}

/** Another tab of this page has its own copy of what the phone remembers, and must not write an old one back. */
function reloadAfterOtherTabs() {
  let isOutdated = false;
  addEventListener("storage", ({ key }) => (isOutdated ||= document.hidden && phoneMemory.owns(key)));
  document.addEventListener("visibilitychange", () => isOutdated && !document.hidden && location.reload());
}

function start() {
  // Chromium installs only a manifest that has a `start_url`, and on an iPhone that would drop the token.
  const manifest = isApplePhone ? "ui/rider/manifest-iphone.json" : "ui/rider/manifest.json";
  document.head.append(h("link", { rel: "manifest", href: manifest }));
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
  reloadAfterOtherTabs();

  const [saved, given] = [phoneMemory.get("token"), takeTokenFromAddress()];
  if (saved) signIn(saved, t("signIn.ended"));
  if (given) openLink(given);
  else if (!saved) showSignIn();
  setTimeout(prepareFormats);
  installWorker();
}

translatePage();
if (checkBrowser()) start();
