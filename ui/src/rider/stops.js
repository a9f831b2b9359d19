// The stops that a rider has left, counting as done what it has pressed, so that it can go on in a tunnel.

/** @import { Dispatch, StopAction } from "../types.js" */
/** @import { Report } from "./outbox.js" */
/** @import { Work } from "./work.js" */

/**
 * @typedef {object} StopLeft
 * @property {Dispatch} order
 * @property {StopAction} action
 * @property {string | null} eta
 * @property {boolean} isDue Whether it is its order's next.
 * @property {boolean} hasArrived
 */

/**
 * In riding order. A step that the trip has no stop for comes last: an order with no drop-off is still reported
 * delivered, and the service may not have heard yet that one is going back.
 * @param {Work} work
 * @param {Report[]} reports Those that `work` does not show.
 * @param {string} [chosenOrder] Its next stop comes first.
 * @returns {StopLeft[]}
 */
export function stopsLeft({ orders, stops }, reports, chosenOrder) {
  const placed = orders.flatMap((order) => {
    const own = reports.filter(({ orderId }) => orderId === order.order_id);
    return actionsLeft(order, own).map((action, index) => {
      const place = stops.findIndex((stop) => stop.order_id === order.order_id && stop.action === action);
      const hasArrived = Boolean(order[`arrived_at_${action}`]) || own.some(({ stop }) => stop === action);
      const stop = { order, action, eta: stops[place]?.eta ?? null, isDue: index === 0, hasArrived };
      if (stop.isDue && order.order_id === chosenOrder) return { stop, place: -1 };
      return { stop, place: place < 0 ? stops.length : place };
    });
  });
  return placed.sort((a, b) => a.place - b.place).map(({ stop }) => stop);
}

/**
 * @param {Dispatch} order
 * @param {Report[]} reports Its own.
 * @returns {StopAction[]}
 */
function actionsLeft({ state, failure, on_failure }, reports) {
  /** @param {...string} verbs */
  const isReported = (...verbs) => reports.some(({ verb }) => verbs.includes(verb));
  if (state === "offered" || isReported("release", "complete", "return")) return [];
  if (state === "returning") return ["return"];
  if (isReported("fail")) return on_failure === "return" ? ["return"] : [];
  // An order that changes riders on its way back is collected from the last, and still goes back.
  const last = failure && state === "assigned" ? "return" : "dropoff";
  return state === "picked_up" || isReported("pickup") ? [last] : ["pickup", last];
}
