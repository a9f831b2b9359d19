// A rider's phone, which delivers one order. Usage: rider.js RIDER_ID

import { setTimeout as sleep } from "node:timers/promises";
import createClient from "openapi-fetch";
import type { components, paths } from "./generated/api.js";

type Dispatch = components["schemas"]["Dispatch"];
type Position = components["schemas"]["Position"];
type Problem = components["schemas"]["Problem"];

const FLEET = "default";
const START: Position = { lat: 37.5665, lon: 126.978 };
const PING_EVERY_MS = 1000;

const { NEARHAND_URL: baseUrl, NEARHAND_TOKEN: token } = process.env;
const riderId = process.argv[2] ?? "";
if (!baseUrl || !token || !riderId) throw new Error("give a rider's id, and set NEARHAND_URL and NEARHAND_TOKEN");

const api = createClient<paths>({ baseUrl, headers: { Authorization: `Bearer ${token}` } });

function succeeded<Answer>({ data, error }: { data?: Answer; error?: Problem }): Answer {
  if (data === undefined) throw new Error(error?.detail ?? "the answer is not one that Nearhand gives");
  return data;
}

/** Posts a position, and returns the offer or order that the rider is to attend to. */
async function ping({ lat, lon }: Position): Promise<Dispatch | undefined> {
  const request = { params: { path: { fleet: FLEET, id: riderId } }, body: { lat, lon } };
  return succeeded(await api.POST("/v1/fleets/{fleet}/riders/{id}/location", request)).dispatch ?? undefined;
}

async function waitForOffer(): Promise<Dispatch> {
  for (;;) {
    const dispatch = await ping(START);
    if (dispatch) return dispatch;
    await sleep(PING_EVERY_MS);
  }
}

/** Naming the offer keeps an answer that is delayed from accepting a later one. */
async function accept({ order_id, offer_id }: Dispatch): Promise<void> {
  const request = { params: { path: { fleet: FLEET, order_id } }, body: { offer_id } };
  succeeded(await api.POST("/v1/fleets/{fleet}/dispatches/{order_id}/accept", request));
}

async function report(action: "pickup" | "complete", { order_id }: Dispatch): Promise<void> {
  const request = { params: { path: { fleet: FLEET, order_id } } };
  const dispatch = succeeded(await api.POST(`/v1/fleets/{fleet}/dispatches/{order_id}/${action}`, request));
  console.error(`order ${order_id} is ${dispatch.state}`);
}

const order = await waitForOffer();
await accept(order);
await ping(order.handover ?? order.pickup);
await report("pickup", order);
await ping(order.dropoff ?? order.pickup);
await report("complete", order);
