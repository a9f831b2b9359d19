/** @import { Api } from "../service/api.js" */
/** @import { Dispatch, Panel, Shortage, State } from "../types.js" */

import { h } from "../dom.js";
import { count, distance, LABELS, moment, position } from "../format.js";
import { segment } from "../service/api.js";
import { action, facts, link, title } from "./parts.js";

/** Only these can be cancelled here, so that a stray tap cannot cost a customer's order. */
export const TEST_PREFIX = "test-";

/** @type {State[]} */
const STEPS = ["searching", "offered", "assigned", "picked_up", "completed"];

/**
 * @param {Api} api
 * @param {string} path The fleet's.
 * @param {string} id
 * @returns {Promise<Panel>}
 */
export async function readOrder(api, path, id) {
  const address = `${path}/dispatches/${segment(id)}`;
  /** @type {Dispatch} */
  const order = await api.get(address);
  const { state, rider_id, pickup, shortage } = order;
  const step = STEPS.indexOf(state);
  const isOpen = step >= 0 && state !== "completed";
  const steps = STEPS.map((name, index) => h("li", index <= step ? { class: "reached" } : {}, LABELS[name]));
  return {
    content: [
      title("Order", id),
      h("ol", { class: "steps", "aria-hidden": "true" }, ...steps),
      isOpen && id.startsWith(TEST_PREFIX) && action("Cancel this order", ""),
      facts({
        State: `${LABELS[state]} since ${moment(order.updated_at)}`,
        Rider: rider_id && link("rider", rider_id),
        "Chosen from": rider_id && order.distance_m != null && `${distance(order.distance_m)} away`,
        "Offer lapses": order.offer_expires_at && moment(order.offer_expires_at),
        Restaurant: order.restaurant_id && link("restaurant", order.restaurant_id),
        Pickup: position(pickup),
        "Drop-off": order.dropoff && position(order.dropoff),
        Created: moment(order.created_at),
        "Passed by": order.passed?.map((pass) => `${pass.rider_id} (${pass.reason})`).join(", "),
      }),
      state === "searching" && shortage ? h("p", { class: "warning" }, explain(shortage, order.radius_m)) : false,
    ],
    highlight: { at: pickup },
    act: async () => void (await api.send("POST", `${address}/cancel`)),
  };
}

/**
 * @param {Shortage} shortage
 * @param {number} radius
 */
function explain({ near, busy, unavailable, declined, filtered }, radius) {
  if (near === 0) return `No rider is within ${distance(radius)}.`;
  const causes = Object.entries({ busy, unavailable, "passed on it": declined, "without its vehicle or tags": filtered });
  const counted = causes.filter(([, riders]) => riders > 0).map(([cause, riders]) => `${count(riders)} ${cause}`);
  return `No rider yet. Within ${distance(radius)}: ${counted.join(", ") || count(near)}.`;
}
