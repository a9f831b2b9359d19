// A short list of orders in the details panel, with a way to the rest.

/** @import { Dispatch, FleetContext, OrderFilters, PanelAction } from "../types.js" */

import { h } from "../dom.js";
import { dayAndTime, LABELS } from "../format.js";
import { customerText } from "./order-words.js";
import { buttons, idText } from "./parts.js";

const MOST_ROWS = 5;
/** The panel is read every second, and a search costs more than that is worth. */
const LASTS_MS = 10_000;

/**
 * @param {FleetContext} context
 * @param {string} heading
 * @param {OrderFilters} filters
 * @param {string} [state] Narrows the short list alone.
 * @returns {() => Promise<{content: Node[], actions: PanelAction[]}>} Nothing, if there are no such orders.
 */
export function orderRowsReader(context, heading, filters, state) {
  const actions = [{ label: "See all…", run: async () => context.findOrders(filters) }];
  /** @type {{orders: Dispatch[], at: number} | undefined} */
  let read;
  return async () => {
    if (!read || Date.now() - read.at > LASTS_MS) {
      const query = { ...filters, state, order: "newest", limit: MOST_ROWS };
      read = { orders: (await context.api.get(`${context.path}/dispatches`, query)).dispatches, at: Date.now() };
    }
    if (read.orders.length === 0) return { content: [], actions: [] };
    const list = h("ol", { class: "rows tall" }, ...read.orders.map(row));
    return { content: [h("h3", {}, heading), list, buttons(actions)], actions };
  };
}

/**
 * The inspector hears the click.
 * @param {Dispatch} order
 */
function row(order) {
  const { order_id, state, created_at } = order;
  const about = [customerText(order), order.restaurant_name].filter(Boolean).join(" · ");
  const firstLine = h(
    "span",
    { class: "pair" },
    h("b", { class: "grow" }, idText(order_id)),
    h("span", { class: `state ${state}` }, LABELS[state]),
    h("time", {}, dayAndTime(created_at)),
  );
  const secondLine = about && h("small", { class: "grow" }, about);
  return h("li", {}, h("button", { "data-kind": "order", "data-id": order_id }, firstLine, secondLine));
}
