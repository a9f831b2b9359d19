// Where the map looks: at the fleet, until the user moves it.

/** @import { Api } from "../service/api.js" */
/** @import { Supervisor } from "../service/poll.js" */
/** @import { Box, Fleet, Summary } from "../types.js" */

import { byId, say } from "../dom.js";
import { poll } from "../service/poll.js";
import { sessionMemory } from "../sign-in.js";
import { showBox, toBounds } from "./base.js";
import { colour } from "./draw.js";
import { unwrapBox } from "./geometry.js";
import { RIDERS_FROM_ZOOM } from "./load.js";
import { locate } from "./locate.js";

const NOTHING_TO_SHOW = "There is nothing to show yet: no rider online, open order, service area, zone or restaurant.";
const NOTICE_MS = 5000;

/**
 * @param {L.Map} map
 * @param {Api} api
 * @param {string} path The fleet's.
 * @param {Fleet} fleet
 * @param {Box | null} extract What the service's extracts cover.
 * @param {Supervisor} supervisor
 */
export function addFraming(map, api, path, fleet, extract, supervisor) {
  const { signal } = supervisor;
  const viewName = `view:${fleet.id}`;
  const savedView = sessionMemory.get(viewName);
  const outline = L.layerGroup().addTo(map);
  /** A settled map moves only when the user asks. */
  let isSettled = Boolean(savedView);
  /** @type {"no" | "by-itself" | "for-first-rider" | "by-user"} */
  let wanted = savedView ? "no" : "by-itself";
  /** @type {{hasRiders: boolean, hasOrders: boolean} | undefined} */
  let known;

  const refresh = poll(supervisor, 60_000, async () => {
    if (wanted === "no") return;
    // Taken before looking, so that a change which comes meanwhile earns another look.
    const taken = wanted;
    wanted = "no";
    const found = await locate(api, path, fleet, extract).catch((error) => {
      if (wanted !== "by-user") wanted = taken;
      throw error;
    });
    const isAsked = taken === "by-user";
    const isRiderUnseen = taken === "for-first-rider" && found?.isOfRiders && !isInSight(map, found.box);
    if (signal.aborted || (isSettled && !isAsked && !isRiderUnseen)) return;
    isSettled = found?.isOfRiders ?? false;
    if (found) showBox(map, found.box);
    else if (isAsked) sayBriefly(NOTHING_TO_SHOW);
  });

  function lookAgain() {
    if (isSettled || wanted !== "no") return;
    wanted = "by-itself";
    refresh();
  }

  function showFleet() {
    wanted = "by-user";
    refresh();
  }

  function drawServiceArea() {
    outline.clearLayers();
    if (!fleet.service_area) return;
    const style = { color: colour("muted"), weight: 1, dashArray: "10 6", fill: false, interactive: false };
    L.rectangle(toBounds(unwrapBox(fleet.service_area, map.getCenter().lng)), style).addTo(outline);
  }

  if (savedView) map.setView(savedView.centre, savedView.zoom, { animate: false });
  drawServiceArea();
  map.on("moveend", () => {
    drawServiceArea();
    if (isSettled) sessionMemory.set(viewName, { centre: map.getCenter(), zoom: map.getZoom() });
  });
  for (const type of ["pointerdown", "wheel", "keydown"]) {
    map.getContainer().addEventListener(type, () => (isSettled = true), { signal, passive: true, capture: true });
  }
  byId("locate").addEventListener("click", showFleet, { signal });

  return {
    /** @param {Summary} summary An empty fleet is looked for again when its first rider or order appears. */
    setSummary({ riders, dispatches }) {
      const before = known;
      known = { hasRiders: Object.values(riders).some(Boolean), hasOrders: Boolean(dispatches.searching) };
      const isFirstRider = known.hasRiders && before?.hasRiders === false;
      if (isFirstRider && wanted !== "by-user") {
        wanted = "for-first-rider";
        refresh();
      } else if (known.hasRiders || (known.hasOrders && before?.hasOrders === false)) {
        lookAgain();
      }
    },
    /** @param {Fleet} latest */
    setFleet(latest) {
      const hasMoved = String(latest.service_area) !== String(fleet.service_area);
      fleet = latest;
      if (!hasMoved) return;
      drawServiceArea();
      lookAgain();
    },
    /** @param {Box | null} latest */
    setExtract(latest) {
      if (String(latest) === String(extract)) return;
      extract = latest;
      lookAgain();
    },
  };
}

/**
 * Whether the map shows some of a box, and from close enough to draw riders.
 * @param {L.Map} map
 * @param {Box} box
 */
const isInSight = (map, box) =>
  map.getZoom() >= RIDERS_FROM_ZOOM && map.getBounds().intersects(toBounds(unwrapBox(box, map.getCenter().lng)));

/** @param {string} message */
function sayBriefly(message) {
  say(byId("map-notice"), message);
  setTimeout(() => say(byId("map-notice"), ""), NOTICE_MS);
}
