/** @import { Cause, Position, Proof, State, Status } from "./types.js" */

import { once } from "./once.js";

/** @type {Record<State | Status, string>} */
export const LABELS = {
  available: "Available",
  busy: "Busy",
  unavailable: "Unavailable",
  searching: "Waiting",
  offered: "Offered",
  assigned: "Assigned",
  picked_up: "Picked up",
  returning: "Returning",
  completed: "Delivered",
  failed: "Failed",
  cancelled: "Cancelled",
  expired: "Expired",
};

/**
 * Why a delivery failed.
 * @type {Record<Cause, string>}
 */
export const CAUSES = {
  nobody_there: "Nobody there",
  refused: "Customer refused it",
  wrong_address: "Wrong address",
  damaged: "Damaged",
  cancelled: "Cancelled",
  other: "Something else",
};

/** @type {Record<Proof, string>} */
export const PROOFS = { code: "Code", photo: "Photo", signature: "Signature" };

/** @param {Proof[]} proofs */
export const proofList = (proofs) => proofs.map((proof) => PROOFS[proof]).join(", ");

const numbers = once(() => new Intl.NumberFormat("en"));
const times = once(() => new Intl.DateTimeFormat("en-GB", { timeStyle: "medium" }));
const shortTimes = once(() => new Intl.DateTimeFormat("en-GB", { timeStyle: "short" }));
const days = once(() => new Intl.DateTimeFormat("en-GB", { weekday: "short", day: "numeric", month: "short" }));
const dates = once(() => new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" }));

/** @param {number} value */
export const count = (value) => numbers().format(value);

/** @param {number} value */
export const riders = (value) => `${count(value)} ${value === 1 ? "rider" : "riders"}`;

/** @param {number} value */
export const orders = (value) => `${count(value)} ${value === 1 ? "order" : "orders"}`;

/** @param {number} metres */
export const distance = (metres) => (metres < 999.5 ? `${Math.round(metres)} m` : `${(metres / 1000).toFixed(1)} km`);

/** @param {Position} at */
export const position = (at) => `${at.lat.toFixed(5)}, ${at.lon.toFixed(5)}`;

/** @param {string} time */
export const hourAndMinute = (time) => shortTimes().format(new Date(time));

/**
 * Blank for today.
 * @param {string} time
 */
export function dayOf(time) {
  const [date, nearby] = [new Date(time), new Date()];
  nearby.setDate(nearby.getDate() - 1);
  for (const name of ["yesterday", "", "tomorrow"]) {
    if (date.toDateString() === nearby.toDateString()) return name;
    nearby.setDate(nearby.getDate() + 1);
  }
  return days().format(date);
}

/**
 * To the minute, with its day unless that is today.
 * @param {string} time
 */
export const dayAndTime = (time) => `${dayOf(time)} ${hourAndMinute(time)}`.trim();

/** @param {string | number} time */
export const clock = (time) => times().format(new Date(time));

/**
 * The time alone if it is today's.
 * @param {string} time
 */
export function moment(time) {
  const date = new Date(time);
  return (date.toDateString() === new Date().toDateString() ? times() : dates()).format(date);
}

/** @param {number} ms */
export function duration(ms) {
  const seconds = Math.max(0, Math.round(ms / 1000));
  if (seconds < 120) return `${seconds} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${Math.round(seconds / 3600)} h`;
}

/** @param {number} ms */
export const age = (ms) => `${duration(ms)} ago`;

/** @param {unknown} error */
export const reason = (error) => (error instanceof Error ? error.message : String(error));

/**
 * An error's message, with a capital and a full stop.
 * @param {unknown} error
 */
export const sentence = (error) =>
  reason(error)
    .replace(/^./, (first) => first.toUpperCase())
    .replace(/\.?$/, ".");
