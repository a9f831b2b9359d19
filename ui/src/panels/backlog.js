/** @import { Frame } from "../service/frames.js" */

/** The latest events of each family, kept apart so that a flood of zone crossings pushes out no order. */
export class Backlog {
  /** @type {Map<string, (Frame & {number: number})[]>} */
  #families = new Map();
  /** @type {Map<string, number>} */
  #counts = new Map();
  #nextNumber = 0;

  /** @param {number} capacity */
  constructor(capacity) {
    this.capacity = capacity;
  }

  /** @param {Frame[]} frames */
  add(frames) {
    for (const frame of frames) {
      const family = frame.type.split(".")[0] ?? "";
      const kept = this.#families.get(family) ?? [];
      this.#families.set(family, kept);
      this.#counts.set(family, this.received([family]) + 1);
      if (kept.push({ ...frame, number: this.#nextNumber++ }) > this.capacity) kept.shift();
    }
  }

  /**
   * How many have come in all, kept or not.
   * @param {string[]} families
   */
  received(families) {
    return families.reduce((sum, family) => sum + (this.#counts.get(family) ?? 0), 0);
  }

  /**
   * Newest first.
   * @param {string[]} families
   */
  latest(families) {
    const frames = families.flatMap((family) => this.#families.get(family) ?? []);
    return frames.sort((a, b) => b.number - a.number).slice(0, this.capacity);
  }
}
