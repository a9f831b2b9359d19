// The customer's page. Its token stays in the address, so that the link can be reloaded or passed on.

/** @import { Progress, State } from "../types.js" */

import { byId, patch, say } from "../dom.js";
import { stepBar } from "../facts.js";
import { clock, distance, hourAndMinute } from "../format.js";
import { metresBetween } from "../map/geometry.js";
import { Api, hasStatus } from "../service/api.js";
import { lastAnswerAt, msUntil } from "../service/clock.js";
import { poll } from "../service/poll.js";
import { canBeSent, tokenInAddress } from "../token.js";
import { showPicture } from "./picture.js";

const READ_EVERY_MS = 5000;
const STEPS = ["Received", "Accepted", "On its way", "Delivered"];

/** @type {Record<State, {heading: string, step: number, isClosed?: boolean}>} */
const STATES = {
  searching: { heading: "Finding you a rider", step: 0 },
  offered: { heading: "Finding you a rider", step: 0 },
  assigned: { heading: "A rider is collecting your order", step: 1 },
  picked_up: { heading: "Your order is on its way", step: 2 },
  returning: { heading: "Your order could not be delivered", step: -1 },
  failed: { heading: "Your order could not be delivered", step: -1, isClosed: true },
  completed: { heading: "Your order has been delivered", step: 3, isClosed: true },
  cancelled: { heading: "Your order was cancelled", step: -1, isClosed: true },
  expired: { heading: "No rider could be found for your order", step: -1, isClosed: true },
};

const following = new AbortController();
/** A closed order is still followed while its link lasts, since a dispatcher may reopen it. */
let isClosed = false;

/** @param {Progress} progress */
function show(progress) {
  const { state, dropoff_eta, code } = progress;
  const { heading, step } = STATES[state];
  isClosed = Boolean(STATES[state].isClosed);
  const isAtDoor = state === "picked_up" && Boolean(progress.arrived_at_dropoff);
  const isComing = !isClosed && state !== "returning";
  say(byId("state"), isAtDoor ? "Your rider has arrived" : heading);
  say(byId("eta"), dropoff_eta && isComing && !isAtDoor ? etaText(dropoff_eta) : "");
  say(byId("remark"), remark(progress));
  say(byId("code"), code ?? "");
  byId("door").hidden = !code || !isComing;
  patch(byId("steps"), step >= 0 ? [stepBar(STEPS, step)] : []);
  showPicture(isComing ? progress : null);
  say(byId("trouble"), "");
}

/** @param {Progress} progress */
function remark({ state, dropoff, rider_position, arrived_at_pickup, arrived_at_dropoff }) {
  if (state === "returning") return "It is on its way back. If you still want it, contact the shop now.";
  if (state === "failed") return "Contact the shop that you ordered from.";
  if (state === "assigned" && arrived_at_pickup) return "Your rider is at the pickup.";
  if (state !== "picked_up") return "";
  if (arrived_at_dropoff) return `At your address since ${hourAndMinute(arrived_at_dropoff)}.`;
  return rider_position && dropoff ? `Your rider is ${distance(metresBetween(rider_position, dropoff))} away.` : "";
}

/** @param {string} eta */
function etaText(eta) {
  const minutes = Math.round(msUntil(eta) / 60_000);
  return minutes < 1 ? "Arriving now" : `About ${minutes} min, at ${hourAndMinute(eta)}`;
}

function showEnded() {
  following.abort();
  // How the order ended is worth more to its customer than that the link has.
  if (isClosed) return;
  say(byId("state"), "This link no longer works");
  say(byId("remark"), "A link ends 15 minutes after its order does. If yours is under way, ask for the link again.");
  for (const id of ["eta", "door", "trouble", "steps", "picture"]) byId(id).hidden = true;
}

/** @param {unknown} error */
function showTrouble(error) {
  if (hasStatus(error, 403)) return showEnded();
  const since = lastAnswerAt() ? ` since ${clock(lastAnswerAt())}` : "";
  if (error && !isClosed) say(byId("trouble"), `Not updated${since}. Trying again…`);
}

// Another link, opened in this tab, changes only the fragment.
addEventListener("hashchange", () => location.reload());

const token = tokenInAddress();
if (token && canBeSent(token)) {
  const { signal } = following;
  const api = new Api(token, signal, showEnded);
  poll({ signal, report: (_, error) => showTrouble(error) }, READ_EVERY_MS, async () =>
    show(await api.get("v1/follow")),
  );
} else {
  showEnded();
}
