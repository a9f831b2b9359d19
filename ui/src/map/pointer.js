// What is under the pointer. The canvas has no elements to ask.

/** @import { Choice, Position, Target } from "../types.js" */
/** @import { Scene } from "./scene.js" */

import { byId, h } from "../dom.js";
import { count, LABELS, riders } from "../format.js";
import { riderName } from "../rider-names.js";
import { reveal } from "./base.js";
import { markRadius, ORDER_RING_PX } from "./draw.js";
import { nearLon, toPosition } from "./geometry.js";
import { View } from "./view.js";

const REACH_PX = matchMedia("(pointer: coarse)").matches ? 14 : 8;
/** Riders gather at restaurants, which would otherwise be hard to hit. */
const RESTAURANT_HEAD_START_PX = 3;

/**
 * @param {L.Map} map
 * @param {Scene} scene
 * @param {AbortSignal} signal
 * @param {(target: Target) => void} inspect
 * @returns {(from?: Position) => Promise<Position | null>} Asks the user to click a position, in place of `from`.
 */
export function addPointer(map, scene, signal, inspect) {
  const tooltip = L.tooltip({ direction: "top", offset: [0, -6], opacity: 1 });
  /** @type {((at: Position | null) => void) | undefined} */
  let onPicked;
  const pin = L.marker([0, 0], { icon: L.divIcon({ className: "pin", iconSize: [14, 14] }), interactive: false });

  /** @param {Position | null} at */
  function finishPicking(at) {
    onPicked?.(at);
    onPicked = undefined;
    pin.remove();
    byId("picking").hidden = true;
  }

  map.on("click", ({ containerPoint, latlng }) => {
    if (onPicked) return finishPicking(toPosition(latlng));
    const choices = choicesAt(new View(map), scene, containerPoint);
    if (choices.length > 1) inspect({ kind: "choices", choices });
    else inspect(choices[0] ?? { kind: "spot", at: toPosition(latlng) });
  });
  map.on("mousemove", ({ containerPoint, latlng }) => {
    const view = new View(map);
    const [first, ...others] = choicesAt(view, scene, containerPoint);
    const more = others.length > 0 ? `, and ${others.length} more` : "";
    const label = first ? first.label + more : describeCell(view, scene, containerPoint);
    map.getContainer().classList.toggle("over-target", Boolean(first));
    // Leaflet reads a string as markup, so it is given a node.
    if (label)
      tooltip
        .setLatLng(latlng)
        .setContent(h("span", {}, label))
        .addTo(map);
    else tooltip.remove();
  });
  map.on("mouseout movestart", () => tooltip.remove());
  byId("stop-picking").addEventListener("click", () => finishPicking(null), { signal });
  signal.addEventListener("abort", () => finishPicking(null));

  return (from) => {
    finishPicking(null);
    if (from) {
      reveal(map, from, true);
      pin.setLatLng([from.lat, nearLon(from.lon, map.getCenter().lng)]).addTo(map);
    }
    byId("picking").hidden = false;
    return new Promise((resolve) => (onPicked = resolve));
  };
}

/**
 * Every waiting order whose ring is hit, and the nearest rider or restaurant unless only the ring is.
 * @param {View} view
 * @param {Scene} scene
 * @param {L.Point} point
 * @returns {Choice[]}
 */
function choicesAt(view, scene, point) {
  /** @param {Position} at */
  const gapTo = (at) => view.point(at).distanceTo(point);
  const radius = markRadius(view.zoom);
  /** @type {Choice[]} */
  const orders = scene.dispatches
    .filter((order) => order.state === "searching")
    .filter((order) => gapTo(order.handover ?? order.pickup) <= radius + ORDER_RING_PX + REACH_PX / 2)
    .map(({ order_id: id }) => ({ kind: "order", id, label: `${id} · ${LABELS.searching}` }));

  const reach = orders.length > 0 ? radius + 1 : REACH_PX;
  /** @type {{choice: Choice, gap: number}[]} */
  const marks = [];
  for (const place of scene.restaurants) {
    const gap = gapTo(place);
    if (gap > reach) continue;
    marks.push({
      choice: { kind: "restaurant", id: place.id, label: place.name },
      gap: gap - RESTAURANT_HEAD_START_PX,
    });
  }
  for (const [id, marker] of scene.markers) {
    const gap = gapTo(marker.at(view.now));
    if (gap <= reach)
      marks.push({ choice: { kind: "rider", id, label: `${riderName(id)} · ${LABELS[marker.rider.status]}` }, gap });
  }
  const [nearest] = marks.sort((a, b) => a.gap - b.gap);
  return nearest ? [...orders, nearest.choice] : orders;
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
