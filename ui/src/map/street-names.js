// Chooses where streets' names are written: along straight stretches, and never over each other.

/** @import { Point } from "./street-picture.js" */
/** @typedef {Point & {name: string, angle: number}} Label */

/** The side of the squares by which room is kept. */
const CELL_PX = 12;
/** How far apart one name is repeated. */
const REPEAT_PX = 320;
/** How far along a street the next try is. */
const STEP_PX = 20;
/** How far a street may stray from the straight line of its name. */
const BEND_PX = 5;
/** A name may be a little longer than its street. */
const LEAST_SHARE = 0.8;

/** @type {(from: Point, to: Point) => number} */
const gap = (from, to) => Math.hypot(to.x - from.x, to.y - from.y);

/**
 * @param {{name: string, points: Point[]}[]} lines The most important first.
 * @param {Point} size
 * @param {(name: string) => number} widthOf
 * @returns {Label[]}
 */
export function placeNames(lines, size, widthOf) {
  /** @type {Label[]} */
  const labels = [];
  const taken = new Set();
  /** @param {Point} point */
  const isInside = ({ x, y }) =>
    x > CELL_PX / 2 && y > CELL_PX / 2 && x < size.x - CELL_PX / 2 && y < size.y - CELL_PX / 2;
  for (const [name, pieces] of byName(lines)) {
    const width = widthOf(name);
    /** @type {Label[]} */
    const own = [];
    for (const spot of joined(pieces).flatMap((points) => straightSpots(points, width * LEAST_SHARE, isInside))) {
      if (own.some((other) => gap(other, spot) < REPEAT_PX)) continue;
      const covered = pointsAlong(spot, width);
      if (!covered.every(isInside) || covered.some((point) => taken.has(cellOf(point)))) continue;
      for (const cell of covered.flatMap(cellsAround)) taken.add(cell);
      own.push({ ...spot, name });
    }
    labels.push(...own);
  }
  return labels;
}

/** @param {{name: string, points: Point[]}[]} lines */
function byName(lines) {
  /** @type {Map<string, Point[][]>} */
  const groups = new Map();
  for (const { name, points } of lines) {
    if (!groups.get(name)?.push(points)) groups.set(name, [points]);
  }
  return groups;
}

/**
 * A street is often mapped block by block, and a block is too short for its name.
 * @param {Point[][]} pieces
 */
function joined(pieces) {
  /** @param {Point} [point] */
  const keyOf = (point) => `${point?.x},${point?.y}`;
  const byStart = new Map(pieces.map((piece) => [keyOf(piece[0]), piece]));
  const ends = new Set(pieces.map((piece) => keyOf(piece.at(-1))));
  const left = new Set([...pieces.filter((piece) => !ends.has(keyOf(piece[0]))), ...pieces]);
  const lines = [];
  for (const first of left) {
    const line = [];
    /** @type {Point[] | undefined} */
    let piece = first;
    for (; piece && left.delete(piece); piece = byStart.get(keyOf(piece.at(-1)))) line.push(...piece);
    lines.push(line);
  }
  return lines;
}

/**
 * The middles of a line's straight stretches of some length, those nearest to the line's own middle first.
 * @param {Point[]} points
 * @param {number} length
 * @param {(point: Point) => boolean} isInside
 */
function straightSpots(points, length, isInside) {
  const marks = evenlySpaced(points, STEP_PX / 2).filter(isInside);
  const span = Math.ceil(length / (STEP_PX / 2));
  const spots = [];
  for (let first = 0; first + span < marks.length; first += 2) {
    const stretch = marks.slice(first, first + span + 1);
    const [from, to] = /** @type {[Point, Point]} */ ([stretch[0], stretch.at(-1)]);
    const angle = Math.atan((to.y - from.y) / (to.x - from.x));
    /** @param {Point} point */
    const isNearLine = ({ x, y }) =>
      Math.abs((y - from.y) * Math.cos(angle) - (x - from.x) * Math.sin(angle)) <= BEND_PX;
    const isUnbroken = Math.abs(gap(from, to) - length) < STEP_PX;
    const fromMiddle = Math.abs(first + (span - marks.length) / 2);
    if (isUnbroken && stretch.every(isNearLine))
      spots.push({ x: (from.x + to.x) / 2, y: (from.y + to.y) / 2, angle, fromMiddle });
  }
  return spots.sort((a, b) => a.fromMiddle - b.fromMiddle);
}

/** @type {(points: Point[], step: number) => Point[]} */
function evenlySpaced(points, step) {
  const marks = [];
  let ahead = 0;
  for (const [index, to] of points.entries()) {
    const from = points[index - 1] ?? to;
    const length = gap(from, to);
    for (; ahead < length; ahead += step) {
      marks.push({ x: from.x + ((to.x - from.x) * ahead) / length, y: from.y + ((to.y - from.y) * ahead) / length });
    }
    ahead -= length;
  }
  return marks;
}

/** @type {(middle: Point & {angle: number}, width: number) => Point[]} */
function pointsAlong({ x, y, angle }, width) {
  const steps = Math.ceil(width / CELL_PX);
  return Array.from({ length: steps + 1 }, (_, step) => {
    const offset = (step / steps - 0.5) * width;
    return { x: x + offset * Math.cos(angle), y: y + offset * Math.sin(angle) };
  });
}

/** @param {Point} point */
const cellOf = ({ x, y }) => `${Math.floor(x / CELL_PX)},${Math.floor(y / CELL_PX)}`;

/** @param {Point} point */
const cellsAround = ({ x, y }) =>
  [-CELL_PX, 0, CELL_PX].flatMap((east) =>
    [-CELL_PX, 0, CELL_PX].map((south) => cellOf({ x: x + east, y: y + south })),
  );
