// The console's life: a token gives fleets, and one fleet at a time is watched.

/** @import { Fleet, MapSettings } from "./types.js" */

import { showConnection, supervise } from "./connection.js";
import { byId, h, patch, say } from "./dom.js";
import { setUpLayout } from "./layout.js";
import { tokenProblem } from "./problem-words.js";
import { Api, hasStatus, Problem } from "./service/api.js";
import { poll } from "./service/poll.js";
import { askForToken, onToken, sessionMemory } from "./sign-in.js";
import { watch } from "./watch.js";

const FLEETS_EVERY_MS = 5000;
const MOST_FLEETS = 10_000;

const picker = byId("fleet", HTMLSelectElement);
let current = new AbortController();

/** Stops all that the page is doing, and gives the signal that will stop what it does next. */
function restart() {
  current.abort();
  current = new AbortController();
  return current.signal;
}

/** @param {unknown} [problem] */
function signOut(problem) {
  restart();
  picker.hidden = byId("deleted-fleet").hidden = true;
  showConnection("out", problem ? "Token refused" : "Signed out");
  askForToken(problem ? `The token was refused. ${tokenProblem(problem)}` : "");
}

/** @param {string} token */
function signIn(token) {
  const signal = restart();
  const api = new Api(token, signal, signOut);
  poll(supervise(signal), 0, async () => {
    const settings = await api.get("v1/map").catch(signOutIfForbidden);
    const fleets = await listFleets(api);
    const watched = sessionMemory.get("fleet");
    const fleet = fleets.find(({ id }) => id === (watched ?? "default")) ?? fleets[0];
    if (!fleet) return;
    if (watched && watched !== fleet.id) sessionMemory.set("deleted-fleet", watched);
    open(token, settings, fleets, fleet);
  });
}

/**
 * Watches a fleet, and keeps the list of fleets and this one's settings current.
 * @param {string} token
 * @param {MapSettings} settings
 * @param {Fleet[]} fleets
 * @param {Fleet} fleet
 */
function open(token, settings, fleets, fleet) {
  const api = new Api(token, restart(), signOut);
  const supervisor = supervise(api.signal);
  const updateFleet = watch(api, supervisor, fleet, settings);
  sessionMemory.set("fleet", fleet.id);
  showPicker(fleets, fleet);
  showDeletedFleet();
  picker.onchange = () => open(token, settings, fleets, fleets[picker.selectedIndex] ?? fleet);
  poll(supervisor, FLEETS_EVERY_MS, async () => {
    fleets = await listFleets(api);
    const latest = fleets.find(({ id }) => id === fleet.id);
    // It has been deleted.
    if (!latest) return signIn(token);
    showPicker(fleets, latest);
    updateFleet(latest);
  });
}

/**
 * @param {Api} api
 * @returns {Promise<Fleet[]>} At least one.
 */
async function listFleets(api) {
  const { items } = await api.list("v1/fleets", {}, MOST_FLEETS);
  return items.length > 0 ? items : signOutIfForbidden(new Problem(403, "its fleet does not exist."));
}

/**
 * @param {unknown} error
 * @returns {never}
 */
function signOutIfForbidden(error) {
  if (hasStatus(error, 403)) signOut(error);
  throw error;
}

/**
 * @param {Fleet[]} fleets
 * @param {Fleet} chosen
 */
function showPicker(fleets, chosen) {
  patch(
    picker,
    fleets.map(({ id }) => h("option", {}, id)),
  );
  picker.value = chosen.id;
  picker.disabled = fleets.length === 1;
  picker.hidden = false;
}

/** It stays until it is dismissed, or orders meant for one fleet would be placed in another. */
function showDeletedFleet() {
  const deleted = sessionMemory.get("deleted-fleet");
  byId("deleted-fleet").hidden = !deleted;
  say(byId("deleted-fleet-text"), deleted ? `The fleet “${deleted}” has been deleted. This is “${picker.value}”.` : "");
}

setUpLayout();
byId("dismiss-deleted").addEventListener("click", () => {
  sessionMemory.set("deleted-fleet", null);
  showDeletedFleet();
});
if (typeof L === "undefined") {
  showConnection("down", "No map", "Leaflet did not load. Allow unpkg.com, or build Nearhand where npm works.");
} else {
  showConnection("out", "Signed out");
  byId("sign-out").addEventListener("click", () => signOut());
  onToken(signIn);
}
