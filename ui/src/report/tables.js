// The report's tables. Their files have every row and column, in the service's own units.

/** @import { RestaurantRow, RiderRow, Step } from "./figures.js" */

import { h } from "../dom.js";
import { count } from "../format.js";
import { money } from "../money.js";
import { meanMinutes, restaurantName, shareOnTime, tenths } from "./figures.js";

export const MOST_ROWS = 200;

/** @param {number} metres */
const kilometres = (metres) => `${(metres / 1000).toFixed(1)} km`;

/** @param {number} seconds */
function hoursAndMinutes(seconds) {
  const minutes = Math.round(seconds / 60);
  return `${Math.floor(minutes / 60)} h ${String(minutes % 60).padStart(2, "0")}`;
}

/**
 * @param {RiderRow[]} rows
 * @param {string | null} currency
 */
export const riderTable = (rows, currency) =>
  table(rows, {
    Rider: (row) => (row.name ? `${row.name} (${row.rider_id})` : row.rider_id),
    Delivered: (row) => count(row.completed),
    Failed: (row) => count(row.failed),
    "On time": shareOnTime,
    Declined: (row) => count(row.declined),
    Missed: (row) => count(row.lapsed),
    Ridden: (row) => kilometres(row.ridden_m),
    Busy: (row) => hoursAndMinutes(row.busy_s),
    Cash: (row) => money(row.cash_collected, currency),
  });

/**
 * @param {RestaurantRow[]} rows
 * @param {string | null} currency
 */
export const restaurantTable = (rows, currency) =>
  table(rows, {
    Restaurant: restaurantName,
    Delivered: (row) => count(row.completed),
    Failed: (row) => count(row.failed),
    "On time": shareOnTime,
    Cancelled: (row) => count(row.cancelled),
    Expired: (row) => count(row.expired),
    Distance: (row) => kilometres(row.delivery_m),
    "Mean wait": (row) => meanMinutes(row.wait_s, row.waits),
    Cash: (row) => money(row.cash_collected, currency),
  });

/**
 * @param {Step[]} steps
 * @param {string} unit What a step is.
 */
export const stepTable = (steps, unit) =>
  table(steps, {
    [unit]: (step) => step.label,
    Placed: (step) => count(step.placed),
    Delivered: (step) => count(step.completed),
    Failed: (step) => count(step.failed),
    "On time": shareOnTime,
    "Mean delivery": (step) => meanMinutes(step.delivery_s, step.completed),
    "Riders online": (step) => tenths(step.riders_online),
    "Orders waiting": (step) => tenths(step.orders_waiting),
  });

/**
 * @template Row
 * @param {Row[]} rows
 * @param {Record<string, (row: Row) => string>} columns By heading. The first names the row.
 */
function table(rows, columns) {
  if (rows.length === 0) return h("p", { class: "muted" }, "None in this period.");
  const headings = Object.keys(columns).map((heading) => h("th", { scope: "col" }, heading));
  const lines = rows.slice(0, MOST_ROWS).map((row) => {
    const [name, ...values] = Object.values(columns).map((text) => text(row));
    const cells = values.map((value) => h("td", {}, value));
    return h("tr", {}, h("th", { scope: "row", title: name ?? "" }, name), ...cells);
  });
  return h(
    "div",
    { class: "table" },
    h("table", {}, h("thead", {}, h("tr", {}, ...headings)), h("tbody", {}, ...lines)),
    rows.length > MOST_ROWS && h("p", { class: "muted" }, `These are the first ${MOST_ROWS}. The CSV file has all.`),
  );
}
