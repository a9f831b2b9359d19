// Joins the map, the panels and the service for one fleet.

/** @import { Api } from "./service/api.js" */
/** @import { Supervisor } from "./service/poll.js" */
/** @import { Fleet, FleetContext, MapSettings } from "./types.js" */

import { placeOrder } from "./actions/order-form.js";
import { addRider } from "./actions/rider.js";
import { onReconnection } from "./connection.js";
import { byId } from "./dom.js";
import { english } from "./language.js";
import { createMap, offerStreets, reveal, viewBox } from "./map/base.js";
import { orderFinder } from "./finder/finder.js";
import { addCanvas } from "./map/canvas.js";
import { addFraming } from "./map/framing.js";
import { toPosition } from "./map/geometry.js";
import { loadScene } from "./map/load.js";
import { addPointer } from "./map/pointer.js";
import { loadRoutes } from "./map/routes.js";
import { Scene } from "./map/scene.js";
import { addStreets } from "./map/streets.js";
import { addZones } from "./map/zones.js";
import { openBoard } from "./panels/board.js";
import { openFeed } from "./panels/feed.js";
import { openInspector } from "./panels/inspector.js";
import { openReview } from "./panels/review.js";
import { showTotals } from "./panels/totals.js";
import { HOW_TO_GET_SEARCH } from "./places/lookup.js";
import { openReport } from "./report/view.js";
import { keepNames } from "./rider-names.js";
import { poll } from "./service/poll.js";
import { follow } from "./service/stream.js";
import { editSettings } from "./settings/form.js";

/** They change only when the service restarts. */
const SETTINGS_EVERY_MS = 600_000;
/** Enough to fill the feed, though most may be of kinds that it hides. */
const RECENT_EVENTS = 1000;

/**
 * Shows a fleet until `api.signal` aborts, and then leaves nothing of it on the page.
 * @param {Api} api
 * @param {Supervisor} supervisor
 * @param {Fleet} fleet
 * @param {MapSettings} settings
 * @returns {(fleet: Fleet) => void} Takes the fleet's latest settings.
 */
export function watch(api, supervisor, fleet, settings) {
  const { signal } = api;
  const path = `v1/fleets/${fleet.id}`;
  const map = createMap(signal);
  const scene = new Scene();
  const redraw = addCanvas(map, scene, signal);
  const framing = addFraming(map, api, path, fleet, settings.main_bbox, supervisor);
  offerStreets(map, settings, signal);
  addStreets(map, api, supervisor);
  addZones(map, api, supervisor);
  const refreshRestaurants = loadScene(map, scene, api, path, supervisor, redraw);
  loadRoutes(scene, api, fleet.profile, supervisor, redraw);

  keepNames(api, path, supervisor);

  const refreshBoard = openBoard(api, path, supervisor, (orders) => {
    scene.openOrders = orders;
    redraw();
  });
  const refreshReview = openReview(api, path, supervisor);

  /** @type {FleetContext} */
  const context = {
    api,
    path,
    fleet,
    places: {
      api,
      t: english,
      howToGetSearch: HOW_TO_GET_SEARCH,
      hasSearch: () => Boolean(settings.bbox),
      near: () => toPosition(map.getCenter()),
      pick: addPointer(map, scene, signal, (target) => inspect(target)),
    },
    refreshRestaurants,
    refreshOrders() {
      refreshBoard();
      refreshReview();
    },
    findOrders: (filters) => openFinder(filters),
  };
  const openFinder = orderFinder(context);
  byId("all-orders").addEventListener("click", () => openFinder(), { signal });
  const inspect = openInspector(context, (highlight, mustBeSeen) => {
    scene.highlight = highlight;
    redraw();
    if (highlight && mustBeSeen) reveal(map, highlight.at, highlight.isAddress || scene.mode === "cells");
  });
  const showEvents = openFeed(api);
  follow(api, `${path}/events?recent=${RECENT_EVENTS}`, supervisor, (frames) => {
    showEvents(frames);
    // Such an order joins the review list as soon as it leaves the board.
    if (frames.some(({ type }) => type === "dispatch.expired" || type === "dispatch.failed")) context.refreshOrders();
  });

  for (const [id, create] of Object.entries({
    "new-order": placeOrder,
    "add-rider": addRider,
    "add-first": addRider,
  })) {
    const createAndOpen = () => create(context).then((created) => created && inspect(created, true));
    byId(id).addEventListener("click", createAndOpen, { signal });
  }
  byId("open-report").addEventListener("click", () => openReport(context), { signal });
  byId("open-settings").addEventListener("click", () => editSettings(context, () => viewBox(map, 0)), { signal });

  const refreshSettings = poll(supervisor, SETTINGS_EVERY_MS, async () => {
    settings = await api.get("v1/map");
    framing.setExtract(settings.main_bbox);
  });
  onReconnection(refreshSettings, signal);

  showTotals();
  signal.addEventListener("abort", () => showTotals());
  poll(supervisor, 2000, async () => {
    const summary = await api.get(`${path}/summary`);
    showTotals(summary);
    framing.setSummary(summary);
  });
  return (latest) => {
    context.fleet = latest;
    framing.setFleet(latest);
  };
}
