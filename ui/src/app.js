// The page's life: a token gives fleets, and one fleet at a time is watched.

/** @import { Fleet } from "./types.js" */

import { showConnection, supervise } from "./connection.js";
import { byId, h } from "./dom.js";
import { reason } from "./format.js";
import { Api, hasStatus, Problem } from "./service/api.js";
import { poll } from "./service/poll.js";
import { askForToken, onToken, remembered } from "./sign-in.js";
import { watch } from "./watch.js";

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
  picker.hidden = true;
  showConnection("out", problem ? "Token refused" : "Signed out");
  askForToken(problem ? `The token was refused: ${reason(problem)}` : "");
}

/** @param {string} token */
function signIn(token) {
  const signal = restart();
  const api = new Api(token, signal, signOut);
  poll(supervise(signal), 0, async () => {
    try {
      const [listed, settings] = await Promise.all([api.list("v1/fleets", {}, 10_000), api.get("v1/map")]);
      /** @type {Fleet[]} */
      const fleets = listed.items;
      if (fleets.length === 0) throw new Problem(403, "its fleet does not exist.");
      const last = remembered("fleet") ?? "default";
      picker.replaceChildren(...fleets.map(({ id }) => h("option", id === last ? { selected: "" } : {}, id)));
      picker.disabled = fleets.length === 1;
      picker.hidden = false;
      const open = () => {
        const fleet = fleets[picker.selectedIndex];
        if (!fleet) return;
        remembered("fleet", fleet.id);
        watch(new Api(token, restart(), signOut), fleet, settings);
      };
      picker.onchange = open;
      open();
    } catch (error) {
      if (!hasStatus(error, 403)) throw error;
      signOut(error);
    }
  });
}

if (typeof L === "undefined") {
  showConnection("down", "No map", "Leaflet did not load. Allow unpkg.com, or build Nearhand with Leaflet embedded.");
} else {
  showConnection("out", "Signed out");
  byId("sign-out").addEventListener("click", () => signOut());
  onToken(signIn);
}
