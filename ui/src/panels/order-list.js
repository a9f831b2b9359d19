// A list of orders that holds still under the pointer.

/** @import { Dispatch } from "../types.js" */

import { patch } from "../dom.js";
import { isPointedAt } from "./parts.js";

export const MOST_ROWS = 200;
/** A pointer that has lain still for this long has been left there, and must not hide what is urgent. */
const HOLD_MS = 10_000;

/**
 * @param {HTMLElement} list
 * @param {(order: Dispatch, isListed: boolean) => Node} row An order that has left is drawn until the pointer does.
 * @param {AbortSignal} signal
 * @returns {(orders: Dispatch[]) => void} Shows the first of these, and any other that needs a person.
 */
export function orderList(list, row, signal) {
  let movedAt = 0;
  for (const type of ["pointermove", "wheel"]) {
    list.addEventListener(type, () => (movedAt = Date.now()), { signal, passive: true });
  }
  /** @type {Dispatch[]} */
  let shown = [];
  return (orders) => {
    // Rows keep their places under the pointer, or a click would open the wrong order. New ones come below.
    const latest = new Map(orders.map((order) => [order.order_id, order]));
    const isHeld = isPointedAt(list) && Date.now() - movedAt < HOLD_MS;
    const held = isHeld ? shown.map((order) => latest.get(order.order_id) ?? order) : [];
    const heldIds = new Set(held.map((order) => order.order_id));
    const deservingRows = orders.filter((order, index) => index < MOST_ROWS || order.attention.length > 0);
    shown = [...held, ...deservingRows.filter((order) => !heldIds.has(order.order_id))];
    patch(
      list,
      shown.map((order) => row(order, latest.has(order.order_id))),
    );
  };
}
