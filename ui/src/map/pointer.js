// What is under the pointer. The canvas has no elements to ask.

/** @import { Position, Target } from "../types.js" */
/** @import { Scene } from "./scene.js" */

import { h } from "../dom.js";
import { count, LABELS, riders } from "../format.js";
import { toPosition } from "./geometry.js";
import { View } from "./view.js";

const REACH_PX = matchMedia("(pointer: coarse)").matches ? 14 : 8;

/**
 * @param {L.Map} map
 * @param {Scene} scene
 * @param {(target: Target) => void} inspect
 */
export function addPointer(map, scene, inspect) {
  const tooltip = L.tooltip({ direction: "top", offset: [0, -6], opacity: 1 });
  map.on("click", ({ containerPoint, latlng }) => {
    inspect(pick(new View(map), scene, containerPoint)?.target ?? { kind: "spot", at: toPosition(latlng) });
  });
  map.on("mousemove", ({ containerPoint, latlng }) => {
    const view = new View(map);
    const found = pick(view, scene, containerPoint);
    const label = found?.label ?? describeCell(view, scene, containerPoint);
    map.getContainer().classList.toggle("over-target", Boolean(found));
    // Leaflet reads a string as markup, so it is given a node.
    if (label) tooltip.setLatLng(latlng).setContent(h("span", {}, label)).addTo(map);
    else tooltip.remove();
  });
  map.on("mouseout movestart", () => tooltip.remove());
}

/**
 * @param {View} view
 * @param {Scene} scene
 * @param {L.Point} point
 */
function pick(view, scene, point) {
  /** @type {{target: Target, label: string} | undefined} */
  let best;
  let nearest = Infinity;
  /** @type {(at: Position, head: number, target: Target, label: string) => void} */
  const consider = (at, head, target, label) => {
    const gap = view.point(at).distanceTo(point);
    if (gap > REACH_PX || gap - head >= nearest) return;
    nearest = gap - head;
    best = { target, label };
  };
  // Riders gather at restaurants, which would otherwise be hard to hit: a restaurant gets a head start.
  for (const place of scene.restaurants) consider(place, 3, { kind: "restaurant", id: place.id }, place.name);
  for (const { state, pickup, order_id: id } of scene.dispatches) {
    if (state === "searching") consider(pickup, 0, { kind: "order", id }, `${id} · ${LABELS[state]}`);
  }
  for (const [id, marker] of scene.markers) {
    consider(marker.at(view.now), 0, { kind: "rider", id }, `${id} · ${LABELS[marker.rider.status]}`);
  }
  return best;
}

/**
 * @param {View} view
 * @param {Scene} scene
 * @param {L.Point} point
 */
function describeCell(view, scene, point) {
  const cell = scene.cells.find(({ bbox }) => {
    const { x, y, width, height } = view.rectangle(bbox);
    return point.x >= x && point.x < x + width && point.y >= y && point.y < y + height;
  });
  return cell && `${riders(cell.count)} · ${count(cell.available)} available · ${count(cell.busy)} busy`;
}
