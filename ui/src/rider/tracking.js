// Sends the phone's position, and says plainly when it is not getting through.

/** @import { Api } from "../service/api.js" */
/** @import { Position } from "../types.js" */

import { byId, say } from "../dom.js";
import { clock, distance, sentence } from "../format.js";
import { hasStatus } from "../service/api.js";
import { poll } from "../service/poll.js";

const SEND_EVERY_MS = 4000;
/** A browser reports nothing while the phone stands still, but a new watch starts with a reading. */
const WATCH_AGAIN_MS = 10_000;
/** An older reading would make the rider look live where it may no longer be. */
const USABLE_FOR_MS = 25_000;
/** A rougher reading could put a rider who is at the door far from it. */
const PRESS_ACCURACY_M = 100;

const NEEDS_HTTPS = "This browser shares its position only with an https:// address. Ask your dispatcher for one.";
const NEEDS_PERMISSION = "Allow this page to use your location, in the browser's settings for this site.";
const NO_READING = "The phone cannot tell where it is. Turn location on, or go outside.";

/**
 * @param {Api} api
 * @param {string} path The rider's.
 */
export function addTracking(api, path) {
  /** @type {AbortController | undefined} */
  let running;
  /** @type {ReturnType<typeof track>} */
  let sensor;
  const stop = () => {
    running?.abort();
    running = sensor = undefined;
    showTracking("off", "Position not shared");
  };
  api.signal.addEventListener("abort", stop);
  stop();
  return {
    /** @param {boolean} isOn */
    setOn(isOn) {
      if (isOn === Boolean(running) || api.signal.aborted) return;
      if (!isOn) return stop();
      running = new AbortController();
      sensor = track(api, path, running.signal);
    },
    position: () => sensor?.position(),
  };
}

/**
 * @param {"off" | "sending" | "failing"} state
 * @param {string} label
 * @param {string} [trouble]
 */
function showTracking(state, label, trouble = "") {
  byId("tracking").dataset.state = state;
  say(byId("tracking"), label);
  say(byId("position-trouble"), trouble);
}

/**
 * @param {Api} api
 * @param {string} path
 * @param {AbortSignal} signal
 */
function track(api, path, signal) {
  let sentAt = 0;
  /** @param {unknown} error */
  function showFailure(error) {
    const since = sentAt ? ` since ${clock(sentAt)}` : "";
    const cause = hasStatus(error, 0) ? "" : sentence(error);
    showTracking("failing", "Position not sent", `Your position has not got through${since}. ${cause}`.trim());
  }
  if (!isSecureContext) {
    showFailure(NEEDS_HTTPS);
    return undefined;
  }

  showTracking("off", "Finding your position…");
  const sensor = watchPosition(signal, () => refresh());
  const refresh = poll({ signal, report: (_, error) => error && showFailure(error) }, SEND_EVERY_MS, async () => {
    const reading = sensor.read();
    if (!reading) return;
    const { latitude, longitude, accuracy, speed, heading } = reading.coords;
    const fix = { latitude, longitude, accuracy, speed, heading, recorded_at: reading.at, sent_at: Date.now() };
    const { outcome } = await api.send("POST", `${path}/location`, fix);
    if (outcome === "too_coarse")
      throw new Error(`It is only right to ${distance(accuracy)}. Turn on precise location.`);
    sentAt = Date.now();
    if (!signal.aborted) showTracking("sending", "Position shared");
  });
  return sensor;
}

/**
 * @param {AbortSignal} signal
 * @param {() => void} onNews Hears when readings begin, or fail.
 */
function watchPosition(signal, onNews) {
  /** @type {{coords: GeolocationCoordinates, at: number} | undefined} */
  let latest;
  let isDenied = false;
  let watchId = 0;
  let watchedAt = 0;
  const startedAt = Date.now();
  const isUsable = () => latest && Date.now() - latest.at < USABLE_FOR_MS;

  /** @param {GeolocationPosition} reading */
  function onReading({ coords }) {
    const wasUsable = isUsable();
    // With `maximumAge` 0 it is current, and browsers disagree on the clock of its own `timestamp`.
    latest = { coords, at: Date.now() };
    isDenied = false;
    if (!wasUsable) onNews();
  }

  /** @param {GeolocationPositionError} error */
  function onError(error) {
    if (error.code !== error.PERMISSION_DENIED || isDenied) return;
    isDenied = true;
    onNews();
  }

  function watchAfresh() {
    navigator.geolocation.clearWatch(watchId);
    watchId = navigator.geolocation.watchPosition(onReading, onError, { enableHighAccuracy: true, maximumAge: 0 });
    watchedAt = Date.now();
  }

  signal.addEventListener("abort", () => navigator.geolocation.clearWatch(watchId));
  return {
    /** The latest reading, or nothing while the first is awaited. It throws if there should be one. */
    read() {
      if (Date.now() - Math.max(watchedAt, latest?.at ?? 0) > WATCH_AGAIN_MS) watchAfresh();
      if (isDenied) throw new Error(NEEDS_PERMISSION);
      if (isUsable()) return latest;
      if (Date.now() - startedAt > WATCH_AGAIN_MS) throw new Error(NO_READING);
      return undefined;
    },
    /** @returns {Position | undefined} Where the phone is, if it knows well enough. */
    position() {
      if (!latest || !isUsable() || latest.coords.accuracy > PRESS_ACCURACY_M) return undefined;
      return { lat: latest.coords.latitude, lon: latest.coords.longitude };
    },
  };
}
