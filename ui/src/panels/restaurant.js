/** @import { FleetContext, Panel, PanelAction, Restaurant } from "../types.js" */

import { newOrderId, placeOrder } from "../actions/order-form.js";
import { facts } from "../facts.js";
import { orderPath, segment } from "../service/api.js";
import { buttons, note, title } from "./parts.js";
import { readNearest } from "./spot.js";

/**
 * @param {FleetContext} context
 * @param {string} id
 * @returns {() => Promise<Panel>}
 */
export function restaurantReader(context, id) {
  const { api, path } = context;
  // With one id for each opening, pressing again after a lost answer makes no second order.
  const testId = `test-${newOrderId()}`;
  /** @type {PanelAction["run"]} */
  async function sendTestOrder() {
    await api.send("PUT", orderPath(path, testId), { restaurant_id: id });
    return { kind: "order", id: testId };
  }

  return async () => {
    /** @type {Restaurant} */
    const restaurant = await api.get(`v1/restaurants/${segment(id)}`);
    const { name, open, rating, tags } = restaurant;
    const nearest = await readNearest(context, restaurant, 3);
    /** @type {PanelAction[]} */
    const actions = [
      { label: "New order from here", look: "primary", run: () => placeOrder(context, { restaurant }) },
      { label: "Send a test order", run: sendTestOrder },
    ];
    return {
      content: [
        title("Restaurant", name),
        facts({ Status: open ? "Open" : "Closed", Rating: rating?.toString(), Tags: tags.join(", ") }),
        open && buttons(actions),
        note(
          open ? "A test order is a real dispatch: a rider will be offered it." : "It takes no orders while closed.",
        ),
        ...nearest.content,
      ],
      highlight: nearest.highlight,
      actions,
    };
  };
}
