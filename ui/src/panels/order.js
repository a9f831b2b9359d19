/** @import { Dispatch, FleetContext, Panel, State, TimelineStep, Trail } from "../types.js" */

import { orderActions } from "../actions/order.js";
import { h } from "../dom.js";
import { detailFacts, facts, stepBar } from "../facts.js";
import { CAUSES, distance, LABELS, moment, position } from "../format.js";
import { currencyOf, money } from "../money.js";
import { riderName } from "../rider-names.js";
import { orderPath } from "../service/api.js";
import { changeLines } from "./order-changes.js";
import { doorFacts, pictureActions } from "./order-door.js";
import {
  attentionText,
  latenessText,
  PASSES,
  reviewText,
  stepName,
  whyWaiting,
  windowText,
  withoutClearingOnClose,
} from "./order-words.js";
import { buttons, link, riderLink, title, warning } from "./parts.js";

/** @type {State[]} */
const STEPS_TO_THE_DOOR = ["searching", "offered", "assigned", "picked_up"];
const HISTORY_EVERY_MS = 10_000;
const MOST_FIXES = 10_000;

/**
 * @param {FleetContext} context
 * @param {string} id
 * @returns {() => Promise<Panel>}
 */
export function orderReader(context, id) {
  /** @type {{version: number, readAt: number, steps: TimelineStep[], trail: Trail | null} | undefined} */
  let history;
  return async () => {
    const address = orderPath(context.path, id);
    /** @type {Dispatch} */
    const order = await context.api.get(address);
    // The timeline changes only with the version, and the trail slowly.
    if (history?.version !== order.version || (!order.closed_at && Date.now() - history.readAt > HISTORY_EVERY_MS)) {
      const [{ steps }, trail] = await Promise.all([
        context.api.get(`${address}/timeline`),
        // An order must stay workable without its trail.
        context.api.get(`${address}/trail`, { limit: MOST_FIXES }).catch(() => null),
      ]);
      history = { version: order.version, readAt: Date.now(), steps: withoutClearingOnClose(steps), trail };
    }
    const actions = orderActions(context, order);
    const currency = currencyOf(order, context.fleet);
    const pictures = pictureActions(context.api, address, order);
    return {
      content: [
        title("Order", id),
        progressBar(order.state),
        ...actions.map((group) => group.length > 0 && buttons(group)),
        warning(attentionText(order.attention)),
        warning(reviewText(order) && `To review: ${reviewText(order)}`),
        warning(whyWaiting(order)),
        detailFacts(order.details),
        doorFacts(order),
        pictures.length > 0 && buttons(pictures),
        orderFacts(order, history.trail),
        h("h3", {}, "Timeline"),
        h("ol", { class: "timeline" }, ...history.steps.map((step) => timelineRow(step, currency))),
      ],
      highlight: {
        at: order.handover ?? order.pickup,
        spokes: order.dropoff ? [order.dropoff] : [],
        trail: history.trail?.fixes,
      },
      actions: [...actions.flat(), ...pictures],
    };
  };
}

/** @param {State} state */
function progressBar(state) {
  /** @type {State[]} */
  const steps = [...STEPS_TO_THE_DOOR, state === "returning" || state === "failed" ? state : "completed"];
  return stepBar(
    steps.map((step) => LABELS[step]),
    steps.indexOf(state),
  );
}

/**
 * @param {Dispatch} order
 * @param {Trail | null} trail
 */
function orderFacts(order, trail) {
  const { rider_id, restaurant_id } = order;
  return facts({
    State: `${LABELS[order.state]} since ${moment(order.updated_at)}`,
    Reason: order.cancel_reason,
    Rider: rider_id && riderLink(rider_id),
    "Chosen from": rider_id && order.distance_m != null && `${distance(order.distance_m)} away`,
    "Offer lapses": order.offer_expires_at && moment(order.offer_expires_at),
    Priority: order.priority === "high" && "High",
    Due: [windowText(order), latenessText(order)].filter(Boolean).join(" · "),
    Ready: order.ready_at && `${order.food_ready ? "Yes, since " : ""}${moment(order.ready_at)}`,
    "Pickup ETA": order.pickup_eta && moment(order.pickup_eta),
    "Drop-off ETA": order.dropoff_eta && moment(order.dropoff_eta),
    Restaurant: restaurant_id && link("restaurant", restaurant_id, order.restaurant_name),
    Pickup: position(order.pickup),
    Handover: order.handover && position(order.handover),
    "Drop-off": order.dropoff && position(order.dropoff),
    Distance: order.delivery_m != null && `${distance(order.delivery_m)} from pickup to door`,
    Size: order.size?.toString(),
    Needs: [order.vehicle, ...order.tags].filter(Boolean).join(", "),
    "Passed by": order.passed?.map((pass) => `${riderName(pass.rider_id)} (${pass.reason})`).join(", "),
    Trail: trail ? trail.fixes.length > 1 && `${distance(trail.distance_m)}, in green on the map` : "Could not be read",
  });
}

/**
 * @param {TimelineStep} step
 * @param {string | null} currency
 */
function timelineRow(step, currency) {
  const { type, at, actor, rider_id, reason, pass_reason, attention, cause, changes, press } = step;
  const name = stepName(type.slice(type.indexOf(".") + 1), { ...step, reason: pass_reason });
  const isByStaff = actor.role === "dispatcher" || actor.role === "admin";
  const remarks = [
    press ? `by ${actor.name ?? "a rider"} at ${moment(press.pressed_at)}` : riderName(rider_id),
    press?.cash_collected != null && `cash ${money(press.cash_collected, currency)}`,
    cause && CAUSES[cause],
    attention && attentionText(attention),
    isByStaff && `by ${actor.name ?? actor.role}`,
    reason && !(reason === pass_reason && reason in PASSES) && `“${reason}”`,
  ];
  const edits = changeLines(changes ?? {}, currency).map((line) => h("small", { class: "change" }, line));
  const text = h("span", {}, name, " ", h("small", {}, remarks.filter(Boolean).join(" · ")), ...edits);
  return h("li", {}, h("time", {}, moment(at)), text);
}
