// Riders posting where they are.

import { check } from "k6";
import { Rate } from "k6/metrics";

import { send } from "./api.js";
import { riderPlace, shift } from "./places.js";
import { RIDERS } from "./settings.js";

/** @typedef {import("./fleet.js").Fleet} Fleet */

const WANDER_M = 200;

const applied = new Rate("fixes_applied");
/** Not all, since of two fixes for one rider that are in flight together, either may lose. */
export const FIX_THRESHOLDS = { fixes_applied: ["rate>0.9"] };

/** @param {number} rider */
export function wander(rider) {
  return shift(riderPlace(rider), (Math.random() - 0.5) * WANDER_M, (Math.random() - 0.5) * WANDER_M);
}

/** @param {{outcome: string}[]} results */
function judge(results) {
  for (const { outcome } of results) applied.add(outcome === "applied");
  check(results, {
    "no fix is refused": () => results.every(({ outcome }) => outcome === "applied" || outcome === "superseded"),
  });
}

/**
 * Posts one fix with the rider's own token.
 *
 * @param {Fleet} fleet
 * @param {number} rider
 * @param {import("./places.js").Place} [place]
 * @returns {{outcome: string, dispatch?: {order_id: string}}}
 */
export function ping(fleet, rider, place = wander(rider)) {
  const call = { name: "ping", token: fleet.tokenOf(rider), body: place };
  const receipt = send("POST", `${fleet.path}/riders/${rider}/location`, call).json();
  judge([receipt]);
  return receipt;
}

/**
 * Posts many riders' fixes, as a gateway would.
 *
 * @param {Fleet} fleet
 * @param {number} first
 * @param {number} count
 */
export function pingMany(fleet, first, count) {
  const riders = Array.from({ length: count }, (_, offset) => (first + offset) % RIDERS);
  const body = { locations: riders.map((rider) => ({ rider_id: rider, ...wander(rider) })) };
  const { results } = send("POST", `${fleet.path}/locations`, { name: "batch", token: fleet.dispatcher, body }).json();
  check(results, { "a batch has a result for each fix": () => results.length === count });
  judge(results);
}
