// The top of the report: its totals and its charts.

/** @import { Child } from "../dom.js" */
/** @import { Figures, Hour, RestaurantRow, Step } from "./figures.js" */
/** @import { Span } from "./period.js" */

import { h } from "../dom.js";
import { count } from "../format.js";
import { money } from "../money.js";
import { barChart, timeChart } from "./charts.js";
import { deliveryTimes, meanDay, meanMinutes, restaurantName, shareOnTime, stepsOf, total } from "./figures.js";

const MOST_WAITS = 8;

/**
 * @param {Figures} whole
 * @param {string | null} currency
 */
export function totals(whole, currency) {
  const values = {
    Placed: count(whole.placed),
    Delivered: count(whole.completed),
    Failed: count(whole.failed),
    Cancelled: count(whole.cancelled),
    Expired: count(whole.expired),
    "On time": shareOnTime(whole),
    "Mean delivery": meanMinutes(whole.delivery_s, whole.completed),
    Cash: money(whole.cash_collected, currency),
  };
  const items = Object.entries(values).map(([name, value]) => h("div", {}, h("dt", {}, name), h("dd", {}, value)));
  return h("dl", { class: "report-totals" }, ...items);
}

/**
 * @param {Hour[]} hours
 * @param {Span} span
 * @param {RestaurantRow[]} restaurants
 */
export function charts(hours, span, restaurants) {
  const [whole, steps] = [total(hours), stepsOf(hours, span)];
  return h(
    "div",
    { class: "charts" },
    span === "day"
      ? figure("Orders and riders", demand(steps))
      : figure("Orders and riders on a mean working day", demand(meanDay(hours))),
    figure("Deliveries on time", punctuality(steps)),
    figure("From order to door", whole.completed > 0 ? timesToDoor(whole) : nothing("Nothing was delivered.")),
    figure("Longest mean waits at restaurants", waits(restaurants)),
  );
}

/** @type {(caption: string, chart: Child) => HTMLElement} */
const figure = (caption, chart) => h("figure", {}, h("figcaption", {}, caption), chart);

/** @param {string} text */
const nothing = (text) => h("p", { class: "muted" }, text);

/** @param {Step[]} steps */
const demand = (steps) =>
  timeChart(
    steps,
    [{ label: "Orders placed", colour: "zone", value: (step) => step.placed }],
    [
      { label: "Riders online", colour: "available", value: (step) => step.riders_online },
      { label: "Orders waiting", colour: "searching", value: (step) => step.orders_waiting },
    ],
  );

/** @param {Step[]} steps */
const punctuality = (steps) =>
  timeChart(steps, [
    { label: "On time", colour: "good", value: (step) => step.on_time },
    { label: "Late", colour: "bad", value: (step) => step.late },
    { label: "No deadline", colour: "zone", value: (step) => step.completed - step.on_time - step.late },
  ]);

/** @param {Figures} whole */
function timesToDoor(whole) {
  const rows = deliveryTimes(whole).map(([label, value]) => ({ label, value, text: count(value) }));
  return barChart(rows, "delivering");
}

/** @param {RestaurantRow[]} restaurants */
function waits(restaurants) {
  const timed = restaurants.filter((row) => row.waits > 0);
  if (timed.length === 0) return nothing("No wait at a pickup was timed.");
  const rows = timed.map((row) => ({
    label: restaurantName(row),
    value: row.wait_s / row.waits,
    text: meanMinutes(row.wait_s, row.waits),
  }));
  return barChart(rows.sort((a, b) => b.value - a.value).slice(0, MOST_WAITS), "busy");
}
