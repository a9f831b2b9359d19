// What the console says of an order.

/** @import { Attention, Dispatch, FleetEvent, Review, State, StopAction } from "../types.js" */

import { asText } from "../facts.js";
import { count, dayAndTime, dayOf, distance, duration, hourAndMinute, LABELS, PROOFS } from "../format.js";
import { riderName } from "../rider-names.js";
import { msUntil } from "../service/clock.js";

/** @type {Record<Attention, string>} */
const ATTENTION = {
  rider_offline: "Rider offline",
  no_rider: "No rider",
  late: "Late for the pickup",
  late_dropoff: "Late for the customer",
  outside_delivery_zones: "Outside delivery zones",
  code_locked: "Too many wrong codes",
  press_refused: "A rider's press was refused",
};

/** @type {Record<Review, string>} */
const REVIEWS = {
  far_from_door: "Closed far from the door",
  cash_differs: "Cash differs",
  failed: "Not delivered",
  expired: "No rider found",
  press_refused: "A rider's press was refused",
};

/** @type {Record<StopAction, string>} */
const ARRIVALS = { pickup: "At the pickup", dropoff: "At the door", return: "Back at the pickup" };

const PRESSES = {
  pickup: "Picked up",
  release: "Hand back",
  complete: "Delivered",
  fail: "Could not deliver",
  return: "Food returned",
};

/**
 * The steps that are not a change of state.
 * @type {Record<string, string>}
 */
const STEP_NAMES = { updated: "Edited", reopened: "Reopened", reviewed: "Reviewed", link_replaced: "Link replaced" };

const LONGEST_CUSTOMER_TEXT = 100;

const CLOSING_EVENTS = ["completed", "failed", "cancelled", "expired"].map((state) => `dispatch.${state}`);

/**
 * How a rider lost an order.
 * @type {Record<string, string>}
 */
export const PASSES = {
  declined: "Declined",
  lapsed: "Offer lapsed",
  released: "Handed back",
  reassigned: "Taken back",
  offline: "Rider offline",
  withdrawn: "Withdrawn",
};

/** @param {Attention[]} attention */
export const attentionText = (attention) => attention.map((entry) => ATTENTION[entry] ?? entry).join(", ");

/** @param {Dispatch} order */
export const reviewText = ({ review = [] }) => review.map((entry) => REVIEWS[entry] ?? entry).join(", ");

/** @param {Dispatch} order */
export function stateText({ state, arrived_at_pickup, arrived_at_dropoff, arrived_at_return }) {
  if (state === "assigned" && arrived_at_pickup) return ARRIVALS.pickup;
  if (state === "picked_up" && arrived_at_dropoff) return ARRIVALS.dropoff;
  if (state === "returning" && arrived_at_return) return ARRIVALS.return;
  return LABELS[state];
}

/**
 * An order event, or a step of a timeline, in a word or two.
 * @param {string} name What follows `dispatch.` in its type.
 * @param {Pick<FleetEvent, "reason" | "attention" | "stop" | "picture" | "press">} event
 */
export function stepName(name, { reason, attention, stop, picture, press }) {
  if (press) return `“${PRESSES[press.action]}” was refused`;
  if (name === "arrived" && stop) return ARRIVALS[stop];
  if (name === "picture_added" && picture) return `${PROOFS[picture]} added`;
  if (name === "attention") return attention?.length ? "Attention" : "Resolved";
  const pass = name === "searching" ? PASSES[reason ?? ""] : undefined;
  return pass ?? STEP_NAMES[name] ?? LABELS[/** @type {State} */ (name)] ?? name;
}

/**
 * Leaves out the step that clears an order's attention just as it closes: an order that expires is not "resolved".
 * @template {{type: string, version?: number, order_id?: string, attention?: Attention[]}} Step
 * @param {Step[]} steps
 */
