// What a rider holds, as the service gives it.

/** @import { Api } from "../service/api.js" */
/** @import { Dispatch, Position, Stop, StopAction } from "../types.js" */

import { riderPath } from "../service/api.js";

/** @typedef {{fleet: string, id: string}} Rider */
/** @typedef {{order_id: string, rider_id: string | null, rider_name: string | null, eta: string | null}} Takeover */
/** @typedef {"cancelled" | "reassigned" | "offline" | "completed" | "failed" | "missed" | "withdrawn"} Ending */
/** @typedef {{kind: Ending | "offered" | "given" | "changed" | "ready" | "turned_back", order_id: string, at: string}} News */

/**
 * @typedef {object} Work
 * @property {boolean} on_duty
 * @property {boolean} suspended
 * @property {Dispatch[]} orders
 * @property {Stop[]} stops
 * @property {Takeover[]} handing_over
 * @property {Takeover[]} taking_over
 * @property {News[]} news
 * @property {string} cursor
 * @property {string | null} currency
 * @property {number} arrival_radius_m
 * @property {string} push_key
 * @property {boolean} subscribed
 */

const ENDINGS = ["cancelled", "reassigned", "offline", "completed", "failed", "missed", "withdrawn"];

/** @param {Rider} rider */
export const fleetPath = ({ fleet }) => `v1/fleets/${fleet}`;

/** @param {News | undefined} news */
export const isEnding = (news) => ENDINGS.includes(news?.kind ?? "");

/**
 * @param {Api} api
 * @param {Rider} rider
 * @param {string} [after] The last reading's `cursor`.
 * @returns {Promise<Work>}
 */
export async function readWork(api, rider, after) {
  /** @type {Work} */
  const work = await api.get(`${riderPath(fleetPath(rider), rider.id)}/work`, { after });
  // The news may be a moment newer than the orders.
  const hasEnded = (/** @type {Dispatch} */ order) =>
    isEnding(work.news.findLast(({ order_id }) => order_id === order.order_id));
  return { ...work, orders: work.orders.filter((order) => !hasEnded(order)) };
}

/**
 * @template {{order_id: string}} Item
 * @param {Item[]} items
 * @param {string | undefined} orderId
 */
export const ofOrder = (items, orderId) => items.find(({ order_id }) => order_id === orderId);

/** @param {Takeover | undefined} takeover */
export const otherRiderOf = (takeover) => takeover?.rider_name ?? takeover?.rider_id;

/** @param {Work} work */
export const offersIn = (work) => work.orders.filter((order) => order.state === "offered");

/** @param {Dispatch} order */
export const isCarried = ({ state }) => state === "picked_up" || state === "returning";

/**
 * @param {Dispatch} order
 * @param {StopAction} action
 * @returns {Position | null}
 */
export const placeOf = ({ handover, pickup, dropoff }, action) =>
  ({ pickup: handover ?? pickup, dropoff, return: pickup })[action];
