// A script's own fleet. A rider's id is its number.

import { send, waitFor } from "./api.js";
import { draw, riderPlace } from "./places.js";
import { AVAILABLE, RIDERS } from "./settings.js";
import { sign } from "./tokens.js";

const SEED_BATCH = 1000;
/** No rider goes stale and no offer lapses, however slow the run. */
const SETTINGS = { stale_after_s: 86_400, offer_ttl_s: 3600 };

/** @type {(rider: number) => string} */
export const statusOf = (rider) => (draw(rider, 40) < AVAILABLE ? "available" : "unavailable");

export class Fleet {
  /** @param {string} script */
  constructor(script) {
    // Fleets cannot be deleted, so each run of a script reuses one.
    this.id = `loadtest-${script}`;
    this.path = `/v1/fleets/${this.id}`;
    this.dispatcher = sign({ role: "dispatcher", fleet: this.id });
  }

  /** @param {string | number} rider */
  tokenOf(rider) {
    return sign({ role: "rider", fleet: this.id, sub: String(rider) });
  }

  /** Clears what an earlier run left, and brings every rider online at its `riderPlace`. */
  open(settings = {}) {
    this.close();
    waitFor("an empty fleet", () => Object.values(this.summary().riders).every((count) => count === 0));
    send("PUT", this.path, { body: { ...SETTINGS, ...settings } });
    for (let first = 0; first < RIDERS; first += SEED_BATCH) {
      const ids = Array.from({ length: Math.min(SEED_BATCH, RIDERS - first) }, (_, offset) => first + offset);
      send("PATCH", `${this.path}/riders`, { body: { riders: ids.map((id) => ({ id, status: statusOf(id) })) } });
      const locations = ids.map((id) => ({ rider_id: id, ...riderPlace(id) }));
      send("POST", `${this.path}/locations`, { body: { locations } });
    }
  }

  /** Cancels open orders, and leaves the riders to the sweep. */
  close() {
    send("PUT", this.path, { body: { stale_after_s: 1 } });
    for (let orders; (orders = this.openOrders()).length > 0; ) {
      for (const order of orders) send("POST", `${this.path}/dispatches/${order.order_id}/cancel`);
    }
  }

  /** @returns {{riders: Record<string, number>, dispatches: Record<string, number>}} */
  summary() {
    return send("GET", `${this.path}/summary`).json();
  }

  /**
   * One page, and so one moment's state.
   *
   * @returns {{order_id: string, rider_id?: string, offer_id?: string}[]}
   */
  openOrders() {
    return send("GET", `${this.path}/dispatches?state=open&limit=1000`).json().dispatches;
  }
}
