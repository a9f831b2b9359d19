// How the scene looks. Each status has a shape as well as a colour.

/** @import { Place, Position } from "../types.js" */
/** @import { Scene } from "./scene.js" */
/** @import { View } from "./view.js" */
/** @typedef {CanvasRenderingContext2D} Pen */

import { ahead, nextStop, routeKey } from "./routes.js";

const palette = getComputedStyle(document.documentElement);

/** @param {string} name */
export const colour = (name) => palette.getPropertyValue(`--${name}`).trim();

/** How far outside a mark the ring of a waiting order is. */
export const ORDER_RING_PX = 6;

/** @param {number} zoom */
export const markRadius = (zoom) => Math.max(2, Math.min(6, (zoom - 9.5) * 0.85));

const MOST_CELL_ZOOMS = 2;

const LINES = [
  { state: "picked_up", ink: "delivering", dash: [2, 4], width: 1.25 },
  { state: "returning", ink: "bad", dash: [8, 4], width: 2 },
  { state: "assigned", ink: "busy", dash: [], width: 2 },
  { state: "offered", ink: "searching", dash: [5, 3], width: 2 },
];

/**
 * @param {Pen} pen
 * @param {View} view
 * @param {Scene} scene
 */
export function draw(pen, view, scene) {
  const radius = markRadius(view.zoom);
  drawCells(pen, view, scene);
  drawTrail(pen, view, scene);
  drawLines(pen, view, scene);
  drawRiders(pen, view, scene, "unavailable", radius);
  drawRiders(pen, view, scene, "available", radius);
  drawPlaces(pen, view, scene, radius);
  drawRiders(pen, view, scene, "busy", radius);
  drawHighlight(pen, view, scene, radius);
}

/** @type {(pen: Pen, view: View, scene: Scene) => void} */
function drawCells(pen, view, { cells, densest, cellsZoom }) {
  // Until finer ones come, a cell that was counted from much further out would flood the map.
  if (view.zoom > cellsZoom + MOST_CELL_ZOOMS) return;
  const [sparse, dense, ground, text] = [colour("sparse"), colour("dense"), colour("ground"), colour("text")];
  pen.font = `11px ${getComputedStyle(document.body).fontFamily}`;
  pen.textAlign = "center";
  pen.textBaseline = "middle";
  for (const { bbox, count } of cells) {
    const { x, y, width, height } = view.rectangle(bbox);
    // On a linear scale, a few hot spots would leave the rest of a city looking empty.
    const heat = Math.sqrt(count / densest);
    pen.globalAlpha = 0.55;
    pen.fillStyle = sparse;
    pen.fillRect(x + 0.5, y + 0.5, width - 1, height - 1);
    pen.globalAlpha = heat;
    pen.fillStyle = dense;
    pen.fillRect(x + 0.5, y + 0.5, width - 1, height - 1);
    pen.globalAlpha = 1;
    const label = count < 1000 ? String(count) : `${(count / 1000).toFixed(count < 10_000 ? 1 : 0)}k`;
    if (heat < 0.25 || height < 14 || width < label.length * 7 + 4) continue;
    pen.fillStyle = heat > 0.4 ? ground : text;
    pen.fillText(label, x + width / 2, y + height / 2);
  }
}

/** @type {(pen: Pen, view: View, scene: Scene) => void} */
function drawTrail(pen, view, { highlight }) {
  pen.beginPath();
  for (const fix of highlight?.trail ?? []) {
    const { x, y } = view.point(fix);
    pen.lineTo(x, y);
  }
  stroke(pen, "good", 3);
}

/** @type {(pen: Pen, view: View, scene: Scene) => void} */
function drawLines(pen, view, { dispatches, markers, routes }) {
  for (const { state, ink, dash, width } of LINES) {
    pen.beginPath();
    for (const order of dispatches) {
      const marker = order.state === state && markers.get(order.rider_id ?? "");
      const stop = nextStop(order);
      if (!marker || !stop) continue;
      const at = marker.at(view.now);
      join(pen, view, at, ...ahead(routes.get(routeKey(marker.rider.id, stop)) ?? [stop], at).points);
    }
    stroke(pen, ink, width, dash);
  }
}

