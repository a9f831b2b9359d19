/** @import { FleetContext, Panel } from "../types.js" */

import { hasStatus } from "../service/api.js";
import { orderReader } from "./order.js";
import { choicePanel, note } from "./parts.js";
import { readRider } from "./rider.js";

/**
 * An id that the user typed may be a rider's, an order's, or both.
 * @param {FleetContext} context
 * @param {string} id
 * @returns {() => Promise<Panel>}
 */
export function searchReader(context, id) {
  const readOrder = orderReader(context, id);
  return async () => {
    const [rider, order] = await Promise.all([readRider(context, id).catch(ifMissing), readOrder().catch(ifMissing)]);
    if (!rider || !order) return rider ?? order ?? { content: [note(`This fleet has no rider or order “${id}”.`)] };
    return choicePanel("Two have this id", [
      { kind: "rider", id, label: id },
      { kind: "order", id, label: id },
    ]);
  };
}

/** @param {unknown} error */
function ifMissing(error) {
  if (!hasStatus(error, 404)) throw error;
  return undefined;
}
