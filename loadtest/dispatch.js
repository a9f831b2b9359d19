// Orders are placed, now and then declined, accepted and delivered, some of them three to a trip, while an auditor
// looks for a rider with too many.

import { Fleet } from "./lib/fleet.js";
import { MAX_ORDERS, OFFER_THRESHOLDS, auditEnd, auditHolders, deliver, deliverTrip, steadyOrders } from "./lib/orders.js";
import { restaurantPlace } from "./lib/places.js";
import { iteration, plan, steady } from "./lib/plan.js";
import { setting } from "./lib/settings.js";

// Few, so that orders compete for the same riders.
const PICKUPS = setting("PICKUPS", 20, 2);
const TRIP_EVERY = setting("TRIP_EVERY", 10, 4);
const P99_MS = setting("P99_MS", 250);
const fleet = new Fleet("dispatch");

export const options = plan({
  scenarios: { orders: steadyOrders(setting("RATE", 50, 10)), audit: steady(5, 4) },
  p99Ms: { place: P99_MS, act: P99_MS },
  fast: OFFER_THRESHOLDS,
});

export const setup = () => fleet.open({ max_orders: MAX_ORDERS });

export function teardown() {
  auditEnd(fleet);
  fleet.close();
}

export const orders = iteration((turn) => {
  const pickup = restaurantPlace(turn % PICKUPS);
  if ((turn + 1) % TRIP_EVERY === 0) deliverTrip(fleet, turn, pickup);
  else deliver(fleet, turn, { pickup });
});
export const audit = iteration(() => auditHolders(fleet, MAX_ORDERS));
