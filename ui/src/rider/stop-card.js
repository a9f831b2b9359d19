// One stop on the rider's screen.

/** @import { Child } from "../dom.js" */
/** @import { Dispatch, Position } from "../types.js" */
/** @import { StopLeft } from "./stops.js" */
/** @import { Work } from "./work.js" */

import { h } from "../dom.js";
import { detailFacts, facts, phoneLink } from "../facts.js";
import { moneyText, promiseText, t, timeText } from "../language.js";
import { metresBetween } from "../map/geometry.js";
import { button } from "./button.js";
import { needsAnswers } from "./questions.js";
import { wayText } from "./way.js";
import { ofOrder, otherRiderOf, placeOf } from "./work.js";

/** A longer id is smaller, and wraps. */
const LONGEST_SHORT_ID = 12;

/** @param {string} orderId */
export const bagLabel = (orderId) => h("p", { class: orderId.length > LONGEST_SHORT_ID ? "bag long" : "bag" }, orderId);

/**
 * @param {StopLeft} stop
 * @param {number} number From 1.
 * @param {{work: Work, position: Position | undefined}} rider
 */
export function stopCard(stop, number, { work, position }) {
  const { order, action, eta, isDue } = stop;
  const isNext = number === 1;
  const where = { [t("stop.place")]: placeText(placeOf(order, action), position, work) };
  const { heading, about } = describe(stop, where, work);
  const data = { order: order.order_id, stop: action };
  const when = [t("stop.number", { number }), eta && timeText(eta), order.priority === "high" && t("stop.urgent")];
  return h(
    "section",
    { class: isNext ? "card next" : "card" },
    h("h2", {}, h("small", {}, when.filter(Boolean).join(" · ")), heading),
    bagLabel(order.order_id),
    ...about,
    isNext && action === "dropoff" && !needsAnswers(order) && button(t("stop.describe"), { verb: "describe", ...data }),
    !isNext && isDue && button(t("stop.choose"), { verb: "choose", ...data }),
  );
}

/**
 * An order need have no address, so every stop says where it is.
 * @param {Position | null} at
 * @param {Position | undefined} rider
 * @param {Work} work
 */
function placeText(at, rider, { arrival_radius_m }) {
  if (!at) return t("stop.noPlace");
  const way = rider && (metresBetween(rider, at) <= arrival_radius_m ? t("way.here") : wayText(rider, at));
  return h("span", { class: "place" }, way, h("small", {}, `${at.lat.toFixed(5)}, ${at.lon.toFixed(5)}`));
}

/**
 * @param {StopLeft} stop
 * @param {Record<string, Child>} where
 * @param {Work} work
 * @returns {{heading: string, about: Child[]}}
 */
function describe({ order, action }, where, work) {
  const { restaurant_name: restaurant, ready_at, food_ready, details, failure, handover, size } = order;
  const contact = {
    [t("stop.address")]: order.restaurant_address,
    [t("stop.phone")]: order.restaurant_phone && phoneLink(order.restaurant_phone),
  };
  switch (action) {
    case "pickup": {
      const rider = otherRiderOf(ofOrder(work.taking_over, order.order_id));
      const place = handover ? (rider ? t("stop.rider", { rider }) : t("stop.anotherRider")) : restaurant;
      const kitchen = !handover && { ...contact, [t("stop.ready")]: !food_ready && ready_at && timeText(ready_at) };
      const about = [
        !handover && food_ready && h("p", { class: "ready" }, t("stop.readyNow")),
        facts({ ...kitchen, ...where, [t("stop.size")]: size ? String(size) : "" }),
        // The details are often the customer's address, which must not be taken for the pickup's.
        details && h("h3", {}, t("stop.customersOrder")),
        detailFacts(details),
      ];
      return { heading: place ? t("stop.pickupFrom", { place }) : t("stop.pickup"), about };
    }
    case "dropoff": {
      const proofs = order.proof_required.map((proof) => t(`proof.${proof}`)).join(", ");
      const terms = facts({ [t("stop.proof")]: proofs, ...where });
      return { heading: t("stop.dropoff"), about: [...doorNeeds(order), detailFacts(details), terms] };
    }
    case "return": {
      const about = [facts({ ...contact, ...where, [t("stop.why")]: failure && t(`cause.${failure.cause}`) })];
      return { heading: restaurant ? t("stop.returnTo", { place: restaurant }) : t("stop.return"), about };
    }
  }
}

/**
 * @param {Dispatch} order
 * @returns {Child[]}
 */
function doorNeeds(order) {
  const { cash_due, currency, code_tries_left } = order;
  const promise = promiseText(order);
  return [
    promise && h("p", { class: "promise" }, promise),
    cash_due ? h("p", { class: "cash" }, t("stop.collect", { amount: moneyText(cash_due, currency) })) : undefined,
    code_tries_left === 0 && h("p", { class: "warning" }, t("stop.codeLocked")),
  ];
}
