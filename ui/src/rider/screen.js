// The rider's offer and stops.

/** @import { Dispatch } from "../types.js" */
/** @import { Report } from "./outbox.js" */
/** @import { Work } from "./work.js" */

import { byId, h, patch } from "../dom.js";
import { facts } from "../facts.js";
import { distance, hourAndMinute, position } from "../format.js";
import { metresBetween } from "../map/geometry.js";
import { msUntil } from "../service/clock.js";
import { button, stopCard } from "./stop-card.js";
import { stopsLeft } from "./stops.js";
import { offersIn } from "./work.js";

/**
 * @param {Work} work
 * @param {Report[]} reports Shown as done, so that the rider can go on in a tunnel.
 * @param {boolean} isOnDuty
 */
export function showWork(work, reports, isOnDuty) {
  const offers = offersIn(work);
  const isAnswered = offers.some((offer) => reports.some(({ offer_id }) => offer_id === offer.offer_id));
  const cards = [
    ...(offers[0] ? [offerCard(offers[0], offers, isAnswered)] : []),
    ...work.handingOver.map(handoverCard),
    ...stopsLeft(work, reports).map((stop, index) => stopCard(stop, index + 1)),
  ];
  patch(byId("work"), cards.length > 0 ? cards : [h("p", { class: "idle" }, idleText(work, isOnDuty))]);
}

/** @param {string} orderId */
const handoverCard = (orderId) =>
  h(
    "section",
    { class: "card handover" },
    h("h2", {}, h("small", {}, `Order ${orderId}`), "Wait to hand it over"),
    h("p", {}, "Another rider is to collect it from you. Stay where you are: you get no offers until then."),
  );

/**
 * @param {Work} work
 * @param {boolean} isOnDuty
 */
function idleText(work, isOnDuty) {
  if (work.isSuspended) return "Your dispatcher has paused your offers.";
  return isOnDuty ? "Waiting for an offer. Keep this page open." : "You are off duty. Your position is not shared.";
}

/** @param {Dispatch} offer */
const secondsLeft = ({ offer_expires_at: expiry }) => (expiry ? Math.max(0, Math.ceil(msUntil(expiry) / 1000)) : 0);

/** @param {Work} work */
export const hasOpenOffer = (work) => offersIn(work).some((offer) => secondsLeft(offer) > 0);

/**
 * Orders that are offered together are answered together.
 * @param {Dispatch} first
 * @param {Dispatch[]} offers
 * @param {boolean} isAnswered
 */
function offerCard(first, offers, isAnswered) {
  const seconds = secondsLeft(first);
  const state = { "data-offer": first.offer_id ?? "", ...(isAnswered && { disabled: "" }) };
  /** @param {Dispatch} order */
  const summary = ({ restaurant_name, distance_m, handover, pickup, dropoff, ready_at }) =>
    facts({
      From: handover ? "Another rider" : (restaurant_name ?? position(pickup)),
      Pickup: distance_m != null && `${distance(distance_m)} from you`,
      "Drop-off": dropoff && `${distance(metresBetween(handover ?? pickup, dropoff))} further`,
      Ready: ready_at && hourAndMinute(ready_at),
    });
  return h(
    "section",
    { class: "card offer" },
    h(
      "div",
      { class: "about" },
      h("h2", { role: "alert" }, offers.length > 1 ? `Offer of ${offers.length} orders` : "New offer"),
      h("p", { id: "countdown", role: "timer" }, seconds > 0 ? `${seconds} s left` : "Time is up"),
      ...offers.map(summary),
    ),
    h(
      "div",
      { class: "doing" },
      button(isAnswered ? "Sending…" : "Accept", first.order_id, "accept", { class: "primary large", ...state }),
      button("Decline", first.order_id, "decline", state),
    ),
  );
}
