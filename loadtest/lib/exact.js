// Compares searches with brute force, in a fleet whose riders stand still.

import { check } from "k6";

import { statusOf } from "./fleet.js";
import { TOLERANCE_M, distanceM, riderPlace } from "./places.js";
import { find } from "./searches.js";
import { RIDERS, setting } from "./settings.js";

/**
 * Sorted distances, one past the limit. A rider on the very edge may fall either way, hence two lists.
 *
 * @typedef {{surely: number[], possibly: number[]}} Solution
 * @typedef {(customer: number) => import("./searches.js").Search} Searches
 */

const PROBES = setting("PROBES", 10, 40);
const PROBE_EVERY = setting("PROBE_EVERY", 10, 1);

/**
 * Brute force is too slow for an iteration, so `setup` solves a few searches that the run then repeats.
 *
 * @param {Searches} searchOf
 * @returns {Solution[]}
 */
export function solveProbes(searchOf) {
  const riders = Array.from({ length: RIDERS }, (_, id) => ({ place: riderPlace(id), status: statusOf(id) }));
  return Array.from({ length: PROBES }, (_, probe) => {
    const { centre, limit, admits, depthM } = searchOf(probe);
    const near = riders.filter(({ place, status }) => admits(status) && depthM(place) >= -TOLERANCE_M);
    const distances = (some) => some.map(({ place }) => distanceM(centre, place)).sort((a, b) => a - b);
    return {
      surely: distances(near.filter(({ place }) => depthM(place) >= TOLERANCE_M)).slice(0, limit + 1),
      possibly: distances(near).slice(0, limit + 1),
    };
  });
}

/**
 * Runs a fresh search, or every so often a solved one.
 *
 * @param {import("./fleet.js").Fleet} fleet
 * @param {Searches} searchOf
 * @param {number} turn
 * @param {Solution[]} solutions
 */
export function findOrProbe(fleet, searchOf, turn, solutions) {
  if (turn % PROBE_EVERY !== 0) {
    find(fleet, searchOf(turn));
    return;
  }
  const probe = (turn / PROBE_EVERY) % PROBES;
  const search = searchOf(probe);
  const { surely, possibly } = solutions[probe];
  const { riders, truncated } = find(fleet, search);
  const isInItsRank = ({ distance_m }, rank) =>
    distance_m >= possibly[rank] - TOLERANCE_M && distance_m <= (surely[rank] ?? Infinity) + TOLERANCE_M;
  check(riders, {
    "riders are where they were put": () => riders.every((r) => distanceM(r, riderPlace(Number(r.id))) <= TOLERANCE_M),
    "nobody is missing": () => riders.length >= Math.min(surely.length, search.limit),
    "the answer equals brute force": () => riders.every(isInItsRank),
  });
  if (truncated !== undefined) {
    check(truncated, {
      "truncated is right": () => (truncated ? possibly.length > search.limit : surely.length <= search.limit),
    });
  }
}
