// Paints streets, their names and water on a canvas. It knows nothing of Leaflet.

/** @import { Position, Street, Water } from "../types.js" */
/** @typedef {{x: number, y: number}} Point */
/** @typedef {{size: Point, zoom: number, point: (at: Position) => Point}} Frame Where things fall on the canvas. */

import { placeNames } from "./street-names.js";

/** The least important first, so that it lies underneath. Widths are in pixels at zoom 15. */
const CLASSES = [
  { name: "path", ink: "raised", width: 0.75, namedFromZoom: 17 },
  { name: "street", ink: "border", width: 1.25, namedFromZoom: 15 },
  { name: "main", ink: "border", width: 2.5, namedFromZoom: 14 },
  { name: "major", ink: "road", width: 3, namedFromZoom: 13 },
];
const WATERWAY_WIDTH = 2;
const NAME_PX = 11;

/**
 * @param {HTMLCanvasElement} canvas Its style gives the colours.
 * @param {Frame} frame
 * @param {{streets: Street[], water?: Water[]}} picture
 */
export function paintStreets(canvas, frame, { streets, water = [] }) {
  canvas.width = Math.round(frame.size.x * devicePixelRatio);
  canvas.height = Math.round(frame.size.y * devicePixelRatio);
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const style = getComputedStyle(canvas);
  /** @param {string} name */
  const colour = (name) => style.getPropertyValue(`--${name}`);
  /** @param {[number, number][]} coordinates */
  const project = (coordinates) => coordinates.map(([lon, lat]) => frame.point({ lat, lon }));
  const thickness = Math.max(0.5, 1.4 ** (frame.zoom - 15));
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.lineCap = pen.lineJoin = "round";

  pen.fillStyle = pen.strokeStyle = colour("water");
  pen.lineWidth = WATERWAY_WIDTH * thickness;
  for (const { geometry } of water) {
    if (geometry.type === "Polygon") pen.fill(pathOf(geometry.coordinates.map(project)), "evenodd");
    else pen.stroke(pathOf([project(geometry.coordinates)]));
  }

  const named = [];
  for (const { name: className, ink, width, namedFromZoom } of CLASSES) {
    const lines = streets
      .filter((street) => street.class === className)
      .map(({ name, geometry }) => ({ name: name ?? "", points: project(geometry.coordinates) }));
    pen.strokeStyle = colour(ink);
    pen.lineWidth = width * thickness;
    pen.stroke(pathOf(lines.map((line) => line.points)));
    if (frame.zoom >= namedFromZoom) named.unshift(lines.filter((line) => line.name));
  }

  pen.font = `${NAME_PX}px ${style.fontFamily}`;
  pen.textAlign = "center";
  pen.textBaseline = "middle";
  pen.fillStyle = colour("muted");
  pen.strokeStyle = colour("ground");
  pen.lineWidth = 3;
  for (const { name, x, y, angle } of placeNames(named.flat(), frame.size, (name) => pen.measureText(name).width)) {
    pen.save();
    pen.translate(x, y);
    pen.rotate(angle);
    pen.strokeText(name, 0, 0);
    pen.fillText(name, 0, 0);
    pen.restore();
  }
}

/** @param {Point[][]} lines */
function pathOf(lines) {
  const path = new Path2D();
  for (const line of lines) line.forEach(({ x, y }, index) => (index === 0 ? path.moveTo(x, y) : path.lineTo(x, y)));
  return path;
}
