// Joins the map, the panels and the service for one fleet.

/** @import { Api } from "./service/api.js" */
/** @import { Fleet, MapSettings } from "./types.js" */

import { supervise } from "./connection.js";
import { byId } from "./dom.js";
import { createMap, offerStreets, showBox } from "./map/base.js";
import { addCanvas } from "./map/canvas.js";
import { nearLon } from "./map/geometry.js";
import { loadScene } from "./map/load.js";
import { locate } from "./map/locate.js";
import { addPointer } from "./map/pointer.js";
import { loadRoutes } from "./map/routes.js";
import { Scene } from "./map/scene.js";
import { addStreets } from "./map/streets.js";
import { addZones } from "./map/zones.js";
import { openFeed } from "./panels/feed.js";
import { openInspector } from "./panels/inspector.js";
import { showTotals } from "./panels/totals.js";
import { poll } from "./service/poll.js";
import { follow } from "./service/stream.js";

/**
 * Shows a fleet until `api.signal` aborts, and then leaves nothing of it on the page.
 * @param {Api} api
 * @param {Fleet} fleet
 * @param {MapSettings} settings
 */
export function watch(api, fleet, settings) {
  const { signal } = api;
  const path = `v1/fleets/${fleet.id}`;
  const supervisor = supervise(signal);
  const map = createMap(signal);
  const scene = new Scene();
  const redraw = addCanvas(map, scene, signal);
  offerStreets(map, settings, signal);
  addStreets(map, api, supervisor);
  addZones(map, scene, api, supervisor);
  loadScene(map, scene, api, path, supervisor, redraw);
  loadRoutes(scene, api, fleet.profile, supervisor, redraw);

  const inspect = openInspector(api, path, (highlight, reveal) => {
    scene.highlight = highlight;
    redraw();
    if (!highlight || !reveal) return;
    const at = L.latLng(highlight.at.lat, nearLon(highlight.at.lon, map.getCenter().lng));
    if (scene.mode === "cells") map.setView(at, Math.max(map.getZoom(), 17));
    else if (!map.getBounds().pad(-0.1).contains(at)) map.panTo(at);
  });
  addPointer(map, scene, inspect);
  follow(api, `${path}/events`, supervisor, openFeed(signal, (id) => scene.zoneNames.get(id) ?? id));

  // An empty fleet is looked for again when its first rider appears, unless the user has taken over the map.
  /** @type {"now" | "with-riders" | "never"} */
  let search = "now";
  for (const type of ["pointerdown", "wheel", "keydown"]) {
    map.getContainer().addEventListener(type, () => (search = "never"), { signal, passive: true, capture: true });
  }
  showTotals();
  signal.addEventListener("abort", () => showTotals());
  const refresh = poll(supervisor, 2000, async () => {
    const summary = await api.get(`${path}/summary`);
    showTotals(summary);
    const hasRiders = Object.values(summary.riders).some(Boolean);
    if (search === "never" || (search === "with-riders" && !hasRiders)) return;
    const before = search;
    const box = await locate(api, path, fleet);
    if (search !== before) return;
    if (box) showBox(map, box);
    search = hasRiders ? "never" : "with-riders";
  });
  byId("locate").addEventListener("click", () => ((search = "now"), refresh()), { signal });
}
