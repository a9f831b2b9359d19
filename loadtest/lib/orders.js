// An order's whole life, played by its dispatcher and by the riders who are offered it.

import { check, sleep } from "k6";
import { Trend } from "k6/metrics";

import { send, waitFor } from "./api.js";
import { ping } from "./pings.js";
import { steady } from "./plan.js";
import { setting } from "./settings.js";

/** @typedef {import("./fleet.js").Fleet} Fleet */

const RIDE_S = setting("RIDE_S", 2, 0.3);
const DECLINE_EVERY = setting("DECLINE_EVERY", 10, 3);
/** An order's id stays taken after it is delivered, so each run needs its own. */
const STARTED = Date.now().toString(36);

const timeToOffer = new Trend("time_to_offer", true);
export const OFFER_THRESHOLDS = { time_to_offer: [`p(99)<${setting("OFFER_P99_MS", 500)}`] };

/**
 * An order keeps its VU for the whole ride.
 *
 * @param {number} rate Orders a second.
 */
export function steadyOrders(rate) {
  return steady(rate, Math.ceil(rate * (RIDE_S + 1)));
}

/**
 * @param {Fleet} fleet
 * @param {number} turn
 * @param {object} order The body that places it.
 */
export function deliver(fleet, turn, order) {
  const id = `${STARTED}-${turn}`;
  const path = `${fleet.path}/dispatches/${id}`;
  const nextOffer = () =>
    waitFor(`an offer for ${id}`, () => {
      const dispatch = send("GET", path, { name: "poll", token: fleet.dispatcher }).json();
      return dispatch.state === "offered" && dispatch;
    });
  const act = (rider, action) => send("POST", `${path}/${action}`, { name: "act", token: fleet.tokenOf(rider) }).json();

  send("PUT", path, { name: "place", token: fleet.dispatcher, body: order });
  let offer = nextOffer();
  timeToOffer.add(Date.parse(offer.updated_at) - Date.parse(offer.created_at));
  if (turn % DECLINE_EVERY === 0) {
    const decliner = offer.rider_id;
    act(decliner, "decline");
    offer = nextOffer();
    check(offer, { "a declined order moves on": ({ rider_id }) => rider_id !== decliner });
  }

  const rider = offer.rider_id;
  const advance = (action, state) =>
    check(act(rider, action), { [`${action} gives ${state}`]: (now) => now.state === state && now.rider_id === rider });
  advance("accept", "assigned");
  advance("pickup", "picked_up");
  sleep(RIDE_S);
  check(ping(fleet, Number(rider)), { "the rider still holds it": ({ dispatch }) => dispatch?.order_id === id });
  advance("complete", "completed");
}

/** @param {Fleet} fleet */
export function auditHolders(fleet) {
  const holders = fleet.openOrders().flatMap(({ rider_id }) => rider_id ?? []);
  check(holders, { "no rider holds two orders": () => new Set(holders).size === holders.length });
}

/** @param {Fleet} fleet */
export function auditEnd(fleet) {
  if (check(fleet.openOrders(), { "no order is left open": (open) => open.length === 0 })) {
    waitFor("every rider to be freed", () => fleet.summary().riders.busy === 0);
  }
}
