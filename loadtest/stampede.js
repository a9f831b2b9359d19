// Many readers of one restaurant, which is rewritten and purged by turns. SQL must see a few loads for each change,
// however many readers there are.

import { check, sleep } from "k6";
import { Counter } from "k6/metrics";

import { send } from "./lib/api.js";
import { CENTRE } from "./lib/places.js";
import { iteration, plan } from "./lib/plan.js";
import { DURATION_S, setting } from "./lib/settings.js";
import { sign } from "./lib/tokens.js";

const PATH = "/v1/restaurants/loadtest-stampede";
const READER = sign({ role: "dispatcher" });
const CHANGES = setting("CHANGES", 30, 4);
// A change reaches the cache by more than one way, and each may discard a load that is under way.
const LOADS_PER_CHANGE = setting("LOADS_PER_CHANGE", 4);

const originLoads = new Counter("origin_loads");

export const options = plan({
  scenarios: {
    readers: { executor: "constant-vus", vus: setting("READERS", 200, 24), duration: `${DURATION_S}s` },
    writer: { executor: "shared-iterations", vus: 1, iterations: CHANGES, maxDuration: `${DURATION_S + 60}s` },
  },
  p99Ms: { read: setting("P99_MS", 250) },
  correct: { origin_loads: ["count>0", `count<=${(CHANGES + 1) * LOADS_PER_CHANGE}`] },
});

/** @param {number} revision */
function write(revision) {
  send("PUT", PATH, { body: { name: `loadtest-stampede ${revision}`, ...CENTRE } });
}

/** @returns {number} The revision. */
function read() {
  const response = send("GET", PATH, { name: "read", token: READER });
  originLoads.add(response.headers["Cache-Status"].includes("fwd=miss; stored") ? 1 : 0);
  return Number(response.json().name.split(" ")[1]);
}

export const setup = () => write(0);

export function teardown() {
  send("DELETE", PATH);
}

let newestSeen = 0;

export const readers = iteration(() => {
  const revision = read();
  check(revision, { "an old value never comes back": () => revision >= newestSeen });
  newestSeen = revision;
});

export const writer = iteration((turn) => {
  sleep(DURATION_S / (CHANGES + 1));
  if (turn % 2 === 1) {
    send("POST", "/v1/admin/cache/purge", { body: { namespace: "restaurants" } });
    return;
  }
  write(turn + 1);
  check(read(), { "a write can be read at once": (revision) => revision === turn + 1 });
});
