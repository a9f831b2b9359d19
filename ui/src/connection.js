// Says whether what is on the console can be believed.

import { byId, say } from "./dom.js";
import { clock, sentence } from "./format.js";
import { hasStatus, NO_ANSWER } from "./service/api.js";
import { lastAnswerAt } from "./service/clock.js";

/** Something is asked every two seconds, so a longer silence means that the service hangs. */
const SILENCE_MS = 5000;

/** When the screen was last known to be right. It outlasts a change of fleet. */
let liveAt = 0;

/**
 * @param {"connecting" | "live" | "down" | "out"} state
 * @param {string} label
 * @param {string} [banner]
 */
export function showConnection(state, label, banner = "") {
  const isBack = state === "live" && document.body.dataset.connection === "down";
  document.body.dataset.connection = state;
  if (isBack) document.dispatchEvent(new Event("reconnected"));
  document.title = state === "live" ? "Nearhand" : `${label} · Nearhand`;
  say(byId("connection"), label);
  say(byId("banner"), banner);
}

/**
 * The service may have restarted meanwhile with other options, so what is seldom asked for must be asked for again.
 * @param {() => void} listener
 * @param {AbortSignal} signal
 */
export const onReconnection = (listener, signal) => document.addEventListener("reconnected", listener, { signal });

/** @param {unknown} error */
function showFailure(error) {
  const label = hasStatus(error, 0) ? "Disconnected" : "Not updating";
  const since = liveAt ? ` since ${clock(liveAt)}` : "";
  showConnection("down", label, `${label}${since}. ${sentence(error)} Retrying…`);
}

/**
 * The console is live only while none of its sources fails, and the service has really answered: a source may
 * succeed without asking anything.
 * @param {AbortSignal} signal
 * @returns {import("./service/poll.js").Supervisor}
 */
export function supervise(signal) {
  /** @type {Map<object, unknown>} */
  const failures = new Map();
  /** Only an answer after this proves anything. */
  let doubtedAt = Date.now();
  /** A hidden tab asks nothing, so its silence means nothing. */
  let listeningSince = Date.now();

  function show() {
    const [failure] = failures.values();
    const isSilent = Date.now() - Math.max(lastAnswerAt(), listeningSince) > SILENCE_MS;
    if (failure || isSilent) {
      showFailure(failure ?? NO_ANSWER);
    } else if (lastAnswerAt() >= doubtedAt) {
      liveAt = lastAnswerAt();
      showConnection("live", "Live");
    }
  }

  if (document.body.dataset.connection !== "down") showConnection("connecting", "Connecting");
  const watchdog = setInterval(() => document.hidden || show(), 1000);
  signal.addEventListener("abort", () => clearInterval(watchdog));
  document.addEventListener("visibilitychange", () => (listeningSince = Date.now()), { signal });
  return {
    signal,
    report(source, error) {
      if (signal.aborted) return;
      if (error) {
        failures.set(source, error);
        doubtedAt = Date.now();
      } else {
        failures.delete(source);
      }
      show();
    },
  };
}
