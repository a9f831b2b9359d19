// What a rider holds, and what has changed in it.

/** @import { Api } from "../service/api.js" */
/** @import { Dispatch, RiderDetail, Status, Stop } from "../types.js" */
/** @import { Report } from "./outbox.js" */

import { hasStatus, isRefusal, orderPath, riderPath } from "../service/api.js";

/**
 * @typedef {object} Work
 * @property {Status} status
 * @property {boolean} isSuspended
 * @property {Map<string, Dispatch>} orders
 * @property {Stop[]} stops
 * @property {string[]} handingOver The orders whose food it has, and that another rider is to take over.
 */

/** The presses after which an order may be gone. */
const PARTING_VERBS = ["release", "complete", "fail", "return"];

/**
 * @param {Api} api
 * @param {string} path The fleet's.
 * @param {string} id The rider's.
 * @returns {Promise<Work>}
 */
export async function readWork(api, path, id) {
  /** @type {RiderDetail | null} */
  const rider = await api
    .get(riderPath(path, id))
    .catch((error) => (hasStatus(error, 404) ? null : Promise.reject(error)));
  // A token can be issued before its rider exists.
  if (!rider) return { status: "unavailable", isSuspended: false, orders: new Map(), stops: [], handingOver: [] };
  const stops = rider.stops ?? [];
  const ids = new Set([...(rider.dispatch ? [rider.dispatch] : []), ...stops].map(({ order_id }) => order_id));
  // Only an order's own route has its `details`. It refuses one that has left the rider a moment ago.
  /** @type {(id: string) => Promise<Dispatch | null>} */
  const readOrder = (id) =>
    api.get(orderPath(path, id)).catch((error) => (isRefusal(error) ? null : Promise.reject(error)));
  const orders = (await Promise.all([...ids].map(readOrder))).filter((order) => order !== null);
  return {
    status: rider.status,
    isSuspended: rider.suspended,
    orders: new Map(orders.filter((order) => !order.closed_at).map((order) => [order.order_id, order])),
    stops,
    handingOver: rider.handing_over,
  };
}

/** @param {Work} work */
export const offersIn = (work) => [...work.orders.values()].filter((order) => order.state === "offered");

/** @param {Dispatch} order */
const instructions = ({ pickup, handover, dropoff, ready_at, details, cash_due, proof_required }) =>
  JSON.stringify([pickup, handover, dropoff, ready_at, details, cash_due, proof_required]);

/**
 * What someone else has done to the rider's orders, in words.
 * @param {Work} before
 * @param {Work} after
 * @param {Report[]} reports What the rider itself did in between.
 */
export function news(before, after, reports) {
  const messages = [];
  for (const [id, old] of before.orders) {
    if (old.state === "offered") continue;
    const order = after.orders.get(id);
    const pressed = reports.filter(({ orderId }) => orderId === id).map(({ verb }) => verb);
    if (order) messages.push(changeNews(old, order, pressed));
    else if (after.handingOver.includes(id)) messages.push(`Order ${id} goes to another rider. Wait to hand it over.`);
    else if (!pressed.some((verb) => PARTING_VERBS.includes(verb))) messages.push(`Order ${id} is no longer yours.`);
  }
  // Accepting one order accepts all that were offered with it.
  const hasAccepted = reports.some(({ verb }) => verb === "accept");
  for (const [id, order] of after.orders) {
    const old = before.orders.get(id);
    const isGiven = order.state !== "offered" && (!old || (old.state === "offered" && !hasAccepted));
    if (isGiven) messages.push(`You have been given order ${id}.`);
  }
  return messages.filter(Boolean).join(" ");
}

/**
 * @param {Dispatch} old
 * @param {Dispatch} order
 * @param {string[]} pressed The verbs of the rider's own reports on it.
 */
function changeNews(old, order, pressed) {
  const { order_id: id, state } = order;
  const isTurnedBack = state === "returning" && old.state !== "returning" && !pressed.includes("fail");
  if (isTurnedBack) return `Do not deliver order ${id}. Take it back.`;
  if (state === "picked_up" && old.state === "returning") return `Try again to deliver order ${id}.`;
  return instructions(order) === instructions(old) ? "" : `Order ${id} has changed.`;
}
