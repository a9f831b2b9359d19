// Builds a script's k6 options: scenarios that stop by themselves, and the thresholds that judge them.

import { check } from "k6";
import exec from "k6/execution";

import { DURATION_S, SMOKE, VUS } from "./settings.js";

/** Long enough for an order that was placed in the last second to be delivered. */
const GRACEFUL_STOP = "90s";
const DROPPED_SHARE = 0.01;

/**
 * Starts iterations on a clock, so that a slow answer does not thin the load and hide itself.
 *
 * @param {number} rate Iterations a second.
 * @param {number} [vus]
 */
export function steady(rate, vus = VUS) {
  return { executor: "constant-arrival-rate", rate, duration: `${DURATION_S}s`, preAllocatedVUs: vus };
}

/**
 * @param {object} script
 * @param {Record<string, {rate?: number}>} script.scenarios By the export that each runs. A rate of 0 leaves one out.
 * @param {Record<string, number>} script.p99Ms Limits by request name.
 * @param {Record<string, string[]>} [script.correct] More thresholds.
 * @param {Record<string, string[]>} [script.fast] More thresholds, which a smoke run leaves out.
 */
export function plan({ scenarios, p99Ms, correct = {}, fast = {} }) {
  const options = {
    scenarios: {},
    thresholds: { checks: ["rate==1"], ...correct, ...(SMOKE ? {} : fast) },
    summaryTrendStats: ["med", "p(95)", "p(99)", "max"],
    setupTimeout: "10m",
    teardownTimeout: "10m",
  };
  for (const [name, scenario] of Object.entries(scenarios).filter(([, { rate }]) => rate !== 0)) {
    options.scenarios[name] = { ...scenario, exec: name, gracefulStop: GRACEFUL_STOP };
    options.thresholds[`iterations{scenario:${name}}`] = ["count>0"];
    if (scenario.rate && !SMOKE) {
      const allowed = Math.floor(scenario.rate * DURATION_S * DROPPED_SHARE);
      options.thresholds[`dropped_iterations{scenario:${name}}`] = [`count<=${allowed}`];
    }
  }
  for (const [name, limit] of SMOKE ? [] : Object.entries(p99Ms)) {
    options.thresholds[`http_req_duration{name:${name}}`] = [`p(99)<${limit}`];
  }
  return options;
}

/**
 * Makes a scenario's function. k6 only logs what an iteration throws, so here that fails a check too.
 *
 * @template Data
 * @param {(turn: number, data: Data) => void} step Takes the iteration's number and what `setup` returned.
 * @returns {(data: Data) => void}
 */
export function iteration(step) {
  return (data) => {
    let finished = false;
    try {
      step(exec.scenario.iterationInTest, data);
      finished = true;
    } finally {
      check(finished, { "every request succeeds": Boolean });
    }
  };
}
