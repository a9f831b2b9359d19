// Says whether what is on the screen can be believed.

import { byId, say } from "./dom.js";
import { clock, reason } from "./format.js";
import { hasStatus } from "./service/api.js";

/**
 * @param {"connecting" | "live" | "down" | "out"} state
 * @param {string} label
 * @param {string} [banner]
 */
export function showConnection(state, label, banner = "") {
  document.body.dataset.connection = state;
  document.title = state === "live" ? "Nearhand" : `${label} · Nearhand`;
  say(byId("connection"), label);
  say(byId("banner"), banner);
}

/**
 * The map is live only while every one of its sources is.
 * @param {AbortSignal} signal
 * @returns {import("./service/poll.js").Supervisor}
 */
export function supervise(signal) {
  /** @type {Map<object, unknown>} */
  const failures = new Map();
  let liveAt = 0;
  showConnection("connecting", "Connecting");
  return {
    signal,
    report(source, error) {
      if (signal.aborted) return;
      if (error) failures.set(source, error);
      else failures.delete(source);
      if (failures.size === 0) {
        liveAt = Date.now();
        return showConnection("live", "Live");
      }
      const [first] = failures.values();
      const label = hasStatus(first, 0) ? "Disconnected" : "Not updating";
      const since = liveAt ? ` since ${clock(liveAt)}` : "";
      showConnection("down", label, `${label}${since}. ${reason(first).replace(/\.?$/, ".")} Retrying…`);
    },
  };
}
