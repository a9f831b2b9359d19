// Drawing places to scale in SVG, with north at the top.

/** @import { Child } from "./dom.js" */
/** @import { Position } from "./types.js" */

import { nearLon } from "./map/geometry.js";

/** @typedef {{x: number, y: number}} Point */
/** @typedef {(at: Position) => Point} Projection */

/** About 300 m, so that two places at one door are not drawn far apart. */
const LEAST_SPAN_DEG = 0.003;

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number>} attributes
 * @param {...Child} children
 */
export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  for (const child of children) if (child) element.append(child);
  return element;
}

/**
 * Fits places into a square.
 * @param {Position[]} places At least one.
 * @param {{side: number, margin: number}} square
 * @returns {Projection}
 */
export function fit(places, { side, margin }) {
  const origin = places[0] ?? { lat: 0, lon: 0 };
  const shrink = Math.cos((origin.lat * Math.PI) / 180);
  /** @param {Position} at */
  const east = ({ lon }) => (nearLon(lon, origin.lon) - origin.lon) * shrink;
  /** @param {Position} at */
  const south = ({ lat }) => origin.lat - lat;
  const [across, down] = [range(places.map(east)), range(places.map(south))];
  const scale = (side - 2 * margin) / Math.max(across.span, down.span, LEAST_SPAN_DEG);
  return (at) => ({
    x: side / 2 + (east(at) - across.middle) * scale,
    y: side / 2 + (south(at) - down.middle) * scale,
  });
}

/**
 * A path's `d`.
 * @param {Point[]} points
 */
export const lineThrough = (points) =>
  points.map(({ x, y }, index) => `${index ? "L" : "M"}${x.toFixed(1)} ${y.toFixed(1)}`).join("");

/**
 * The mark of a pickup, a drop-off or a rider, which `light.css` colours.
 * @param {string} kind
 * @param {Point} at
 * @param {number} [scale]
 */
export function mark(kind, { x, y }, scale = 1) {
  const transform = `translate(${x.toFixed(1)} ${y.toFixed(1)}) scale(${scale})`;
  if (kind === "rider") return svg("circle", { class: "mark rider", transform, r: 8 });
  const d = kind === "dropoff" ? "M-9 9V-2L0-11 9-2V9Z" : "M-8-8H8V8H-8Z";
  return svg("path", { class: `mark ${kind}`, transform, d });
}

/** @param {number[]} values */
function range(values) {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  return { middle: (least + most) / 2, span: most - least };
}
