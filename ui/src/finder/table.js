// The orders that were found, as a table whose closed ones can be ticked.

/** @import { Dispatch } from "../types.js" */

import { h } from "../dom.js";
import { dayAndTime, LABELS } from "../format.js";
import { customerText, latenessText, reviewText } from "../panels/order-words.js";
import { link } from "../panels/parts.js";
import { riderName } from "../rider-names.js";

const HEADINGS = ["Order", "Placed", "Outcome", "Customer", "Restaurant", "Rider"];

/** @param {() => void} onTicked */
export function orderTable(onTicked) {
  const tickAll = h("input", { type: "checkbox", "aria-label": "Select every closed order" });
  const headings = [tickAll, ...HEADINGS].map((heading) => h("th", { scope: "col" }, heading));
  const body = h("tbody", {});
  const element = h("table", {}, h("thead", {}, h("tr", {}, ...headings)), body);
  /** @type {Map<HTMLInputElement, Dispatch>} */
  const ticks = new Map();

  element.addEventListener("change", ({ target }) => {
    if (target === tickAll) for (const tick of ticks.keys()) tick.checked = tickAll.checked;
    else tickAll.checked = false;
    onTicked();
  });

  /** @param {Dispatch} order */
  function row(order) {
    const { order_id, state } = order;
    const tick = order.closed_at ? h("input", { type: "checkbox", "aria-label": `Select ${order_id}` }) : undefined;
    if (tick) ticks.set(tick, order);
    const remark = reviewText(order) || latenessText(order);
    const cells = [
      [tick],
      [link("order", order_id)],
      [dayAndTime(order.created_at)],
      [h("span", { class: `state ${state}` }, LABELS[state]), remark && h("small", {}, remark)],
      [customerText(order)],
      [order.restaurant_name],
      [riderName(order.rider_id)],
    ];
    return h("tr", {}, ...cells.map((children) => h("td", {}, ...children)));
  }

  return {
    element,
    size: () => body.childElementCount,
    ticked: () => [...ticks].filter(([tick]) => tick.checked).map(([, order]) => order),
    /** @param {Dispatch[]} orders */
    add(orders) {
      tickAll.checked = false;
      body.append(...orders.map(row));
    },
    clear() {
      ticks.clear();
      body.replaceChildren();
    },
  };
}
