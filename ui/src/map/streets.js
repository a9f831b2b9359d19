// The service's own streets and water, drawn under everything else whenever no tiles are shown.

/** @import { Api } from "../service/api.js" */
/** @import { Supervisor } from "../service/poll.js" */
/** @import { Position } from "../types.js" */

import { onReconnection } from "../connection.js";
import { h } from "../dom.js";
import { poll } from "../service/poll.js";
import { viewBox } from "./base.js";
import { paintStreets } from "./street-picture.js";
import { View } from "./view.js";

/** A short pan finds streets already there. */
const MARGIN = 0.2;
/** Streets change only when the service restarts. */
const REST_MS = 600_000;

/**
 * @param {L.Map} map
 * @param {Api} api
 * @param {Supervisor} supervisor
 */
export function addStreets(map, api, supervisor) {
  // Under the zones. The tiles' own pane is filtered to suit a dark page.
  const pane = map.createPane("streets");
  pane.style.zIndex = "250";
  const canvas = L.DomUtil.create("canvas", "streets", pane);
  let picture = { streets: [], water: [] };
  let credit = "";

  function paint() {
    const margin = map.getSize().multiplyBy(MARGIN).round();
    const size = map.getSize().add(margin.multiplyBy(2));
    Object.assign(canvas.style, { width: `${size.x}px`, height: `${size.y}px` });
    L.DomUtil.setPosition(canvas, map.containerPointToLayerPoint(margin.multiplyBy(-1)));
    const view = new View(map);
    const point = (/** @type {Position} */ at) => view.point(at).add(margin);
    paintStreets(canvas, { size, zoom: view.zoom, point }, hasTiles(map) ? { streets: [] } : picture);
  }

  const refresh = poll(supervisor, REST_MS, async () => {
    const { attribution, ...found } = await api.get("v1/streets", { bbox: viewBox(map, MARGIN) });
    if (supervisor.signal.aborted) return;
    picture = found;
    paint();
    map.attributionControl.removeAttribution(credit);
    // Leaflet takes an attribution only as markup. Over tiles it is still due, for the riders' routes.
    credit = attribution ? new XMLSerializer().serializeToString(h("span", {}, attribution)) : "";
    if (found.streets.length > 0) map.attributionControl.addAttribution(credit);
  });

  // A pan carries the canvas along, but a zoom or a jump does not.
  map.on("zoom viewreset", paint);
  map.on("moveend", refresh);
  map.on("layeradd layerremove", ({ layer }) => layer instanceof L.TileLayer && paint());
  onReconnection(refresh, supervisor.signal);
}

/** @param {L.Map} map */
function hasTiles(map) {
  let found = false;
  map.eachLayer((layer) => (found ||= layer instanceof L.TileLayer));
  return found;
}
