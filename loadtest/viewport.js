// Maps ask for the riders in a rectangle.

import { findOrProbe, solveProbes } from "./lib/exact.js";
import { Fleet } from "./lib/fleet.js";
import { iteration, plan, steady } from "./lib/plan.js";
import { viewportSearch } from "./lib/searches.js";
import { setting } from "./lib/settings.js";

const fleet = new Fleet("viewport");

export const options = plan({
  scenarios: { viewport: steady(setting("RATE", 30, 20)) },
  p99Ms: { viewport: setting("P99_MS", 100) },
});

export function setup() {
  fleet.open();
  return solveProbes(viewportSearch);
}

export const teardown = () => fleet.close();

export const viewport = iteration((turn, solutions) => findOrProbe(fleet, viewportSearch, turn, solutions));
