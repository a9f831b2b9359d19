// Dinner rush: pings, searches, maps, customers and orders, all at once.

import { Rate } from "k6/metrics";

import { browse, createCatalog, removeCatalog, restaurantId } from "./lib/catalog.js";
import { Fleet } from "./lib/fleet.js";
import { OFFER_THRESHOLDS, auditEnd, auditHolders, deliver, steadyOrders } from "./lib/orders.js";
import { FIX_THRESHOLDS, ping } from "./lib/pings.js";
import { iteration, plan, steady } from "./lib/plan.js";
import { find, nearestSearch, viewportSearch } from "./lib/searches.js";
import { RIDERS, setting } from "./lib/settings.js";

const RATE = setting("RATE", 500, 40);
const P99_MS = setting("P99_MS", 100);
const fleet = new Fleet("city");
// Riders move, so no answer is known beforehand. This keeps empty ones from passing.
const found = new Rate("searches_with_riders");

/** @param {number} pings How many pings there are for each of these. */
const onePer = (pings) => Math.ceil(RATE / pings);

export const options = plan({
  scenarios: {
    pings: steady(RATE),
    nearest: steady(onePer(5)),
    viewport: steady(onePer(100), 4),
    customers: steady(onePer(10)),
    orders: steadyOrders(onePer(50)),
    audit: steady(1, 2),
  },
  p99Ms: { ping: P99_MS, nearest: P99_MS, viewport: 2 * P99_MS, catalog: P99_MS },
  correct: { ...FIX_THRESHOLDS, searches_with_riders: ["rate>0.5"] },
  fast: OFFER_THRESHOLDS,
});

export function setup() {
  createCatalog();
  fleet.open();
}

export function teardown() {
  removeCatalog();
  auditEnd(fleet);
  fleet.close();
}

export const pings = iteration((turn) => ping(fleet, turn % RIDERS));
export const nearest = iteration((turn) => found.add(find(fleet, nearestSearch(turn)).riders.length > 0));
export const viewport = iteration((turn) => found.add(find(fleet, viewportSearch(turn)).riders.length > 0));
export const customers = iteration((turn) => browse(turn, fleet.dispatcher));
export const orders = iteration((turn) => deliver(fleet, turn, { restaurant_id: restaurantId(turn) }));
export const audit = iteration(() => auditHolders(fleet));
