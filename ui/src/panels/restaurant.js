/** @import { FleetContext, Panel, PanelAction, Restaurant } from "../types.js" */

import { newOrderId } from "../actions/fields.js";
import { placeOrder } from "../actions/order-form.js";
import { restaurantActions } from "../actions/restaurant.js";
import { facts, phoneLink } from "../facts.js";
import { orderPath, restaurantPath } from "../service/api.js";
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
    const restaurant = await api.get(restaurantPath(id));
    const { name, open, rating, tags, address, phone, prep_s } = restaurant;
    const nearest = await readNearest(context, restaurant, 3);
    /** @type {PanelAction[]} */
    const ordering = [
      { label: "New order from here", look: "primary", run: () => placeOrder(context, { restaurant }) },
      { label: "Send a test order", run: sendTestOrder },
    ];
    const managing = restaurantActions(context, restaurant);
    return {
      content: [
        title("Restaurant", name),
        facts({
          Status: open ? "Open" : "Closed",
          Address: address,
          Phone: phone && phoneLink(phone),
          "Ready in": prep_s != null && `${Math.round(prep_s / 60)} min`,
          Rating: rating?.toString(),
          Tags: tags.join(", "),
          Id: id,
        }),
        buttons(managing),
        open && buttons(ordering),
        note(
          open ? "A test order is a real dispatch: a rider will be offered it." : "It takes no orders while closed.",
        ),
        ...nearest.content,
      ],
      highlight: nearest.highlight,
      actions: [...ordering, ...managing],
    };
  };
}
