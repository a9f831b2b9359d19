// What a kitchen is told of an order, and of a request that failed.

/** @import { Dispatch } from "../types.js" */

import { reason } from "../format.js";
import { durationText, t, timeText } from "../language.js";
import { hasCode, hasStatus, isRefusal, Problem } from "../service/api.js";
import { msUntil } from "../service/clock.js";

const SOON_MS = 60_000;

/** @typedef {{look: "waiting" | "coming" | "here" | "gone" | "trouble", text: string}} Status */

/** @param {Dispatch} order */
export const riderName = (order) => order.rider_name ?? t("kitchen.rider");

/**
 * The customer's name, if the order has one.
 * @param {Dispatch} order
 */
export const customerOf = ({ details }) => (typeof details?.name === "string" ? details.name : "");

/** @param {Dispatch} order */
export const orderName = (order) => (customerOf(order) ? `${order.order_id} (${customerOf(order)})` : order.order_id);

/**
 * An order that changes riders on the road is `assigned` too, and its new rider arrives somewhere else.
 * @param {Dispatch} order
 */
export const isRiderHere = (order) => order.state === "assigned" && !order.picked_up_at && !!order.arrived_at_pickup;

/** @param {Dispatch} order */
export const causeOf = ({ failure }) => t(`cause.${failure?.cause ?? "other"}`);

/**
 * @param {Dispatch} order An open one.
 * @returns {Status}
 */
export function statusOf(order) {
  const rider = riderName(order);
  if (order.failure) return { look: "trouble", text: t("kitchen.status.returning", { cause: causeOf(order) }) };
  if (order.attention.includes("rider_offline")) {
    return { look: "trouble", text: t("kitchen.status.offline", { rider }) };
  }
  if (order.picked_up_at) return { look: "gone", text: onTheRoadText(order) };
  if (isRiderHere(order)) return { look: "here", text: t("kitchen.status.here", { rider }) };
  if (order.state === "assigned") return { look: "coming", text: comingText(order) };
  if (order.attention.includes("no_rider")) return { look: "trouble", text: t("kitchen.status.noRider") };
  const isForLater = [order.ready_at, order.deliver_after].some((time) => time && msUntil(time) > 0);
  return { look: "waiting", text: t(isForLater ? "kitchen.status.later" : "kitchen.status.searching") };
}

/** @param {Dispatch} order */
function comingText(order) {
  const [rider, eta] = [riderName(order), order.pickup_eta];
  if (!eta || msUntil(eta) < SOON_MS) return t("kitchen.status.coming", { rider });
  return t("kitchen.status.comingAt", { rider, time: timeText(eta), duration: durationText(msUntil(eta)) });
}

/** @param {Dispatch} order */
function onTheRoadText(order) {
  if (order.state !== "picked_up") return t("kitchen.status.handover");
  return t(order.arrived_at_dropoff ? "kitchen.status.atDoor" : "kitchen.status.gone", { rider: riderName(order) });
}

/** @param {Dispatch} order A closed one. */
export function outcomeOf(order) {
  if (order.state === "completed") return t("kitchen.outcome.completed");
  if (order.state === "failed") return t("kitchen.outcome.failed", { cause: causeOf(order) });
  return t(order.state === "expired" ? "kitchen.outcome.expired" : "kitchen.outcome.cancelled");
}

/**
 * The service's own words are English, so they are given only for what the page does not foresee.
 * @param {unknown} error
 */
export function explain(error) {
  if (!(error instanceof Problem)) return reason(error);
  if (hasStatus(error, 0)) return t("connection.lost");
  if (!isRefusal(error)) return t("connection.failing");
  if (hasCode(error, "restaurant_closed")) return t("kitchen.quote.restaurant_closed");
  if (hasCode(error, "outside_service_area")) return t("kitchen.quote.outside_service_area");
  if (hasCode(error, "wrong_state")) return t("kitchen.movedOn");
  return `${t("refused.other")} (${error.message})`;
}

/**
 * For a dialog's `submit`, whose error is shown as it is.
 * @param {unknown} error
 * @returns {never}
 */
export function throwExplained(error) {
  throw new Error(explain(error), { cause: error });
}
