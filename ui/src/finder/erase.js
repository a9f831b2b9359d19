// Erasing several orders at once, as when a customer asks to be forgotten.

/** @import { Question } from "../form.js" */
/** @import { Dispatch, FleetContext } from "../types.js" */

import { h, say } from "../dom.js";
import { Outdated, paragraph } from "../form.js";
import { count, orders as ordersText } from "../format.js";
import { hasStatus, ifMissing, orderPath } from "../service/api.js";

/**
 * @param {FleetContext} context
 * @param {Dispatch[]} orders Closed ones.
 * @returns {Question}
 */
export function eraseQuestion(context, orders) {
  const progress = h("p", { role: "status", hidden: "" });
  /** After a failure, pressing again goes on from here. */
  let done = 0;
  /** @type {string[]} */
  const kept = [];

  async function submit() {
    for (const order of orders.slice(done)) {
      if (!(await erase(context, order))) kept.push(order.order_id);
      done += 1;
      say(progress, `Erased ${count(done - kept.length)} of ${count(orders.length)}.`);
    }
    if (kept.length === 0) return;
    throw new Outdated(`These have changed or are still in use, and were kept: ${kept.join(", ")}.`);
  }

  return {
    title: `Erase ${ordersText(orders.length)}?`,
    content: [paragraph("Details, timelines, trails and pictures are deleted for good."), progress],
    confirm: "Erase",
    isDestructive: true,
    submit,
  };
}

/**
 * @param {FleetContext} context
 * @param {Dispatch} order As it was found. It may since have been reopened, or its id used for another.
 * @returns {Promise<boolean>} Whether it is gone.
 */
async function erase({ api, path }, order) {
  const address = orderPath(path, order.order_id);
  /** @type {Dispatch | undefined} */
  const latest = await api.get(address).catch(ifMissing);
  if (latest && (latest.created_at !== order.created_at || latest.closed_at !== order.closed_at)) return false;
  try {
    // Even for one that cannot be read: a repeat finishes an erasure that was cut short.
    await api.send("DELETE", address).catch(ifMissing);
    return true;
  } catch (error) {
    if (hasStatus(error, 409)) return false;
    throw error;
  }
}
