// What the watched fleet's riders are called. Orders, events and searches give only their ids.

/** @import { Api } from "./service/api.js" */
/** @import { Supervisor } from "./service/poll.js" */

import { poll } from "./service/poll.js";

/** In a larger fleet, the others go by their ids until they are opened or found. */
const MOST_NAMED = 1000;
const READ_EVERY_MS = 120_000;

/** @type {Map<string, string>} */
const names = new Map();

/**
 * A rider's name, or its id if it has none.
 * @param {string | null | undefined} id
 */
export const riderName = (id) => (id ? (names.get(id) ?? id) : "");

/** @param {{id: string, name: string | null}[]} riders */
export function noteNames(riders) {
  for (const { id, name } of riders) {
    if (name) names.set(id, name);
    else names.delete(id);
  }
}

/**
 * @param {Api} api
 * @param {string} path The fleet's.
 * @param {Supervisor} supervisor
 */
export function keepNames(api, path, supervisor) {
  supervisor.signal.addEventListener("abort", () => names.clear());
  poll(supervisor, READ_EVERY_MS, async () => {
    const { items } = await api.list(`${path}/riders`, {}, MOST_NAMED);
    if (!supervisor.signal.aborted) noteNames(items);
  });
}
