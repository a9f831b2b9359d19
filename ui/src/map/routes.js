// The way by road from each rider in view to its next stop.

/** @import { Api } from "../service/api.js" */
/** @import { Supervisor } from "../service/poll.js" */
/** @import { Dispatch, Position } from "../types.js" */
/** @import { Scene } from "./scene.js" */

import { poll } from "../service/poll.js";
import { METRES_PER_DEGREE } from "./geometry.js";

/** Routes asked for in one go. The other riders keep a straight line until their turn. */
const MOST_AT_ONCE = 40;
/** A rider this far from its route has gone another way. */
const STRAYED_M = 60;

/** @param {Dispatch} order */
export function nextStop({ state, pickup, handover, dropoff }) {
  if (state === "picked_up") return dropoff;
  return state === "returning" ? pickup : (handover ?? pickup);
}

/** @type {(riderId: string, stop: Position) => string} */
export const routeKey = (riderId, stop) => `${stop.lat},${stop.lon},${riderId}`;

/**
 * The points of a route that are still ahead of a position, and how far the position is from the route.
 * @param {Position[]} route
 * @param {Position} at
 */
export function ahead(route, at) {
  const squeeze = Math.cos((at.lat * Math.PI) / 180);
  const flat = route.map(({ lat, lon }) => ({ x: (lon - at.lon) * squeeze, y: lat - at.lat }));
  let [next, least] = [0, Infinity];
  flat.forEach((to, index) => {
    const from = flat[index - 1] ?? to;
    const [dx, dy] = [to.x - from.x, to.y - from.y];
    const share = Math.max(0, Math.min(1, -(from.x * dx + from.y * dy) / (dx * dx + dy * dy) || 0));
    const distance = Math.hypot(from.x + dx * share, from.y + dy * share);
    if (distance < least) [next, least] = [index, distance];
  });
  return { points: route.slice(next), offM: least * METRES_PER_DEGREE };
}

/**
 * Keeps `scene.routes` filled.
 * @param {Scene} scene
 * @param {Api} api
 * @param {string} usualProfile The fleet's, for a rider whose vehicle names none.
 * @param {Supervisor} supervisor
 * @param {() => void} redraw
 */
export function loadRoutes(scene, api, usualProfile, supervisor, redraw) {
  poll(supervisor, 1000, async () => {
    const before = scene.routes;
    scene.routes = new Map();
    const missing = [];
    for (const order of scene.dispatches) {
      const [rider, stop] = [scene.markers.get(order.rider_id ?? "")?.rider, nextStop(order)];
      if (!rider || !stop) continue;
      const key = routeKey(rider.id, stop);
      const route = before.get(key);
      if (route && ahead(route, rider).offM < STRAYED_M) scene.routes.set(key, route);
      else missing.push({ key, rider, stop });
    }
    for (const { key, rider, stop } of missing.slice(0, MOST_AT_ONCE)) {
      const ends = { from_lat: rider.lat, from_lon: rider.lon, to_lat: stop.lat, to_lon: stop.lon };
      const query = { ...ends, profile: usualProfile, vehicle: rider.vehicle ?? undefined };
      /** @type {{geometry: {coordinates: [number, number][]}}} */
      const { geometry } = await api.get("v1/route", query);
      scene.routes.set(
        key,
        geometry.coordinates.map(([lon, lat]) => ({ lat, lon })),
      );
    }
    redraw();
  });
}
