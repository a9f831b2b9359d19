// Orders are placed, now and then declined, accepted and delivered, while an auditor looks for a rider with two.

import { Fleet } from "./lib/fleet.js";
import { OFFER_THRESHOLDS, auditEnd, auditHolders, deliver, steadyOrders } from "./lib/orders.js";
import { restaurantPlace } from "./lib/places.js";
import { iteration, plan, steady } from "./lib/plan.js";
import { setting } from "./lib/settings.js";

// Few, so that orders compete for the same riders.
const PICKUPS = setting("PICKUPS", 20, 2);
const P99_MS = setting("P99_MS", 250);
const fleet = new Fleet("dispatch");

export const options = plan({
  scenarios: { orders: steadyOrders(setting("RATE", 50, 10)), audit: steady(5, 4) },
  p99Ms: { place: P99_MS, act: P99_MS },
  fast: OFFER_THRESHOLDS,
});

export const setup = () => fleet.open();

export function teardown() {
  auditEnd(fleet);
  fleet.close();
}

export const orders = iteration((turn) => deliver(fleet, turn, { pickup: restaurantPlace(turn % PICKUPS) }));
export const audit = iteration(() => auditHolders(fleet));
