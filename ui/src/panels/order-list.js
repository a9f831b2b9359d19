// A list of orders that holds still under the pointer.

/** @import { Dispatch } from "../types.js" */

import { patch } from "../dom.js";
import { isPointedAt } from "./parts.js";

export const MOST_ROWS = 200;

/**
 * @param {HTMLElement} list
 * @param {(order: Dispatch, isListed: boolean) => Node} row An order that has left is drawn until the pointer does.
 * @returns {(orders: Dispatch[]) => void} Shows these, in this order.
 */
export function orderList(list, row) {
  /** @type {Dispatch[]} */
  let shown = [];
  return (orders) => {
    // Rows keep their places under the pointer, or a click would open the wrong order. New ones come below.
    const latest = new Map(orders.map((order) => [order.order_id, order]));
    const held = isPointedAt(list) ? shown.map((order) => latest.get(order.order_id) ?? order) : [];
    const heldIds = new Set(held.map((order) => order.order_id));
    const others = orders.filter((order) => !heldIds.has(order.order_id));
    shown = [...held, ...others].slice(0, MOST_ROWS);
    patch(
      list,
      shown.map((order) => row(order, latest.has(order.order_id))),
    );
  };
}
