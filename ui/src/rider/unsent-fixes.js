// Keeps the fixes that found no signal, so that the ride through the gap is in the trail and is paid for.

import { isRefusal } from "../service/api.js";

/** At a fix every two seconds, this is over an hour. The oldest go first. */
const MOST_KEPT = 2000;

/** @typedef {{recorded_at: number}} Fix */

/** @param {(fix: Fix) => Promise<unknown>} send */
export function addUnsentFixes(send) {
  /** @type {Fix[]} Oldest first. */
  const fixes = [];
  let isSending = false;
  return {
    /** @param {Fix} fix */
    keep(fix) {
      if (fixes.at(-1)?.recorded_at !== fix.recorded_at) fixes.push(fix);
      if (fixes.length > MOST_KEPT) fixes.shift();
    },
    /** Sends them one by one, and stops if the signal goes again. */
    async sendAll() {
      if (isSending) return;
      isSending = true;
      for (let fix = fixes.shift(); fix; fix = fixes.shift()) {
        try {
          await send(fix);
        } catch (error) {
          if (isRefusal(error)) continue;
          fixes.unshift(fix);
          break;
        }
      }
      isSending = false;
    },
  };
}
