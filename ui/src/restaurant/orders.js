// Reads a restaurant's orders.

/** @import { Api } from "../service/api.js" */
/** @import { Dispatch } from "../types.js" */

import { hasStatus, orderPath } from "../service/api.js";

const MOST_OPEN = 1000;
const MOST_FINISHED = 20;
/** More than are kept, so that few of those need a request of their own. */
const CLOSED_READ = 2 * MOST_FINISHED;
const CLOSED_STATES = "completed,failed,cancelled,expired";

/**
 * @param {Api} api
 * @param {string} path The fleet's.
 * @returns {() => Promise<{open: Dispatch[], finished: Dispatch[]}>} The oldest open first, and the last closed.
 */
export function orderReader(api, path) {
  /** @type {string[]} The ids that the last reading gave. */
  let known = [];

  /**
   * @param {string} id
   * @returns {Promise<Dispatch[]>} None if it has been erased.
   */
  const readOne = (id) =>
    api.get(orderPath(path, id)).then(
      (order) => [order],
      (error) => (hasStatus(error, 404) ? [] : Promise.reject(error)),
    );

  return async () => {
    const list = `${path}/dispatches`;
    const open = await api.list(list, { state: "open" }, MOST_OPEN);
    const closed = await api.list(list, { state: CLOSED_STATES, order: "newest" }, CLOSED_READ);
    // One that closed between the two readings is in both, and the later is right.
    /** @type {Map<string, Dispatch>} */
    const byId = new Map([...open.items, ...closed.items].map((order) => [order.order_id, order]));
    // Lists go by when an order was placed, so one that was placed long ago is in neither once it closes.
    const unlisted = await Promise.all(known.filter((id) => !byId.has(id)).map(readOne));
    const orders = [...byId.values(), ...unlisted.flat()];

    const lastClosedFirst = orders.filter((order) => order.closed_at).sort((a, b) => closedMs(b) - closedMs(a));
    const stillOpen = orders.filter((order) => !order.closed_at);
    const finished = lastClosedFirst.slice(0, MOST_FINISHED);
    known = [...stillOpen, ...finished].map((order) => order.order_id);
    return { open: stillOpen, finished };
  };
}

/** @param {Dispatch} order */
const closedMs = (order) => Date.parse(order.closed_at ?? "");
