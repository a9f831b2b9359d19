// What is wrong just now with the signal or the phone. Unlike a notice, each goes when its cause does.

/** @import { Sync } from "./sync.js" */
/** @import { TrackingStatus } from "./tracking.js" */

import { t } from "../language.js";
import { hasStatus } from "../service/api.js";
import { isMuted } from "./device.js";

/** A weak signal takes far longer than this to fail. */
const SLOW_READING_MS = 3000;

/** @typedef {{id: string, text: string}} Condition */

/**
 * @param {{sync: Sync, tracking: TrackingStatus, isWorking: boolean, maySleep: boolean}} phone
 * @returns {Condition[]}
 */
export function conditionsOf({ sync, tracking, isWorking, maySleep }) {
  const conditions = [
    { id: "trouble", text: connectionText(sync) },
    // With no connection, that says it all, and the header shows that the position is not sent.
    { id: "position-trouble", text: sync.failure && tracking.isUnreachable ? "" : tracking.trouble },
    { id: "muted", text: isWorking && isMuted() ? t("device.muted") : "" },
    { id: "sleeps", text: isWorking && maySleep ? t("device.sleeps") : "" },
  ];
  return conditions.filter(({ text }) => text);
}

/** @param {Sync} sync */
function connectionText({ failure, outbox, work, readAt, shownAt }) {
  if (!failure) return work && readAt < shownAt && Date.now() - shownAt > SLOW_READING_MS ? t("connection.stale") : "";
  const sentences = [
    t(hasStatus(failure, 0) ? "connection.lost" : "connection.failing"),
    t(outbox.waiting.length > 0 ? "connection.queued" : "connection.stale"),
    outbox.waiting.some(({ code }) => code) && t("connection.code"),
  ];
  return sentences.filter(Boolean).join(" ");
}
