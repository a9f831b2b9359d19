/** @import { Api } from "../service/api.js" */
/** @import { Panel, Restaurant } from "../types.js" */

import { segment } from "../service/api.js";
import { TEST_PREFIX } from "./order.js";
import { action, facts, note, title } from "./parts.js";
import { readNearest } from "./spot.js";

export function newTestId() {
  // crypto.randomUUID is missing over plain HTTP, which a pilot on a local network may well use.
  const bytes = [...crypto.getRandomValues(new Uint8Array(5))];
  return TEST_PREFIX + bytes.map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

/**
 * @param {Api} api
 * @param {string} path The fleet's.
 * @param {string} id
 * @param {string} orderId For the test order.
 * @returns {Promise<Panel>}
 */
export async function readRestaurant(api, path, id, orderId) {
  /** @type {Restaurant} */
  const restaurant = await api.get(`v1/restaurants/${segment(id)}`);
  const { name, open, rating, tags } = restaurant;
  const nearest = await readNearest(api, path, restaurant, 3);
  return {
    content: [
      title("Restaurant", name),
      facts({ Status: open ? "Open" : "Closed", Rating: rating?.toString(), Tags: tags.join(", ") }),
      action("Send a test order", "primary"),
      note("It is a real dispatch: a rider will be offered it."),
      ...nearest.content,
    ],
    highlight: nearest.highlight,
    async act() {
      await api.send("PUT", `${path}/dispatches/${orderId}`, { restaurant_id: id });
      return { kind: "order", id: orderId };
    },
  };
}
