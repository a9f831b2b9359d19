// Dispatchers ask for the closest available riders.

import { findOrProbe, solveProbes } from "./lib/exact.js";
import { Fleet } from "./lib/fleet.js";
import { iteration, plan, steady } from "./lib/plan.js";
import { nearestSearch } from "./lib/searches.js";
import { setting } from "./lib/settings.js";

const fleet = new Fleet("nearest");

export const options = plan({
  scenarios: { nearest: steady(setting("RATE", 500, 30)) },
  p99Ms: { nearest: setting("P99_MS", 50) },
});

export function setup() {
  fleet.open();
  return solveProbes(nearestSearch);
}

export const teardown = () => fleet.close();

export const nearest = iteration((turn, solutions) => findOrProbe(fleet, nearestSearch, turn, solutions));
