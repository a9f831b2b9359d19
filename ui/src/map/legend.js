/** @import { Scene } from "./scene.js" */

import { byId, say } from "../dom.js";
import { count, riders } from "../format.js";
import { nearLon } from "./geometry.js";

/** @type {Set<string>} */
const shortfalls = new Set();

/**
 * Notes whether the map is leaving some of these out, for the caption to admit it.
 * @param {"orders" | "restaurants" | "zones"} things
 * @param {boolean} isShort
 */
export function showShortfall(things, isShort) {
  if (isShort) shortfalls.add(things);
  else shortfalls.delete(things);
}

export function clearLegend() {
  shortfalls.clear();
  say(byId("caption"), "");
}

/**
 * @param {L.Map} map
 * @param {Scene} scene
 */
export function showLegend(map, scene) {
  const note = shortfalls.size > 0 ? ` · too many ${[...shortfalls].join(" and ")} to draw them all` : "";
  say(byId("caption"), caption(map, scene) + note);
  byId("legend-riders").hidden = scene.mode !== "riders";
  byId("legend-cells").hidden = scene.cells.length === 0;
  byId("densest").textContent = count(scene.densest);
}

/**
 * @param {L.Map} map
 * @param {Scene} scene
 */
function caption(map, scene) {
  if (scene.mode === "cells") return scene.cells.length > 0 ? "Density · zoom in for riders" : "No riders in view";
  const bounds = map.getBounds();
  const middle = map.getCenter().lng;
  const markers = [...scene.markers.values()];
  const inView = markers.filter(({ rider }) => bounds.contains([rider.lat, nearLon(rider.lon, middle)]));
  return `${riders(inView.length)} in view`;
}
