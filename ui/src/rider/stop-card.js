// One stop on the rider's screen, with its buttons.

/** @import { Child } from "../dom.js" */
/** @import { Dispatch, Position, StopAction } from "../types.js" */
/** @import { StopLeft } from "./stops.js" */

import { h } from "../dom.js";
import { detailFacts, facts } from "../facts.js";
import { CAUSES, hourAndMinute, proofList } from "../format.js";
import { money } from "../money.js";
import { needsAnswers } from "./questions.js";

/** @typedef {{label: string, verb: string}} Press */

/** @type {Record<StopAction, {done: Press, giveUp?: Press}>} */
const PRESSES = {
  pickup: { done: { label: "Picked up", verb: "pickup" }, giveUp: { label: "Hand back", verb: "release" } },
  dropoff: { done: { label: "Delivered", verb: "complete" }, giveUp: { label: "Could not deliver", verb: "fail" } },
  return: { done: { label: "Food returned", verb: "return" } },
};

/**
 * @param {StopLeft} stop
 * @param {number} number From 1.
 */
export function stopCard(stop, number) {
  const { order, action, eta, isDue, hasArrived } = stop;
  const { order_id: id } = order;
  const { heading, at, about } = describe(stop);
  const { done, giveUp } = PRESSES[action];
  const isNext = number === 1;
  const arrival = { "data-stop": action, ...(hasArrived && { disabled: "" }) };
  return h(
    "section",
    { class: isNext ? "card next" : "card" },
    h(
      "div",
      { class: "about" },
      h("h2", {}, h("small", {}, `Stop ${number} · order ${id}${eta ? ` · ${hourAndMinute(eta)}` : ""}`), heading),
      ...about,
    ),
    h(
      "div",
      { class: "doing" },
      // The next stop's buttons stay on the screen when its card has scrolled off.
      isNext && h("small", {}, `Order ${id}: ${heading}`),
      h(
        "div",
        { class: "controls" },
        at && navigationLink(at),
        isDue && button(hasArrived ? "Arrived ✓" : "Arrived", id, "arrive", arrival),
        isDue && giveUp && button(giveUp.label, id, giveUp.verb),
      ),
      isDue && button(done.label, id, done.verb, { class: isNext ? "primary large" : "large" }),
    ),
  );
}

/**
 * @param {StopLeft} stop
 * @returns {{heading: string, at: Position | null, about: Child[]}}
 */
function describe({ order, action, isDue }) {
  const { handover, pickup, restaurant_name, ready_at, details, failure } = order;
  switch (action) {
    case "pickup": {
      const source = handover ? "another rider" : restaurant_name;
      const about = [
        ready_at && facts({ Ready: hourAndMinute(ready_at) }),
        // The details are often the customer's address, which must not be taken for the pickup's.
        details && h("h3", {}, "The customer's order"),
        detailFacts(details),
      ];
      return { heading: source ? `Pick up from ${source}` : "Pick up", at: handover ?? pickup, about };
    }
    case "dropoff": {
      const isOneTap = isDue && !needsAnswers(order);
      const extras = isOneTap && button("Deliver with a note or photo", order.order_id, "describe");
      return { heading: "Deliver", at: order.dropoff, about: [...doorNeeds(order), detailFacts(details), extras] };
    }
    case "return": {
      const about = [failure && facts({ Why: CAUSES[failure.cause] })];
      return { heading: `Take back to ${restaurant_name ?? "the pickup"}`, at: pickup, about };
    }
  }
}

/**
 * @param {Dispatch} order
 * @returns {Child[]}
 */
function doorNeeds({ cash_due, currency, proof_required, code_tries_left }) {
  return [
    cash_due ? h("p", { class: "cash" }, `Collect ${money(cash_due, currency)}`) : undefined,
    proof_required.length > 0 && facts({ Proof: proofList(proof_required) }),
    code_tries_left === 0 && h("p", { class: "warning" }, "Too many wrong codes. Ask your dispatcher to close it."),
  ];
}

/**
 * @param {string} label
 * @param {string} orderId
 * @param {string} verb
 * @param {Record<string, string>} [attributes]
 */
export const button = (label, orderId, verb, attributes) =>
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
