// The rider's offer and stops.

/** @import { Dispatch, Position, Stop } from "../types.js" */
/** @import { Report } from "./outbox.js" */
/** @import { Work } from "./work.js" */

import { byId, h, patch } from "../dom.js";
import { detailFacts, facts } from "../facts.js";
import { distance, hourAndMinute, position } from "../format.js";
import { metresBetween } from "../map/geometry.js";
import { msUntil } from "../service/clock.js";
import { offersIn } from "./work.js";

/**
 * @param {Work} work
 * @param {Report[]} reports Shown as done, so that the rider can go on in a tunnel.
 * @param {boolean} isOnDuty
 */
export function showWork(work, reports, isOnDuty) {
  /** @type {(orderId: string, ...verbs: string[]) => boolean} */
  const isReported = (orderId, ...verbs) =>
    reports.some((report) => report.orderId === orderId && verbs.includes(report.verb));
  const offers = offersIn(work);
  const isAnswered = offers.some(({ order_id }) => isReported(order_id, "accept", "decline"));
  const cards = offers[0] ? [offerCard(offers[0], offers, isAnswered)] : [];

  let number = 0;
  for (const stop of stopsOf(work)) {
    const order = work.orders.get(stop.order_id);
    if (!order || order.state === "offered" || isReported(stop.order_id, "release", "complete")) continue;
    const isCollected = order.state === "picked_up" || isReported(stop.order_id, "pickup");
    if (stop.action === "pickup" && isCollected) continue;
    number += 1;
    cards.push(stopCard(stop, order, number, isCollected));
  }
  patch(byId("work"), cards.length > 0 ? cards : [h("p", { class: "idle" }, idleText(work, isOnDuty))]);
}

/**
 * The trip's stops, and then any step that it has no stop for: an order with no drop-off is still reported delivered.
 * @param {Work} work
 * @returns {(Pick<Stop, "order_id" | "action"> & Partial<Stop>)[]}
 */
function stopsOf({ stops, orders }) {
  const actions = /** @type {const} */ (["pickup", "dropoff"]);
  const steps = [...orders.keys()].flatMap((order_id) => actions.map((action) => ({ order_id, action })));
  const unlisted = steps.filter(
    (step) => !stops.some((stop) => stop.order_id === step.order_id && stop.action === step.action),
  );
  return [...stops, ...unlisted];
}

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
  const state = isAnswered ? { disabled: "" } : undefined;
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

/**
 * @param {Pick<Stop, "action"> & Partial<Stop>} stop
 * @param {Dispatch} order
 * @param {number} number
 * @param {boolean} isCollected
 */
function stopCard({ action, eta }, order, number, isCollected) {
  const { order_id: id, handover, ready_at } = order;
  const isPickup = action === "pickup";
  const at = isPickup ? (handover ?? order.pickup) : order.dropoff;
  const source = handover ? "another rider" : order.restaurant_name;
  const heading = isPickup ? `Pick up${source ? ` from ${source}` : ""}` : "Deliver";
  const look = { class: number === 1 ? "primary large" : "large" };
  return h(
    "section",
    { class: number === 1 ? "card next" : "card" },
    h(
      "div",
      { class: "about" },
      h("h2", {}, h("small", {}, `Stop ${number} · order ${id}${eta ? ` · ${hourAndMinute(eta)}` : ""}`), heading),
      isPickup && ready_at && facts({ Ready: hourAndMinute(ready_at) }),
      // The details are often the customer's address, which must not be taken for the pickup's.
      isPickup && order.details && h("h3", {}, "The customer's order"),
      detailFacts(order.details),
    ),
    h(
      "div",
      { class: "doing" },
      h("div", { class: "controls" }, at && navigationLink(at), isPickup && button("Hand back", id, "release")),
      isPickup && button("Picked up", id, "pickup", look),
      !isPickup && isCollected && button("Delivered", id, "complete", look),
    ),
  );
}

/**
 * @param {string} label
 * @param {string} orderId
 * @param {string} verb
 * @param {Record<string, string>} [attributes]
 */
const button = (label, orderId, verb, attributes) =>
  h("button", { type: "button", "data-order": orderId, "data-verb": verb, ...attributes }, label);

/**
 * Opens the phone's own map app. Apple's has no `geo:` scheme.
 * @param {Position} at
 */
function navigationLink({ lat, lon }) {
  const isApple = /iPhone|iPad|Macintosh/.test(navigator.userAgent);
  const href = isApple ? `maps://?daddr=${lat},${lon}` : `geo:${lat},${lon}?q=${lat},${lon}`;
  return h("a", { class: "button", href }, "Navigate");
}
