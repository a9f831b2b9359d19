// Nearest and viewport, and what holds of their answers even while riders move.

import { check } from "k6";

import { send } from "./api.js";
import { TOLERANCE_M, customerPlace, depthInBoxM, distanceM, shift } from "./places.js";
import { setting } from "./settings.js";

/**
 * @typedef {import("./places.js").Place} Place
 * @typedef {Place & {id: string, distance_m: number, status: string}} Found
 * @typedef {object} Search
 * @property {string} name The route.
 * @property {string} query
 * @property {Place} centre
 * @property {number} limit
 * @property {(status: string) => boolean} admits
 * @property {(place: Place) => number} depthM How far inside the searched area a place is; negative outside.
 */

const NEAREST_LIMIT = setting("NEAREST_LIMIT", 10);
const RADIUS_M = setting("RADIUS_M", 3000);
const VIEWPORT_LIMIT = setting("VIEWPORT_LIMIT", 500, 20);
const VIEWPORT_M = setting("VIEWPORT_M", 2000, 5000);

/** @type {(customer: number) => Search} */
export function nearestSearch(customer) {
  const centre = customerPlace(customer);
  return {
    name: "nearest",
    query: `lat=${centre.lat}&lon=${centre.lon}&radius_m=${RADIUS_M}`,
    centre,
    limit: NEAREST_LIMIT,
    admits: (status) => status === "available",
    depthM: (place) => RADIUS_M - distanceM(centre, place),
  };
}

/** @type {(customer: number) => Search} */
export function viewportSearch(customer) {
  const centre = customerPlace(customer);
  const [low, high] = [-0.5, 0.5].map((side) => shift(centre, side * VIEWPORT_M, side * VIEWPORT_M));
  return {
    name: "viewport",
    query: `bbox=${low.lon},${low.lat},${high.lon},${high.lat}`,
    centre,
    limit: VIEWPORT_LIMIT,
    admits: () => true,
    depthM: (place) => depthInBoxM(place, low, high),
  };
}

/**
 * @param {import("./fleet.js").Fleet} fleet
 * @param {Search} search
 * @returns {{riders: Found[], truncated?: boolean}}
 */
export function find(fleet, { name, query, centre, limit, admits, depthM }) {
  const answer = send("GET", `${fleet.path}/${name}?${query}&limit=${limit}`, { name, token: fleet.dispatcher }).json();
  check(answer.riders, {
    "the limit holds": (riders) => (answer.truncated ? riders.length === limit : riders.length <= limit),
    "nobody is listed twice": (riders) => new Set(riders.map(({ id }) => id)).size === riders.length,
    "the nearest come first": (riders) => riders.every((r, i) => i === 0 || riders[i - 1].distance_m <= r.distance_m),
    "all were asked for": (riders) => riders.every((r) => admits(r.status) && depthM(r) >= -TOLERANCE_M),
    "distances agree": (riders) => riders.every((r) => Math.abs(distanceM(centre, r) - r.distance_m) <= TOLERANCE_M),
  });
  return answer;
}
