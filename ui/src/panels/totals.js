/** @import { Summary } from "../types.js" */

import { byId, h, patch } from "../dom.js";
import { count, LABELS } from "../format.js";

const STATUSES = /** @type {const} */ (["available", "busy", "unavailable"]);
const OPEN_STATES = /** @type {const} */ (["searching", "offered", "assigned", "picked_up", "returning"]);

/** @param {Summary} [summary] Without one, the totals are blank. */
export function showTotals(summary) {
  /** @type {(name: string, value: number | undefined, ...label: (Node | string)[]) => Node} */
  const total = (name, value, ...label) =>
    h("div", { "data-total": name }, h("dt", {}, ...label), h("dd", {}, summary ? count(value ?? 0) : "–"));
  const online = STATUSES.reduce((sum, status) => sum + (summary?.riders[status] ?? 0), 0);
  byId("no-riders").hidden = !summary || online > 0;
  patch(byId("totals"), [
    total("online", online, "Riders online"),
    ...STATUSES.map((name) => total(name, summary?.riders[name], h("i", { class: `key ${name}` }), LABELS[name])),
    ...OPEN_STATES.map((name) => {
      return total(name, summary?.dispatches[name], name === "searching" ? "Orders waiting" : LABELS[name]);
    }),
  ]);
}
