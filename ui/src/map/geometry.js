// Boxes and longitudes. Leaflet's run on past ±180° as the world repeats; the service's do not.

/** @import { Box, Position } from "../types.js" */

const MERCATOR_LIMIT = 85.0511;
export const METRES_PER_DEGREE = 111_226;
/** About 25 km. With more than this between them, two places are taken for different cities. */
const CITY_GAP_DEG = 0.22;
/** The share of a group, on each side, that may be left out of its box. */
const OUTLIER_SHARE = 0.001;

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

/** @typedef {{bbox: Box, count: number}} Counted */

/** @param {Counted[]} items */
const total = (items) => items.reduce((sum, item) => sum + item.count, 0);

/** @type {(a: Box, b: Box) => boolean} */
function areNeighbours([west, south, east, north], other) {
  if (Math.max(other[1] - north, south - other[3]) >= CITY_GAP_DEG) return false;
  const [otherWest, , otherEast] = unwrapBox(other, (west + east) / 2);
  return Math.max(otherWest - east, west - otherEast) * Math.cos((south * Math.PI) / 180) < CITY_GAP_DEG;
}

/**
 * Splits boxes into groups, in each of which a chain of neighbours joins any two.
 * @param {Counted[]} items
 * @returns {Counted[][]} Each is unwrapped into one copy of the world.
 */
function groups(items) {
  const ungrouped = new Set(items);
  const found = [];
  for (const first of ungrouped) {
    ungrouped.delete(first);
    const group = [{ bbox: unwrapBox(first.bbox, 0), count: first.count }];
    // The loop also visits the members that it adds.
    for (const { bbox } of group) {
      for (const other of ungrouped) {
        if (!areNeighbours(bbox, other.bbox)) continue;
        ungrouped.delete(other);
        group.push({ bbox: unwrapBox(other.bbox, bbox[0]), count: other.count });
      }
    }
    found.push(group);
  }
  return found;
}

/**
 * The box around the largest group of some counted boxes. Other cities and strays are left out.
 * @param {Counted[]} items
 * @returns {Box | null} Unwrapped.
 */
export function mainExtent(items) {
  const [group] = groups(items).sort((a, b) => total(b) - total(a));
  if (!group) return null;
  const outliers = total(group) * OUTLIER_SHARE;

  /**
   * @param {0 | 1 | 2 | 3} side
   * @param {1 | -1} inwards
   */
  const edge = (side, inwards) => {
    let passed = 0;
    const outermostFirst = group.sort((a, b) => (a.bbox[side] - b.bbox[side]) * inwards);
    return outermostFirst.find((item) => (passed += item.count) > outliers)?.bbox[side] ?? 0;
  };
  return [edge(0, 1), edge(1, 1), edge(2, -1), edge(3, -1)];
}

/**
 * As the crow flies. Over a city, a plane is as good as a sphere.
 * @param {Position} from
 * @param {Position} to
 */
export function metresBetween(from, to) {
  const east = (nearLon(to.lon, from.lon) - from.lon) * Math.cos(((from.lat + to.lat) * Math.PI) / 360);
  return Math.hypot(east, to.lat - from.lat) * METRES_PER_DEGREE;
}