export function withoutClearingOnClose(steps) {
  const closings = steps.filter(({ type }) => CLOSING_EVENTS.includes(type));
  /** @type {(step: Step, closing: Step) => boolean} */
  const comesJustBefore = (step, closing) =>
    step.order_id === closing.order_id && closing.version === (step.version ?? 0) + 1;
  /** @param {Step} step */
  const isClearing = ({ type, attention }) => type === "dispatch.attention" && !attention?.length;
  return steps.filter((step) => !(isClearing(step) && closings.some((closing) => comesJustBefore(step, closing))));
}

/**
 * Why it waits, or why it expired.
 * @param {Dispatch} order
 */
export function whyWaiting(order) {
  const { state, waiting } = order;
  if (state === "expired") return `It found no rider in time. ${shortageText(order)}`.trim();
  if (state !== "searching") return "";
  const until = waiting?.until ? dayAndTime(waiting.until) : "later";
  if (waiting?.reason === "not_ready") {
    return order.deliver_after ? `For later: pickup ${until}.` : `Not ready until ${until}.`;
  }
  if (waiting?.reason === "rider_finishing") {
    return `Waiting for ${riderName(waiting.rider_id)}, who should be free at ${until}.`;
  }
  return shortageText(order) || "Looking for a rider.";
}

/** @param {Dispatch} order */
function shortageText({ shortage, radius_m, vehicle, tags, size }) {
  if (!shortage) return "";
  if (shortage.near === 0) return `No rider within ${distance(radius_m)}.`;
  const needs = [vehicle && `the vehicle “${vehicle}”`, ...tags.map((tag) => `the tag “${tag}”`)].filter(Boolean);
  /** @type {[number, string][]} */
  const causes = [
    [shortage.busy, "busy"],
    [shortage.unavailable, "unavailable"],
    [shortage.declined, "passed on it"],
    [shortage.filtered, `without ${needs.join(" or ")}`],
    [shortage.too_small ?? 0, `unable to carry size ${count(size ?? 0)}`],
    [shortage.no_route ?? 0, "with no road to the pickup"],
  ];
  const counted = causes.filter(([riders]) => riders > 0).map(([riders, cause]) => `${count(riders)} ${cause}`);
  return `Within ${distance(radius_m)}: ${counted.join(", ") || count(shortage.near)}.`;
}

/**
 * When it should arrive, or else be picked up.
 * @param {Dispatch} order
 */
export function etaText({ state, pickup_eta, dropoff_eta }) {
  if (state === "returning") return "";
  if (dropoff_eta) return `ETA ${dayAndTime(dropoff_eta)}`;
  return pickup_eta ? `Pickup ${dayAndTime(pickup_eta)}` : "";
}

/**
 * When the customer wants it.
 * @param {Dispatch} order
 */
export function windowText({ deliver_after: after, deliver_by: by }) {
  if (after && by) return `${dayAndTime(after)} – ${dayOf(after) === dayOf(by) ? hourAndMinute(by) : dayAndTime(by)}`;
  if (by) return `by ${dayAndTime(by)}`;
  return after ? `after ${dayAndTime(after)}` : "";
}

/**
 * By how much it missed its deadline, or is expected to.
 * @param {Dispatch} order
 */
export function latenessText({ state, deliver_by, dropoff_eta, arrived_at_dropoff, closed_at }) {
  const atDoor = state === "completed" ? (arrived_at_dropoff ?? closed_at) : dropoff_eta;
  const lateMs = deliver_by && atDoor ? Date.parse(atDoor) - Date.parse(deliver_by) : 0;
  return lateMs > 0 ? `${duration(lateMs)} late` : "";
}

/** @param {Dispatch} order */
export const ageText = (order) => duration(-msUntil(order.created_at));

/**
 * Enough of its `details` to tell whose order it is. A back end may use any keys.
 * @param {Dispatch} order
 */
export function customerText({ details = {} }) {
  const usual = [details.name, details.address, details.phone].filter(Boolean);
  const characters = [...(usual.length > 0 ? usual : Object.values(details)).map(asText).join(" · ")];
  return characters.slice(0, LONGEST_CUSTOMER_TEXT).join("") + (characters.length > LONGEST_CUSTOMER_TEXT ? "…" : "");
}
