// Boxes and longitudes. Leaflet's run on past ±180° as the world repeats; the service's do not.

/** @import { Box, Position } from "../types.js" */

const MERCATOR_LIMIT = 85.0511;
/** About 100 km. Anything further from the densest place is taken for another city. */
const CITY_DEG = 1;

/** @type {Box} */
export const WORLD = [-180, -MERCATOR_LIMIT, 180, MERCATOR_LIMIT];

/** @param {number} lat */
const clampLat = (lat) => Math.max(-MERCATOR_LIMIT, Math.min(MERCATOR_LIMIT, lat));

/**
 * The same meridian, in the copy of the world nearest to `reference`.
 * @param {number} lon
 * @param {number} reference
 */
export function nearLon(lon, reference) {
  return Math.abs(lon - reference) <= 180 ? lon : lon - 360 * Math.round((lon - reference) / 360);
}

/**
 * @param {{lat: number, lng: number}} point
 * @returns {Position}
 */
export const toPosition = ({ lat, lng }) => ({ lat: clampLat(lat), lon: nearLon(lng, 0) });

/**
 * A box as the service takes it: in range, with west > east if it crosses 180°.
 * @param {Box} box
 * @returns {Box}
 */
export function wrapBox([west, south, east, north]) {
  if (east - west >= 360) return [-180, clampLat(south), 180, clampLat(north)];
  return [nearLon(west, 0), clampLat(south), nearLon(east, 0), clampLat(north)];
}

/**
 * The reverse: west ≤ east, in the copy of the world nearest to `reference`.
 * @param {Box} box
 * @param {number} reference
 * @returns {Box}
 */
export function unwrapBox([west, south, east, north], reference) {
  const half = (east - west + (west > east ? 360 : 0)) / 2;
  const middle = nearLon(west + half, reference);
  return [middle - half, south, middle + half, north];
}

/**
 * The box around the main group of some counted boxes. Other cities and a few strays are left out.
 * @param {{bbox: Box, count: number}[]} items
 * @returns {Box | null} Unwrapped.
 */
export function mainExtent(items) {
  const [first] = items;
  if (!first) return null;
  const heaviest = items.reduce((best, item) => (item.count > best.count ? item : best), first);
  const [west, south, east, north] = unwrapBox(heaviest.bbox, 0);
  const group = items
    .map(({ bbox, count }) => ({ bbox: unwrapBox(bbox, (west + east) / 2), count }))
    .filter(({ bbox: [w, s, e, n] }) => Math.max(w - east, west - e, s - north, south - n) < CITY_DEG);
  const strays = group.reduce((sum, item) => sum + item.count, 0) * 0.001;

  /**
   * @param {0 | 1 | 2 | 3} side
   * @param {1 | -1} inwards
   */
  const edge = (side, inwards) => {
    let passed = 0;
    const outermostFirst = group.sort((a, b) => (a.bbox[side] - b.bbox[side]) * inwards);
    return (outermostFirst.find((item) => (passed += item.count) > strays) ?? heaviest).bbox[side];
  };
  return [edge(0, 1), edge(1, 1), edge(2, -1), edge(3, -1)];
}
