/** @import { Api } from "../service/api.js" */
/** @import { Supervisor } from "../service/poll.js" */
/** @import { Zone } from "../types.js" */

import { h } from "../dom.js";
import { poll } from "../service/poll.js";
import { viewBox } from "./base.js";
import { colour } from "./draw.js";
import { nearLon, unwrapBox } from "./geometry.js";
import { showShortfall } from "./legend.js";

const FROM_ZOOM = 8;
const MOST_ZONES = 500;
/** In a narrower zone, a label would run into its neighbours'. */
const LABEL_PX = 90;

/**
 * Draws the zones in view, with their names.
 * @param {L.Map} map
 * @param {Api} api
 * @param {Supervisor} supervisor
 */
export function addZones(map, api, supervisor) {
  const layers = L.layerGroup().addTo(map);
  const refresh = poll(supervisor, 30_000, async () => {
    const query = { bbox: viewBox(map, 0.2), geometry: true };
    const isClose = map.getZoom() >= FROM_ZOOM;
    /** @type {{items: Zone[], more: boolean}} */
    const { items, more } = isClose ? await api.list("v1/zones", query, MOST_ZONES) : { items: [], more: false };
    if (supervisor.signal.aborted) return;
    showShortfall("zones", more);
    layers.clearLayers();
    for (const zone of items) addZone(map, layers, zone);
  });
  map.on("moveend", refresh);
}

/**
 * @param {L.Map} map
 * @param {L.LayerGroup} layers
 * @param {Zone} zone
 */
function addZone(map, layers, { name, active, bbox, geometry }) {
  const [west, , east] = unwrapBox(bbox, map.getCenter().lng);
  const outline = L.geoJSON(geometry, {
    interactive: false,
    coordsToLatLng: ([lon, lat]) => L.latLng(lat, nearLon(lon, (west + east) / 2)),
    style: { color: colour("zone"), weight: 1, fillOpacity: active ? 0.09 : 0, dashArray: active ? "" : "4 5" },
  }).addTo(layers);
  const [polygon] = outline.getLayers();
  const width = map.project([0, east]).x - map.project([0, west]).x;
  if (width < LABEL_PX || !(polygon instanceof L.Polygon) || polygon.isEmpty()) return;
  // Leaflet reads a string as markup, so it is given a node.
  L.tooltip({ permanent: true, direction: "center", className: "zone-label", pane: "markerPane" })
    .setLatLng(polygon.getCenter())
    .setContent(h("span", {}, active ? name : `${name} (inactive)`))
    .addTo(layers);
}
