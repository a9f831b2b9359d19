/** @import { Position, State, Status } from "./types.js" */

/** @type {Record<State | Status, string>} */
export const LABELS = {
  available: "Available",
  busy: "Busy",
  unavailable: "Unavailable",
  searching: "Waiting",
  offered: "Offered",
  assigned: "Assigned",
  picked_up: "Picked up",
  completed: "Delivered",
  cancelled: "Cancelled",
  expired: "Expired",
};

const numbers = new Intl.NumberFormat("en");
const times = new Intl.DateTimeFormat("en-GB", { timeStyle: "medium" });
const dates = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });

/** @param {number} value */
export const count = (value) => numbers.format(value);

/** @param {number} value */
export const riders = (value) => `${count(value)} ${value === 1 ? "rider" : "riders"}`;

/** @param {number} metres */
export const distance = (metres) => (metres < 999.5 ? `${Math.round(metres)} m` : `${(metres / 1000).toFixed(1)} km`);

/** @param {Position} at */
export const position = (at) => `${at.lat.toFixed(5)}, ${at.lon.toFixed(5)}`;

/** @param {string | number} time */
export const clock = (time) => times.format(new Date(time));

/**
 * The time alone if it is today's.
 * @param {string} time
 */
export function moment(time) {
  const date = new Date(time);
  return (date.toDateString() === new Date().toDateString() ? times : dates).format(date);
}

/** @param {number} ms */
export function age(ms) {
  const seconds = Math.round(ms / 1000);
  if (seconds < 120) return `${seconds} s ago`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min ago` : `${Math.round(seconds / 3600)} h ago`;
}

/** @param {unknown} error */
export const reason = (error) => (error instanceof Error ? error.message : String(error));
