/** @import { Cell, Dispatch, Highlight, Position, Restaurant, Rider } from "../types.js" */

import { nearLon } from "./geometry.js";

const LONGEST_GLIDE_MS = 6000;
/** About 1 km. A longer step is a correction, and gliding would draw a journey that nobody made. */
const LONGEST_GLIDE_DEG = 0.01;

/** A rider on the map. It glides to each new fix, and is never drawn ahead of what is known. */
export class Marker {
  /**
   * @param {Rider} rider
   * @param {number} now
   */
  constructor(rider, now) {
    this.rider = rider;
    this.fixedAt = now - rider.age_ms;
    /** @type {Position} */
    this.from = rider;
    this.start = now;
    this.end = now;
  }

  /**
   * @param {Rider} rider
   * @param {number} now
   */
  update(rider, now) {
    const fixedAt = now - rider.age_ms;
    if (rider.lat !== this.rider.lat || rider.lon !== this.rider.lon) {
      const { lat, lon } = this.at(now);
      this.from = { lat, lon: nearLon(lon, rider.lon) };
      const isJump = Math.hypot(rider.lat - lat, rider.lon - this.from.lon) > LONGEST_GLIDE_DEG;
      // Taking as long as the rider did, it arrives about when the next fix does.
      const duration = Math.min(Math.max(fixedAt - this.fixedAt, 1500), LONGEST_GLIDE_MS);
      this.start = now;
      this.end = isJump ? now : now + duration;
    }
    this.rider = rider;
    this.fixedAt = fixedAt;
  }

  /**
   * @param {number} now
   * @returns {Position}
   */
  at(now) {
    const { from, rider } = this;
    if (now >= this.end) return rider;
    const share = (now - this.start) / (this.end - this.start);
    return { lat: from.lat + (rider.lat - from.lat) * share, lon: from.lon + (rider.lon - from.lon) * share };
  }
}

/** All that the canvas draws. */
export class Scene {
  /** @type {"riders" | "cells"} */
  mode = "cells";
  /** @type {Map<string, Marker>} */
  markers = new Map();
  /** @type {Cell[]} */
  cells = [];
  densest = 0;
  /** The zoom for which the cells were counted. */
  cellsZoom = 0;
  /** @type {Restaurant[]} */
  restaurants = [];
  /** @type {Dispatch[]} */
  openOrders = [];
  /** @type {Map<string, Position[]>} By `routeKey`. */
  routes = new Map();
  /** @type {Highlight | undefined} */
  highlight;
  /** When the last glide ends. */
  stillAt = 0;

  /** The orders that are drawn. */
  get dispatches() {
    return this.mode === "riders" ? this.openOrders : [];
  }

  /**
   * @param {Rider[]} riders
   * @param {number} now
   */
  showRiders(riders, now) {
    const before = this.markers;
    this.markers = new Map();
    for (const rider of riders) {
      const marker = before.get(rider.id) ?? new Marker(rider, now);
      marker.update(rider, now);
      this.markers.set(rider.id, marker);
      this.stillAt = Math.max(this.stillAt, marker.end);
    }
    this.mode = "riders";
    this.cells = [];
  }

  /**
   * @param {Cell[]} cells
   * @param {number} zoom
   */
  showCells(cells, zoom) {
    this.cellsZoom = zoom;
    this.mode = "cells";
    this.cells = cells;
    this.densest = Math.max(0, ...cells.map((cell) => cell.count));
    this.markers.clear();
    this.restaurants = [];
  }
}
