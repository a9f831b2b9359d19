/** @import { Api } from "../service/api.js" */
/** @import { Panel, Position, Rider, Zone } from "../types.js" */

import { h } from "../dom.js";
import { distance, position } from "../format.js";
import { facts, note, title } from "./parts.js";

const RADIUS_M = 10_000;

/**
 * A point on the map: the zones that cover it, and who is nearest.
 * @param {Api} api
 * @param {string} path The fleet's.
 * @param {Position} at
 * @returns {Promise<Panel>}
 */
export async function readSpot(api, path, at) {
  const [nearest, covering] = await Promise.all([readNearest(api, path, at, 5), api.list("v1/zones", at, 100)]);
  /** @type {Zone[]} */
  const zones = covering.items;
  const names = zones.map((zone) => zone.name).join(", ") + (covering.more ? ", …" : "");
  return {
    content: [title("Spot", position(at)), facts({ Zones: names || "None" }), ...nearest.content],
    highlight: nearest.highlight,
  };
}

/**
 * @param {Api} api
 * @param {string} path
 * @param {Position} at
 * @param {number} limit
 * @returns {Promise<Panel>}
 */
export async function readNearest(api, path, { lat, lon }, limit) {
  /** @type {{riders: Rider[]}} */
  const { riders } = await api.get(`${path}/nearest`, { lat, lon, limit, radius_m: RADIUS_M });
  const list = h("ol", { class: "rows" }, ...riders.map(row));
  return {
    content: [h("h3", {}, "Nearest available riders"), riders.length ? list : note(`None within ${distance(RADIUS_M)}.`)],
    highlight: { at: { lat, lon }, spokes: riders.map((rider) => ({ ...rider, riderId: rider.id })) },
  };
}

/** @param {Rider} rider */
function row({ id, status, vehicle, distance_m }) {
  const button = h(
    "button",
    { "data-kind": "rider", "data-id": id },
    h("i", { class: `key ${status}` }),
    h("span", { class: "grow" }, id, vehicle && h("span", { class: "muted" }, ` · ${vehicle}`)),
    h("span", {}, distance(distance_m)),
  );
  return h("li", {}, button);
}
