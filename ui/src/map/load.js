// Keeps the scene filled with what is in view.

/** @import { Api } from "../service/api.js" */
/** @import { Supervisor } from "../service/poll.js" */
/** @import { Cell } from "../types.js" */
/** @import { Scene } from "./scene.js" */

import { poll } from "../service/poll.js";
import { viewBox } from "./base.js";
import { toPosition } from "./geometry.js";
import { clearLegend, showLegend, showShortfall } from "./legend.js";

/** From further out, riders would be a smudge however few they were. */
export const RIDERS_FROM_ZOOM = 10;
/** Riders appear below one number and go above another, so that a view near the limit does not flicker. */
const FEW_RIDERS = 3000;
const MOST_RIDERS = 4000;
const MOST_RESTAURANTS = 500;
const LARGEST_RADIUS_M = 200_000;
/** A short pan finds riders already there, and a line can start off the screen. */
const MARGIN = 0.1;

/**
 * @param {L.Map} map
 * @param {Scene} scene
 * @param {Api} api
 * @param {string} path The fleet's.
 * @param {Supervisor} supervisor
 * @param {() => void} redraw
 * @returns {() => void} Reads the restaurants again.
 */
export function loadScene(map, scene, api, path, supervisor, redraw) {
  const showsRiders = () => scene.mode === "riders";
  let moved = true;

  async function loadRiders() {
    const bbox = viewBox(map, MARGIN);
    const zoom = map.getZoom();
    const isClose = zoom >= RIDERS_FROM_ZOOM;
    /** @type {() => Promise<Cell[]>} */
    const density = async () => (await api.get(`${path}/density`, { bbox })).cells;
    // Counting first means that a crowd is never fetched only to be thrown away.
    const mustCount = moved || !showsRiders();
    moved = false;
    const cells = mustCount ? await density() : null;
    const total = (cells ?? []).reduce((sum, cell) => sum + cell.count, 0);
    if (isClose && total <= (showsRiders() ? MOST_RIDERS : FEW_RIDERS)) {
      const { riders, truncated } = await api.get(`${path}/viewport`, { bbox, limit: MOST_RIDERS });
      if (!truncated) return scene.showRiders(riders, performance.now());
    }
    scene.showCells(cells ?? (await density()), zoom);
  }

  const refreshRestaurants = poll(supervisor, 30_000, async () => {
    if (!showsRiders()) return showShortfall("restaurants", false);
    const centre = map.getCenter();
    const radius_m = Math.min(Math.ceil(centre.distanceTo(map.getBounds().getNorthEast()) * 1.1), LARGEST_RADIUS_M);
    const { items, more } = await api.list("v1/restaurants", { ...toPosition(centre), radius_m }, MOST_RESTAURANTS);
    if (showsRiders()) scene.restaurants = items;
    showShortfall("restaurants", more);
    redraw();
  });

  const refreshRiders = poll(supervisor, 1500, async () => {
    const before = scene.mode;
    await loadRiders();
    if (scene.mode !== before) refreshRestaurants();
    showLegend(map, scene);
    redraw();
  });

  supervisor.signal.addEventListener("abort", clearLegend);
  map.on("moveend", () => {
    moved = true;
    refreshRiders();
    refreshRestaurants();
  });
  return refreshRestaurants;
}
