// A city 30 km wide with 70% of everything around 12 hot spots. Places are functions of a number, so that any VU
// knows where any rider is without holding a list.

/** @typedef {{lat: number, lon: number}} Place */

/** Redis's sphere. */
const EARTH_RADIUS_M = 6_372_797.560856;
const RADIAN = Math.PI / 180;
const METRES_PER_DEGREE = EARTH_RADIUS_M * RADIAN;

export const CENTRE = { lat: 37.5665, lon: 126.978 };
export const WIDTH_M = 30_000;
const HOT_SPOTS = 12;
const HOT_SHARE = 0.7;
const SPREAD_M = 900;

/** How far the service may be off, since Redis stores positions on a grid. */
export const TOLERANCE_M = 1;

/**
 * A number in (0, 1) that looks random and depends on its arguments alone.
 *
 * @param {number} index
 * @param {number} salt
 */
export function draw(index, salt) {
  let bits = Math.imul(index + 1, 0x9e3779b1) + Math.imul(salt + 1, 0x632be5ab);
  bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return (((bits ^ (bits >>> 16)) >>> 0) + 0.5) / 2 ** 32;
}

/**
 * @param {Place} from
 * @param {number} eastM
 * @param {number} northM
 * @returns {Place}
 */
export function shift({ lat, lon }, eastM, northM) {
  return { lat: lat + northM / METRES_PER_DEGREE, lon: lon + eastM / METRES_PER_DEGREE / Math.cos(lat * RADIAN) };
}

/** @type {(index: number, salt: number, widthM: number) => Place} */
const anywhere = (index, salt, widthM) =>
  shift(CENTRE, (draw(index, salt) - 0.5) * widthM, (draw(index, salt + 1) - 0.5) * widthM);

const hotSpots = Array.from({ length: HOT_SPOTS }, (_, index) => anywhere(index, 0, 0.8 * WIDTH_M));

/** @type {(salt: number) => (index: number) => Place} */
const scatter = (salt) => (index) => {
  if (draw(index, salt) > HOT_SHARE) return anywhere(index, salt + 1, WIDTH_M);
  const awayM = SPREAD_M * Math.sqrt(-2 * Math.log(draw(index, salt + 1)));
  const angle = 2 * Math.PI * draw(index, salt + 2);
  return shift(hotSpots[index % HOT_SPOTS], awayM * Math.cos(angle), awayM * Math.sin(angle));
};

export const riderPlace = scatter(10);
export const customerPlace = scatter(20);
export const restaurantPlace = scatter(30);

/**
 * @param {Place} a
 * @param {Place} b
 */
export function distanceM(a, b) {
  const north = Math.sin(((b.lat - a.lat) * RADIAN) / 2);
  const east = Math.sin(((b.lon - a.lon) * RADIAN) / 2);
  const chord = north * north + east * east * Math.cos(a.lat * RADIAN) * Math.cos(b.lat * RADIAN);
  return 2 * EARTH_RADIUS_M * Math.asin(Math.sqrt(chord));
}

/**
 * How far inside a box a place is; negative outside.
 *
 * @param {Place} place
 * @param {Place} southWest
 * @param {Place} northEast
 */
export function depthInBoxM({ lat, lon }, southWest, northEast) {
  const across = Math.min(lon - southWest.lon, northEast.lon - lon) * Math.cos(lat * RADIAN);
  return Math.min(across, lat - southWest.lat, northEast.lat - lat) * METRES_PER_DEGREE;
}
