// The rider's page: who is signed in.

import { byId, say } from "../dom.js";
import { ask, paragraph } from "../form.js";
import { sentence } from "../format.js";
import { Api } from "../service/api.js";
import { memory } from "../storage.js";
import { canBeSent, removeTokenFromAddress, riderOf, tokenInAddress, tokenInText } from "../token.js";
import { startShift } from "./shift.js";

const phoneMemory = memory("localStorage");
/**
 * An iPhone gives a page on the home screen empty storage, and opens it at the address from which it was added. Only
 * its browser has this property, and it is false outside the home screen.
 */
const mustKeepAddress = "standalone" in navigator && navigator.standalone === false;
let session = new AbortController();

/** @param {string} [why] */
function signOut(why = "") {
  session.abort();
  phoneMemory.set("token", null);
  removeTokenFromAddress();
  say(byId("refusal"), why);
  byId("shift").hidden = true;
  byId("sign-in").hidden = false;
}

/** @param {string} token */
function signIn(token) {
  const rider = canBeSent(token) && riderOf(token);
  if (!rider) return signOut("That is not a rider's link, or part of it is missing.");
  session.abort();
  session = new AbortController();
  phoneMemory.set("token", token);
  if (!mustKeepAddress) removeTokenFromAddress();
  byId("sign-in").hidden = true;
  byId("shift").hidden = false;
  const api = new Api(token, session.signal, (problem) => signOut(`${sentence(problem)} Ask for a new code.`));
  const goOffDuty = startShift(api, rider);
  byId("sign-out").onclick = () => {
    const content = [paragraph("You go off duty, and need a new code to sign in again.")];
    const submit = () => goOffDuty().then(() => signOut());
    ask({ title: "Sign out?", content, confirm: "Sign out", isDestructive: true, submit }, api.signal);
  };
}

byId("sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  const field = byId("link", HTMLInputElement);
  signIn(tokenInText(field.value));
  field.value = "";
});
addEventListener("hashchange", () => {
  const token = tokenInAddress();
  if (token) signIn(token);
});

// On a home screen the address never changes, so a token that was pasted since is the newer.
const isOnHomeScreen = matchMedia("(display-mode: standalone)").matches;
const [saved, given] = [phoneMemory.get("token"), tokenInAddress()];
const token = isOnHomeScreen ? (saved ?? given) : (given ?? saved);
if (token) signIn(token);
else signOut();
