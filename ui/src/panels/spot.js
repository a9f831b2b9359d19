/** @import { FleetContext, FoundPlace, Panel, PanelAction, Position, Rider, Zone } from "../types.js" */

import { placeOrder } from "../actions/order-form.js";
import { h } from "../dom.js";
import { facts } from "../facts.js";
import { distance, position } from "../format.js";
import { placeAt } from "../places/lookup.js";
import { riderName } from "../rider-names.js";
import { buttons, idText, note, title } from "./parts.js";

const RADIUS_M = 10_000;
const PLACE_HEADINGS = { address: "Address", street: "Street", place: "Place" };

/**
 * A point on the map: its address, the zones that cover it, and who is nearest.
 * @param {FleetContext} context
 * @param {Position | FoundPlace} spot
 * @returns {() => Promise<Panel>}
 */
export function spotReader(context, spot) {
  /** @type {{place?: FoundPlace} | undefined} */
  let known;
  return async () => {
    known ??= { place: "label" in spot ? spot : await placeAt(context.places, spot) };
    return readSpot(context, spot, known.place);
  };
}

/**
 * @param {FleetContext} context
 * @param {Position | FoundPlace} spot
 * @param {FoundPlace} [place]
 * @returns {Promise<Panel>}
 */
async function readSpot(context, spot, place) {
  const at = { lat: spot.lat, lon: spot.lon };
  const [nearest, covering] = await Promise.all([readNearest(context, at, 5), context.api.list("v1/zones", at, 100)]);
  /** @type {Zone[]} */
  const zones = covering.items;
  const names = zones.map((zone) => zone.name).join(", ") + (covering.more ? ", …" : "");
  /** @type {PanelAction[]} */
  const actions = [
    { label: "New order from here", run: () => placeOrder(context, { pickup: at }) },
    { label: "New order to here", run: () => placeOrder(context, { dropoff: spot }) },
  ];
  const about = facts({ ...(place && { [PLACE_HEADINGS[place.kind]]: place.label }), Zones: names || "None" });
  return {
    content: [title("Spot", position(at)), buttons(actions), about, ...nearest.content],
    highlight: { ...nearest.highlight, at, isAddress: true },
    actions,
  };
}

/**
 * @param {FleetContext} context
 * @param {Position} at
 * @param {number} limit
 * @returns {Promise<Panel>}
 */
export async function readNearest({ api, path }, { lat, lon }, limit) {
  /** @type {{riders: Rider[]}} */
  const { riders } = await api.get(`${path}/nearest`, { lat, lon, limit, radius_m: RADIUS_M });
  const list = h("ol", { class: "rows" }, ...riders.map(row));
  return {
    content: [
      h("h3", {}, "Nearest available riders"),
      riders.length ? list : note(`None within ${distance(RADIUS_M)}.`),
    ],
    highlight: { at: { lat, lon }, spokes: riders.map((rider) => ({ ...rider, riderId: rider.id })) },
  };
}

/** @param {Rider} rider */
function row({ id, status, vehicle, distance_m }) {
  const button = h(
    "button",
    { "data-kind": "rider", "data-id": id },
    h("i", { class: `key ${status}` }),
    idText(riderName(id)),
    h("span", { class: "grow muted" }, vehicle),
    h("span", {}, distance(distance_m)),
  );
  return h("li", {}, button);
}
