// What the customer is told of an order.

/** @import { Key } from "../language.js" */
/** @import { Progress, State } from "../types.js" */

import { distanceText, durationText, t, timeText } from "../language.js";
import { metresBetween } from "../map/geometry.js";
import { msUntil } from "../service/clock.js";

/** Further off than this, a time says more than a number of minutes. */
const SOON_MS = 90 * 60_000;

/** @type {Record<State, {heading: Key, step: number, isClosed?: boolean}>} */
export const STATES = {
  searching: { heading: "follow.searching", step: 0 },
  offered: { heading: "follow.searching", step: 0 },
  assigned: { heading: "follow.assigned", step: 1 },
  picked_up: { heading: "follow.picked_up", step: 2 },
  returning: { heading: "follow.failed", step: -1 },
  failed: { heading: "follow.failed", step: -1, isClosed: true },
  completed: { heading: "follow.completed", step: 3, isClosed: true },
  cancelled: { heading: "follow.cancelled", step: -1, isClosed: true },
  expired: { heading: "follow.expired", step: -1, isClosed: true },
};

/** @param {Progress} progress */
export const isAtDoor = ({ state, arrived_at_dropoff }) => state === "picked_up" && Boolean(arrived_at_dropoff);

/** @param {Progress} progress */
export const hasRider = ({ state }) => state === "assigned" || state === "picked_up";

/** @param {string | null} time */
const isFarOff = (time) => time !== null && msUntil(time) > SOON_MS;

/** @param {Progress} progress */
const isPreOrder = ({ state, dropoff_eta, deliver_after, ready_at }) =>
  [0, 1].includes(STATES[state].step) && [dropoff_eta, deliver_after, ready_at].some(isFarOff);

/** @param {Progress} progress */
export function headingOf(progress) {
  if (isAtDoor(progress)) return t("follow.arrived");
  return t(isPreOrder(progress) ? "follow.scheduled" : STATES[progress.state].heading);
}

/**
 * @param {Progress} progress
 * @param {string | null} lastEta The latest that this order has had.
 */
export function etaOf({ dropoff_eta: eta, ready_at: ready, deliver_after, deliver_by }, lastEta) {
  if (!eta && lastEta) return t("follow.etaLast", { time: timeText(lastEta) });
  // A pre-order has no rider until it is nearly ready, so with no promise this is the only time that there is.
  const hasOnlyReadyTime = ready && isFarOff(ready) && !deliver_after && !deliver_by;
  if (!eta) return hasOnlyReadyTime ? t("follow.readyLater", { time: timeText(ready) }) : "";
  const [ms, time] = [msUntil(eta), timeText(eta)];
  if (isFarOff(eta)) return t("follow.etaLater", { time });
  return ms < 30_000 ? t("follow.now") : t("follow.eta", { duration: durationText(ms), time });
}

/** @param {Progress} progress */
export function remarkOf(progress) {
  const { state, dropoff, dropoff_eta, rider_position: rider, arrived_at_pickup, arrived_at_dropoff } = progress;
  if (state === "returning") return t("follow.returning");
  if (state === "failed" || state === "expired") return t("follow.contact");
  if (!hasRider(progress) || isPreOrder(progress)) return "";
  if (state === "picked_up" && arrived_at_dropoff) return t("follow.atDoor", { time: timeText(arrived_at_dropoff) });
  // An order with a door has an estimate unless its rider is offline.
  if (!rider && dropoff && !dropoff_eta) return t("follow.offline");
  if (state === "assigned" && arrived_at_pickup) return t("follow.atPickup");
  if (!dropoff) return "";
  if (!rider) return t("follow.hidden");
  return state === "picked_up" ? t("follow.away", { distance: distanceText(metresBetween(rider, dropoff)) }) : "";
}
