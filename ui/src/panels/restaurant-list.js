// The restaurants nearest to the middle of the map, by name.

/** @import { FleetContext, Panel, PanelAction, Restaurant } from "../types.js" */

import { addRestaurant, powersOverRestaurants } from "../actions/restaurant.js";
import { h } from "../dom.js";
import { count } from "../format.js";
import { buttons, note } from "./parts.js";

const MOST_LISTED = 300;

/**
 * @param {FleetContext} context
 * @returns {() => Promise<Panel>}
 */
export function restaurantListReader(context) {
  const { lat, lon } = context.places.near();
  const { mayEdit } = powersOverRestaurants(context);
  /** @type {PanelAction[]} */
  const actions = mayEdit ? [{ label: "Add restaurant", look: "primary", run: () => addRestaurant(context) }] : [];
  return async () => {
    const { items, more } = await context.api.list("v1/restaurants", { lat, lon }, MOST_LISTED);
    const content = [
      h("h2", {}, "Restaurants"),
      mayEdit ? buttons(actions) : note("To add or edit one, sign in as an admin of all fleets."),
      items.length === 0 && note("There are none yet."),
      more && note(`These are the ${count(MOST_LISTED)} nearest to the middle of the map.`),
      h("ol", { class: "rows" }, ...items.sort((a, b) => a.name.localeCompare(b.name)).map(row)),
    ];
    return { content, actions };
  };
}

/**
 * The inspector hears the click.
 * @param {Restaurant} restaurant
 */
function row({ id, name, open }) {
  const parts = [h("span", { class: "grow" }, name), !open && h("small", {}, "Closed")];
  return h("li", {}, h("button", { "data-kind": "restaurant", "data-id": id }, ...parts));
}
