// Puts each mark's name where it covers no other name and no mark.

/** @import { Point } from "../sketch.js" */

/** @typedef {Point & {width: number, height: number}} Box Its point is its middle. */

const MARK_SIDE = 22;
const LABEL_HEIGHT = 18;
/** Below, above, to the right and to the left; then the corners; then further off. */
const SIDES = [[0, 1], [0, -1], [1, 0], [-1, 0], [1, 1], [-1, 1], [1, -1], [-1, -1], [0, 2], [0, -2], [0, 3], [0, -3]];

/** @type {(a: Box, b: Box) => boolean} */
const overlap = (a, b) =>
  Math.abs(a.x - b.x) < (a.width + b.width) / 2 && Math.abs(a.y - b.y) < (a.height + b.height) / 2;

/**
 * @param {(Point & {width: number})[]} marks Each with the width of its name. The first chooses first.
 * @param {number} side Of the square picture.
 * @returns {(Box | undefined)[]} A name that fits nowhere is left out.
 */
export function placeLabels(marks, side) {
  /** @type {Box[]} */
  const taken = marks.map(({ x, y }) => ({ x, y, width: MARK_SIDE, height: MARK_SIDE }));
  /** @type {(middle: number, length: number) => number} */
  const keepInside = (middle, length) => Math.min(Math.max(middle, length / 2), side - length / 2);
  return marks.map(({ x, y, width }) => {
    const boxes = SIDES.map(([across = 0, down = 0]) => ({
      x: keepInside(x + (across * (MARK_SIDE + width + 2)) / 2, width),
      y: keepInside(y + (down * (MARK_SIDE + LABEL_HEIGHT + 2)) / 2, LABEL_HEIGHT),
      width,
      height: LABEL_HEIGHT,
    }));
    const free = boxes.find((box) => !taken.some((other) => overlap(box, other)));
    if (free) taken.push(free);
    return free;
  });
}