/** @type {(pen: Pen, view: View, scene: Scene, status: string, radius: number) => void} */
function drawRiders(pen, view, { markers }, status, radius) {
  pen.fillStyle = colour(status);
  pen.strokeStyle = colour(status === "unavailable" ? status : "ground");
  pen.lineWidth = 1.25;
  for (const marker of markers.values()) {
    if (marker.rider.status !== status) continue;
    const { x, y } = view.point(marker.at(view.now));
    // One path of thousands of overlapping shapes is far slower to fill than a path for each.
    pen.beginPath();
    if (status === "busy") {
      const reach = radius * 1.4 + 1.5;
      pen.moveTo(x, y - reach);
      pen.lineTo(x + reach, y);
      pen.lineTo(x, y + reach);
      pen.lineTo(x - reach, y);
      pen.closePath();
    } else {
      pen.arc(x, y, status === "available" ? radius : radius - 0.5, 0, 2 * Math.PI);
    }
    if (status !== "unavailable") pen.fill();
    if (status !== "available") pen.stroke();
  }
}

/** @type {(pen: Pen, view: View, scene: Scene, radius: number) => void} */
function drawPlaces(pen, view, { restaurants, dispatches }, radius) {
  const half = Math.round(radius + 0.5);
  const [ground, open, closed] = [colour("ground"), colour("restaurant"), colour("unavailable")];
  for (const restaurant of restaurants) {
    const { x, y } = view.point(restaurant).round();
    pen.fillStyle = ground;
    pen.fillRect(x - half - 1, y - half - 1, 2 * half + 2, 2 * half + 2);
    pen.fillStyle = restaurant.open ? open : closed;
    pen.fillRect(x - half, y - half, 2 * half, 2 * half);
  }
  pen.beginPath();
  for (const { state, handover, pickup } of dispatches) {
    if (state === "searching") ring(pen, view, handover ?? pickup, radius + ORDER_RING_PX);
  }
  stroke(pen, "searching", 2);
}

/** @type {(pen: Pen, view: View, scene: Scene, radius: number) => void} */
function drawHighlight(pen, view, { highlight, markers }, radius) {
  if (!highlight) return;
  /** @type {(place: Place) => Position} */
  const drawnAt = (place) => markers.get(place.riderId ?? "")?.at(view.now) ?? place;
  const at = drawnAt(highlight.at);
  pen.beginPath();
  ring(pen, view, at, radius + 9);
  stroke(pen, "text", 2);
  pen.beginPath();
  for (const spoke of highlight.spokes ?? []) {
    const end = drawnAt(spoke);
    join(pen, view, at, end);
    ring(pen, view, end, radius + 3);
  }
  stroke(pen, "text", 1);
}

/** @type {(pen: Pen, view: View, from: Position, ...onward: Position[]) => void} */
function join(pen, view, from, ...onward) {
  const start = view.point(from);
  pen.moveTo(start.x, start.y);
  for (const { x, y } of onward.map((point) => view.point(point))) pen.lineTo(x, y);
}

/** @type {(pen: Pen, view: View, at: Position, radius: number) => void} */
function ring(pen, view, at, radius) {
  const { x, y } = view.point(at);
  pen.moveTo(x + radius, y);
  pen.arc(x, y, radius, 0, 2 * Math.PI);
}

/** @type {(pen: Pen, ink: string, width: number, dash?: number[]) => void} */
function stroke(pen, ink, width, dash = []) {
  pen.strokeStyle = colour(ink);
  pen.lineWidth = width;
  pen.setLineDash(dash);
  pen.stroke();
  pen.setLineDash([]);
}
