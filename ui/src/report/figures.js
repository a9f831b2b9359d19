// Adds up the report's rows, and says them in words. The service gives sums, so that means can be taken of any of them.

/** @import { Span } from "./period.js" */

import { count } from "../format.js";

const SUMS = /** @type {const} */ ([
  "placed", "completed", "failed", "cancelled", "expired", "on_time", "late", "cash_collected", "delivery_m",
  "delivery_s", "within_15_min", "within_30_min", "within_45_min", "within_60_min", "waits", "wait_s",
]);
const MEANS = /** @type {const} */ (["riders_online", "orders_waiting"]);
export const NONE = "–";

/** @typedef {Record<typeof SUMS[number], number> & Record<typeof MEANS[number], number | null>} Figures */
/** @typedef {Figures & {hour: string}} Hour In the viewer's time, as in 2027-03-28T03:00:00+02:00. */
/** @typedef {Figures & {label: string, tick: string}} Step An hour of a day, or a day of a longer period. */
/** @typedef {Figures & {restaurant_id: string | null, name: string | null}} RestaurantRow */
/**
 * @typedef {Pick<Figures, "completed" | "failed" | "on_time" | "late" | "cash_collected">
 *   & Record<"declined" | "lapsed" | "ridden_m" | "busy_s", number>
 *   & {rider_id: string, name: string | null}} RiderRow
 */

/** @param {Hour} row */
const dayOf = ({ hour }) => hour.slice(0, 10);

/** @param {Hour} row */
const timeOf = ({ hour }) => hour.slice(11, 16);

/** @param {number[]} values */
const sum = (values) => values.reduce((total, value) => total + value, 0);

/**
 * @param {Hour[]} hours
 * @returns {Figures}
 */
export function total(hours) {
  const sums = SUMS.map((name) => [name, sum(hours.map((hour) => hour[name]))]);
  const means = MEANS.map((name) => {
    const sampled = hours.flatMap((hour) => hour[name] ?? []);
    return [name, sampled.length > 0 ? sum(sampled) / sampled.length : null];
  });
  return Object.fromEntries([...sums, ...means]);
}

/**
 * @param {Hour[]} hours
 * @param {Span} span
 * @returns {Step[]}
 */
export function stepsOf(hours, span) {
  if (span === "day") {
    const times = hours.map(timeOf);
    return hours.map((hour, index) => {
      const time = times[index] ?? "";
      const isRepeat = times.indexOf(time) < index;
      return { ...hour, label: isRepeat ? `${time} again` : time, tick: time.slice(0, 2) };
    });
  }
  const days = new Set(hours.map(dayOf));
  return [...days].map((day) => {
    const figures = total(hours.filter((hour) => dayOf(hour) === day));
    return { ...figures, label: day, tick: day.slice(8) };
  });
}

/**
 * The mean of each hour of the clock, over the days on which an order was placed.
 * @param {Hour[]} hours
 * @returns {Step[]}
 */
export function meanDay(hours) {
  const workingDays = new Set(hours.filter(({ placed }) => placed > 0).map(dayOf));
  const worked = hours.filter((hour) => workingDays.has(dayOf(hour)));
  return Array.from({ length: 24 }, (_, index) => {
    const tick = String(index).padStart(2, "0");
    const figures = total(worked.filter((hour) => timeOf(hour).startsWith(tick)));
    return { ...figures, placed: figures.placed / Math.max(workingDays.size, 1), label: `${tick}:00`, tick };
  });
}

/**
 * How many deliveries took how long.
 * @param {Figures} figures
 * @returns {[label: string, deliveries: number][]}
 */
export const deliveryTimes = ({ completed, within_15_min, within_30_min, within_45_min, within_60_min }) => [
  ["Up to 15 min", within_15_min],
  ["15 to 30 min", within_30_min - within_15_min],
  ["30 to 45 min", within_45_min - within_30_min],
  ["45 to 60 min", within_60_min - within_45_min],
  ["Over an hour", completed - within_60_min],
];

/**
 * Rounded down, so that one late order is never 100%.
 * @param {Pick<Figures, "on_time" | "late">} figures
 */
export const shareOnTime = ({ on_time, late }) =>
  on_time + late > 0 ? `${Math.floor((100 * on_time) / (on_time + late))}%` : NONE;

/** @type {(seconds: number, among: number) => string} */
export const meanMinutes = (seconds, among) => (among > 0 ? `${(seconds / among / 60).toFixed(1)} min` : NONE);

/** @param {number | null} value */
export const tenths = (value) => (value === null ? NONE : count(Math.round(value * 10) / 10));

/** @param {RestaurantRow} row */
export const restaurantName = ({ name, restaurant_id }) => name ?? restaurant_id ?? "No restaurant";
