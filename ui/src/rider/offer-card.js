// An offer: where it goes, how long it all takes, and the time that is left to answer.

/** @import { Dispatch, Position } from "../types.js" */
/** @import { Report } from "./outbox.js" */
/** @import { Work } from "./work.js" */

import { h } from "../dom.js";
import { distanceText, durationText, moneyText, promiseText, secondsText, t, timeText } from "../language.js";
import { msUntil } from "../service/clock.js";
import { fit, lineThrough, mark, svg } from "../sketch.js";
import { button } from "./button.js";
import { wayText } from "./way.js";
import { offersIn, ofOrder } from "./work.js";

const SKETCH = { side: 96, margin: 12 };
/** With no signal, the service cannot say that it has gone. */
const SHOWN_AFTER_END_S = 5;

/** @param {Dispatch} offer */
const secondsLeft = ({ offer_expires_at: expiry }) => (expiry ? Math.ceil(msUntil(expiry) / 1000) : 0);

/** @type {(offer: Dispatch, reports: Report[]) => Report | undefined} */
const answerTo = (offer, reports) => reports.find(({ offer_id }) => offer_id === offer.offer_id);

/** @type {(work: Work, reports: Report[]) => boolean} */
export const hasOpenOffer = (work, reports) =>
  offersIn(work).some((offer) => secondsLeft(offer) > 0 && !answerTo(offer, reports));

/**
 * One card or none, since orders that are offered together are answered together.
 * @param {Work} work
 * @param {Report[]} reports
 * @param {Position | undefined} position
 */
export function offerCards(work, reports, position) {
  const offers = offersIn(work);
  const [first] = offers;
  if (!first) return [];
  const [seconds, answer] = [secondsLeft(first), answerTo(first, reports)];
  if (seconds < -SHOWN_AFTER_END_S || answer?.verb === "decline") return [];
  const data = { order: first.order_id, offer: first.offer_id ?? "" };
  const state = (answer || seconds <= 0) && { disabled: "" };
  const lastEta = work.stops.findLast((stop) => ofOrder(offers, stop.order_id))?.eta;
  const total = lastEta && h("b", {}, t("offer.total", { duration: durationText(msUntil(lastEta)) }));
  const card = h(
    "section",
    { class: "card offer" },
    h("h2", { role: "alert" }, t(offers.length > 1 ? "offer.several" : "offer.one", { count: offers.length })),
    h("p", { id: "countdown", role: "timer" }, seconds > 0 ? secondsText(seconds) : t("offer.over")),
    h("div", { class: "about" }, total, ...offers.map(summary)),
    sketch(work, position),
    h(
      "div",
      { class: "answers" },
      button(t("offer.decline"), { verb: "decline", ...data }, { ...state }),
      button(t(answer ? "offer.sending" : "offer.accept"), { verb: "accept", ...data }, { class: "primary", ...state }),
    ),
  );
  return [card];
}

/** @param {Dispatch} order */
function summary(order) {
  const { restaurant_name, distance_m, handover, pickup, dropoff, ready_at, cash_due, currency } = order;
  const place = handover ? t("stop.anotherRider") : (restaurant_name ?? t("stop.thePickup"));
  const lines = [
    distance_m == null ? place : t("offer.pickup", { place, distance: distanceText(distance_m) }),
    dropoff && t("offer.dropoff", { way: wayText(handover ?? pickup, dropoff) }),
    ready_at && msUntil(ready_at) > 0 && t("offer.ready", { time: timeText(ready_at) }),
    promiseText(order),
    cash_due ? t("stop.collect", { amount: moneyText(cash_due, currency) }) : "",
  ];
  return h("ul", {}, ...lines.map((line) => line && h("li", {}, line)));
}

/**
 * The whole trip, with the offer in it.
 * @param {Work} work
 * @param {Position | undefined} position
 */
function sketch({ stops }, position) {
  const places = [...(position ? [{ ...position, action: "rider" }] : []), ...stops];
  if (places.length === 0) return undefined;
  const project = fit(places, SKETCH);
  return svg(
    "svg",
    { viewBox: `0 0 ${SKETCH.side} ${SKETCH.side}`, "aria-hidden": "true" },
    svg("path", { class: "route", d: lineThrough(places.map(project)) }),
    ...places.map((place) => mark(place.action, project(place), 0.7)),
  );
}
