/** @import { Api } from "../service/api.js" */
/** @import { Box, Dispatch, Fleet, Position, Restaurant, Zone } from "../types.js" */

import { mainExtent, unwrapBox, WORLD, wrapBox } from "./geometry.js";

/** @param {Box} box */
const span = ([west, south, east, north]) => Math.max(east - west, north - south);

/**
 * Finds where to look: at the riders, or else the orders, service area, zones, restaurants or extracts.
 * @param {Api} api
 * @param {string} path The fleet's.
 * @param {Fleet} fleet
 * @param {Box | null} extract
 * @returns {Promise<{box: Box, isOfRiders: boolean} | null>} The box is unwrapped.
 */
export async function locate(api, path, fleet, extract) {
  const riders = await locateRiders(api, path);
  if (riders) return { box: riders, isOfRiders: true };
  const box = (await locateOrders(api, path)) ?? (await locatePlaces(api, fleet)) ?? (extract && unwrapBox(extract, 0));
  return box && { box, isOfRiders: false };
}

/** @param {Position[]} points */
const extentOf = (points) => mainExtent(points.map(({ lat, lon }) => ({ bbox: [lon, lat, lon, lat], count: 1 })));

/**
 * @param {Api} api
 * @param {string} path
 */
async function locateOrders(api, path) {
  /** @type {{dispatches: Dispatch[]}} */
  const { dispatches } = await api.get(`${path}/dispatches`, { state: "open" });
  return extentOf(dispatches.flatMap(({ pickup, dropoff }) => (dropoff ? [pickup, dropoff] : [pickup])));
}

/**
 * @param {Api} api
 * @param {Fleet} fleet
 */
async function locatePlaces(api, fleet) {
  if (fleet.service_area) return unwrapBox(fleet.service_area, 0);
  /** @type {{zones: Zone[]}} */
  const { zones } = await api.get("v1/zones", { bbox: WORLD, limit: 1000 });
  if (zones.length > 0) return mainExtent(zones.map(({ bbox }) => ({ bbox, count: 1 })));
  /** @type {{restaurants: Restaurant[]}} */
  const { restaurants } = await api.get("v1/restaurants", { limit: 1000 });
  return extentOf(restaurants);
}

/**
 * Closes in from the whole world: a smaller box gets finer cells, which give a smaller box.
 * @param {Api} api
 * @param {string} path
 */
async function locateRiders(api, path) {
  let box = WORLD;
  for (;;) {
    const found = mainExtent((await api.get(`${path}/density`, { bbox: wrapBox(box) })).cells);
    if (!found) return box === WORLD ? null : box;
    if (span(found) > span(box) / 2 || span(found) < 0.002) return found;
    box = found;
  }
}
