// Sends the phone's position, and says plainly when it is not getting through.

/** @import { Api } from "../service/api.js" */
/** @import { Position } from "../types.js" */

import { distanceText, t, timeText } from "../language.js";
import { hasCode, isRefusal, Problem } from "../service/api.js";
import { poll } from "../service/poll.js";
import { addUnsentFixes } from "./unsent-fixes.js";

const SEND_EVERY_MS = 4000;
/** A browser reports nothing while the phone stands still, but a new watch starts with a reading. */
const WATCH_AGAIN_MS = 10_000;
/** An older reading would make the rider look live where it may no longer be. */
const USABLE_FOR_MS = 25_000;
/** A rougher reading could put a rider who is at the door far from it. */
const PRESS_ACCURACY_M = 100;

/**
 * @typedef {object} TrackingStatus
 * @property {"off" | "finding" | "sending" | "failing"} state
 * @property {string} trouble What to do about it, if it is failing.
 * @property {boolean} [isUnreachable] Whether that is the service's fault or the signal's, and not the phone's.
 */

/** @typedef {(fix: object) => Promise<{outcome: string}>} SendFix */

/** @type {TrackingStatus} */
const OFF = { state: "off", trouble: "" };

/**
 * @param {Api} api
 * @param {string} path The rider's.
 * @param {() => void} onChange
 */
export function addTracking(api, path, onChange) {
  /** @type {AbortController | undefined} */
  let running;
  /** @type {ReturnType<typeof track>} */
  let sensor;
  let status = OFF;
  /** @type {SendFix} */
  const send = (fix) => api.send("POST", `${path}/location`, { ...fix, sent_at: Date.now() });
  const unsent = addUnsentFixes(send, `fixes:${path}`, api.signal);
  const stop = () => {
    running?.abort();
    running = sensor = undefined;
    status = OFF;
  };
  api.signal.addEventListener("abort", stop);
  return {
    /** @param {boolean} isOn */
    setOn(isOn) {
      if (isOn === Boolean(running) || api.signal.aborted) return;
      if (!isOn) return stop();
      running = new AbortController();
      sensor = track(send, unsent, running.signal, (latest) => {
        status = latest;
        onChange();
      });
    },
    status: () => status,
    position: () => sensor?.position(),
  };
}

/**
 * @param {SendFix} send
 * @param {ReturnType<typeof addUnsentFixes>} unsent
 * @param {AbortSignal} signal
 * @param {(status: TrackingStatus) => void} tell
 */
function track(send, unsent, signal, tell) {
  if (!isSecureContext) {
    tell({ state: "failing", trouble: t("position.needsHttps") });
    return undefined;
  }
  let sentAt = 0;
  /** @param {unknown} error */
  function tellFailure(error) {
    if (hasCode(error, "outside_service_area")) return tell({ state: "failing", trouble: t("position.outside") });
    if (error instanceof Error && !(error instanceof Problem)) return tell({ state: "failing", trouble: error.message });
    const trouble = sentAt ? t("position.unsentSince", { time: timeText(sentAt) }) : t("position.unsent");
    tell({ state: "failing", trouble, isUnreachable: true });
  }

  tell({ state: "finding", trouble: "" });
  const sensor = watchPosition(signal, () => refresh());
  const refresh = poll({ signal, report: (_, error) => error && tellFailure(error) }, SEND_EVERY_MS, async () => {
    const reading = sensor.read();
    if (!reading) return;
    const { latitude, longitude, accuracy, speed, heading } = reading.coords;
    const fix = { latitude, longitude, accuracy, speed, heading, recorded_at: reading.at };
    const { outcome } = await send(fix).catch((error) => {
      if (!isRefusal(error)) unsent.keep(fix);
      throw error;
    });
    if (outcome === "too_coarse") throw new Error(t("position.coarse", { distance: distanceText(accuracy) }));
    sentAt = Date.now();
    if (!signal.aborted) tell({ state: "sending", trouble: "" });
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
      if (isDenied) throw new Error(t("position.needsPermission"));
      if (isUsable()) return latest;
      if (Date.now() - startedAt > WATCH_AGAIN_MS) throw new Error(t("position.noReading"));
      return undefined;
    },
    /** @returns {Position | undefined} Where the phone is, if it knows well enough. */
    position() {
      if (!latest || !isUsable() || latest.coords.accuracy > PRESS_ACCURACY_M) return undefined;
      return { lat: latest.coords.latitude, lon: latest.coords.longitude };
    },
  };
}
