/** @import { Dispatch, FleetContext, Panel, State, TimelineStep, Trail } from "../types.js" */

import { orderActions } from "../actions/order.js";
import { h } from "../dom.js";
import { detailFacts, facts, stepBar } from "../facts.js";
import { distance, LABELS, moment, position } from "../format.js";
import { orderPath } from "../service/api.js";
import { attentionText, PASSES, stepName, whyWaiting } from "./order-words.js";
import { buttons, link, title, warning } from "./parts.js";

/** @type {State[]} */
const STEPS = ["searching", "offered", "assigned", "picked_up", "completed"];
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
      history = { version: order.version, readAt: Date.now(), steps, trail };
    }
    const actions = orderActions(context, order);
    return {
      content: [
        title("Order", id),
        stepBar(
          STEPS.map((state) => LABELS[state]),
          STEPS.indexOf(order.state),
        ),
        buttons(actions),
        warning(attentionText(order.attention)),
        warning(whyWaiting(order)),
        orderFacts(order, history.trail),
        detailFacts(order.details),
        h("h3", {}, "Timeline"),
        h("ol", { class: "timeline" }, ...history.steps.map(timelineRow)),
      ],
      highlight: {
        at: order.handover ?? order.pickup,
        spokes: order.dropoff ? [order.dropoff] : [],
        trail: history.trail?.fixes,
      },
      actions,
    };
  };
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
    Rider: rider_id && link("rider", rider_id),
    "Chosen from": rider_id && order.distance_m != null && `${distance(order.distance_m)} away`,
    "Offer lapses": order.offer_expires_at && moment(order.offer_expires_at),
    Ready: order.ready_at && moment(order.ready_at),
    "Pickup ETA": order.pickup_eta && moment(order.pickup_eta),
    "Drop-off ETA": order.dropoff_eta && moment(order.dropoff_eta),
    Restaurant: restaurant_id && link("restaurant", restaurant_id, order.restaurant_name),
    Pickup: position(order.pickup),
    Handover: order.handover && position(order.handover),
    "Drop-off": order.dropoff && position(order.dropoff),
    Needs: [order.vehicle, ...order.tags].filter(Boolean).join(", "),
    "Passed by": order.passed?.map((pass) => `${pass.rider_id} (${pass.reason})`).join(", "),
    Trail: trail ? trail.fixes.length > 1 && `${distance(trail.distance_m)}, in green on the map` : "Could not be read",
  });
}

/** @param {TimelineStep} step */
function timelineRow({ type, at, actor, rider_id, reason, pass_reason, attention }) {
  const name = stepName(type.slice(type.indexOf(".") + 1), { reason: pass_reason, attention });
  const isByStaff = actor.role === "dispatcher" || actor.role === "admin";
  const remarks = [
    rider_id,
    attention && attentionText(attention),
    isByStaff && `by ${actor.name ?? actor.role}`,
    reason && !(reason === pass_reason && reason in PASSES) && `“${reason}”`,
  ];
  const text = h("span", {}, name, " ", h("small", {}, remarks.filter(Boolean).join(" · ")));
  return h("li", {}, h("time", {}, moment(at)), text);
}
