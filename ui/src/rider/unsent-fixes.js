// Keeps the fixes that found no signal, so that the ride through the gap is in the trail and is paid for.

import { isRefusal } from "../service/api.js";
import { poll } from "../service/poll.js";
import { memory } from "../storage.js";

/** At a fix every two seconds, this is over an hour. The oldest go first. */
const MOST_KEPT = 2000;
const TRY_EVERY_MS = 2000;

/** @typedef {{recorded_at: number}} Fix */

/**
 * Sends them when it can, even off duty: an order can end before the ride to it has been sent.
 * @param {(fix: Fix) => Promise<unknown>} send
 * @param {string} name Under which they outlast a reload.
 * @param {AbortSignal} signal
 */
export function addUnsentFixes(send, name, signal) {
  const phoneMemory = memory("localStorage");
  /** @type {Fix[]} Oldest first. */
  const fixes = phoneMemory.get(name) ?? [];
  const save = () => phoneMemory.set(name, fixes.length > 0 ? fixes : null);

  /** Throws at the first that gets no answer. */
  async function sendEach() {
    for (let [fix] = fixes; fix; [fix] = fixes) {
      try {
        await send(fix);
      } catch (error) {
        if (!isRefusal(error)) throw error;
      }
      // A newer one may have pushed it out meanwhile.
      if (fixes[0] === fix) fixes.shift();
    }
  }

  // A fix that is sent twice counts once, so the list need not be saved after each.
  poll({ signal, report() {} }, TRY_EVERY_MS, async () => fixes.length > 0 && sendEach().finally(save));
  return {
    /** @param {Fix} fix */
    keep(fix) {
      if (signal.aborted || fixes.at(-1)?.recorded_at === fix.recorded_at) return;
      fixes.push(fix);
      if (fixes.length > MOST_KEPT) fixes.shift();
      save();
    },
  };
}
