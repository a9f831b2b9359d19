// Riders ping one by one with their own tokens, while a gateway posts batches.

import { check } from "k6";
import exec from "k6/execution";

import { send } from "./lib/api.js";
import { Fleet } from "./lib/fleet.js";
import { FIX_THRESHOLDS, ping, pingMany, wander } from "./lib/pings.js";
import { TOLERANCE_M, distanceM } from "./lib/places.js";
import { iteration, plan, steady } from "./lib/plan.js";
import { RIDERS, setting } from "./lib/settings.js";

const BATCH = setting("BATCH", 100, 20);
const P99_MS = setting("P99_MS", 50);
const fleet = new Fleet("ingest");

export const options = plan({
  scenarios: {
    pings: steady(setting("RATE", 1000, 40)),
    batches: steady(setting("BATCH_RATE", 20, 5), 8),
    readBack: steady(5, 4),
  },
  p99Ms: { ping: P99_MS, batch: 2 * P99_MS },
  correct: FIX_THRESHOLDS,
});

export const setup = () => fleet.open();
export const teardown = () => fleet.close();

export const pings = iteration((turn) => ping(fleet, turn % RIDERS));

// Half the fleet ahead of the single pings, so that the two seldom race for a rider.
export const batches = iteration((turn) => pingMany(fleet, Math.floor(RIDERS / 2) + turn * BATCH, BATCH));

export const readBack = iteration(() => {
  // A rider that no other VU moves.
  const rider = RIDERS + exec.vu.idInTest;
  const place = wander(rider);
  const { outcome } = ping(fleet, rider, place);
  const stored = send("GET", `${fleet.path}/riders/${rider}`, { token: fleet.tokenOf(rider) }).json();
  check(stored, {
    "an applied fix can be read at once": () => outcome !== "applied" || distanceM(stored, place) <= TOLERANCE_M,
  });
});
