// The Leaflet map, which pans and zooms, and its optional streets.

/** @import { Box, MapSettings, Position } from "../types.js" */

import { byId, h, say } from "../dom.js";
import { nearLon, wrapBox } from "./geometry.js";

/** @param {AbortSignal} signal Removes the map. */
export function createMap(signal) {
  // Leaflet animates a zoom by stretching its layers, which would leave the canvas behind.
  const map = L.map(byId("map"), {
    center: [20, 0],
    zoom: 2,
    minZoom: 2,
    maxZoom: 19,
    zoomSnap: 0.25,
    zoomAnimation: false,
    preferCanvas: true,
    trackResize: false,
  });
  map.attributionControl.setPrefix(false);
  L.control.scale({ position: "bottomright", imperial: false }).addTo(map);
  const sizes = new ResizeObserver(() => map.invalidateSize());
  sizes.observe(map.getContainer());
  signal.addEventListener("abort", () => {
    sizes.disconnect();
    map.off().remove();
  });
  return map;
}

/** @param {Box} box Unwrapped. */
export const toBounds = ([west, south, east, north]) => L.latLngBounds([south, west], [north, east]);

/** Around a marker, and between the map's edge and its controls. */
const MARGIN_PX = 24;
/** An open legend has this height by the time that it lists riders, which may be only once the map has moved. */
const OPEN_LEGEND_PX = 70;

/**
 * Fits a box into the part of the map that its buttons and the legend leave.
 * @param {L.Map} map
 * @param {Box} box Unwrapped.
 */
export function showBox(map, box) {
  const legend = byId("legend", HTMLDetailsElement);
  const legendPx = Math.max(legend.offsetHeight, legend.open ? OPEN_LEGEND_PX : 0);
  // The zoom buttons are as wide as this one is high.
  const buttonPx = byId("locate").offsetHeight;
  map.fitBounds(toBounds(box), {
    maxZoom: 15,
    paddingTopLeft: [buttonPx + MARGIN_PX, buttonPx + MARGIN_PX],
    paddingBottomRight: [MARGIN_PX, Math.max(legendPx, buttonPx) + MARGIN_PX],
    animate: false,
  });
}

/**
 * Brings a position into view.
 * @param {L.Map} map
 * @param {Position} position
 * @param {boolean} mustZoom Whether to close in on it, as far as shows single doors and riders.
 */
export function reveal(map, { lat, lon }, mustZoom) {
  const at = L.latLng(lat, nearLon(lon, map.getCenter().lng));
  if (mustZoom) map.setView(at, Math.max(map.getZoom(), 17));
  else if (!map.getBounds().pad(-0.1).contains(at)) map.panTo(at);
}

/**
 * What the map shows and a margin around it, as the service takes it.
 * @param {L.Map} map
 * @param {number} margin A share of the map's size.
 */
export function viewBox(map, margin) {
  const bounds = map.getBounds().pad(margin);
  return wrapBox([bounds.getWest(), bounds.getSouth(), bounds.getEast(), bounds.getNorth()]);
}

/**
 * Shows the switch for street tiles if there are any. No tile is asked for until it is turned on.
 * @param {L.Map} map
 * @param {MapSettings} settings
 * @param {AbortSignal} signal
 */
export function offerStreets(map, { tile_url, tile_attribution }, signal) {
  byId("streets-switch").hidden = !tile_url;
  if (!tile_url) return;
  // Leaflet takes an attribution only as markup.
  const attribution = new XMLSerializer().serializeToString(h("span", {}, tile_attribution));
  const tiles = L.tileLayer(tile_url, { attribution, maxZoom: 19 });
  const notice = byId("tiles-notice");
  let hasFailed = false;
  tiles.on("loading", () => (hasFailed = false));
  tiles.on("tileerror", () => (hasFailed = true));
  tiles.on("load", () => say(notice, hasFailed ? "Street tiles are not loading. Check --tile-url, and its host." : ""));
  tiles.on("remove", () => say(notice, ""));
  signal.addEventListener("abort", () => say(notice, ""));
  const toggle = byId("streets", HTMLInputElement);
  const apply = () => (toggle.checked ? tiles.addTo(map) : tiles.remove());
  toggle.addEventListener("change", apply, { signal });
  apply();
}
