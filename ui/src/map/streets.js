// The service's own streets, drawn under everything else whenever no tiles are shown.

/** @import { Api } from "../service/api.js" */
/** @import { Supervisor } from "../service/poll.js" */
/** @import { Street } from "../types.js" */

import { h } from "../dom.js";
import { poll } from "../service/poll.js";
import { viewBox } from "./base.js";
import { colour } from "./draw.js";
import { nearLon } from "./geometry.js";

/** A short pan finds streets already there. */
const MARGIN = 0.2;
/** Streets change only when the service restarts. */
const REST_MS = 600_000;
/** The least important first, so that it lies underneath. Widths are in pixels at zoom 15. */
const CLASSES = [
  { name: "path", ink: "raised", width: 0.75 },
  { name: "street", ink: "border", width: 1.25 },
  { name: "main", ink: "border", width: 2.5 },
  { name: "major", ink: "road", width: 3 },
];

/**
 * @param {L.Map} map
 * @param {Api} api
 * @param {Supervisor} supervisor
 */
export function addStreets(map, api, supervisor) {
  // Under the zones. The tiles' own pane is filtered to suit a dark page.
  map.createPane("streets").style.zIndex = "250";
  const renderer = L.canvas({ pane: "streets", padding: MARGIN });
  /** @type {L.Layer | undefined} */
  let shown;

  const refresh = poll(supervisor, REST_MS, async () => {
    const { streets, attribution } = await api.get("v1/streets", { bbox: viewBox(map, MARGIN) });
    shown?.remove();
    shown = undefined;
    if (streets.length === 0) return;
    // Leaflet takes an attribution only as markup.
    const credit = attribution ? new XMLSerializer().serializeToString(h("span", {}, attribution)) : undefined;
    // Over tiles the credit is still due, for the riders' routes.
    const lines = hasTiles(map) ? [] : CLASSES.map((style) => linesOf(map, streets, style, renderer));
    shown = L.layerGroup(lines, { attribution: credit }).addTo(map);
  });

  map.on("moveend", refresh);
  map.on("layeradd layerremove", ({ layer }) => layer instanceof L.TileLayer && refresh());
}

/** @param {L.Map} map */
function hasTiles(map) {
  let found = false;
  map.eachLayer((layer) => (found ||= layer instanceof L.TileLayer));
  return found;
}

/**
 * One layer for all the streets of a class, which is far quicker to draw than one for each.
 * @param {L.Map} map
 * @param {Street[]} streets
 * @param {typeof CLASSES[number]} style
 * @param {L.Renderer} renderer
 */
function linesOf(map, streets, { name, ink, width }, renderer) {
  const middle = map.getCenter().lng;
  const lines = streets
    .filter((street) => street.class === name)
    .map(({ geometry }) => geometry.coordinates.map(([lon, lat]) => L.latLng(lat, nearLon(lon, middle))));
  const weight = width * Math.max(0.5, 1.4 ** (map.getZoom() - 15));
  return L.polyline(lines, { renderer, color: colour(ink), weight, interactive: false });
}
