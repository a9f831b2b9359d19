// Keeps what the phone knows in step with the service, and keeps it through a reload with no signal.

/** @import { Api } from "../service/api.js" */
/** @import { Notifications } from "./notifications.js" */
/** @import { Rider, Work } from "./work.js" */

import { midnightBefore } from "../language.js";
import { riderPath } from "../service/api.js";
import { serviceNow } from "../service/clock.js";
import { poll } from "../service/poll.js";
import { follow } from "../service/stream.js";
import { memory } from "../storage.js";
import { Drafts } from "./drafts.js";
import { noticesOf, offersMissed } from "./news.js";
import { Notices } from "./notices.js";
import { Outbox } from "./outbox.js";
import { refusalNotice } from "./refusals.js";
import { fleetPath, readWork } from "./work.js";

/** Events bring changes at once, so this only mends what they missed. */
const READ_EVERY_MS = 10_000;

/** @typedef {{completed: number, ridden_m: number, cash_collected: number}} Today */

export class Sync {
  #memory = memory("localStorage");
  #dutyChanges = 0;
  /** The day and the orders for which `today` was read. */
  #todayIsFor = "";
  /** @type {Today | undefined} */
  today;
  /** @type {unknown} Why the last reading failed. */
  failure;
  readAt = 0;
  /** When the page last came to the front. */
  shownAt = Date.now();

  /**
   * @param {Api} api
   * @param {Rider} rider
   * @param {Notifications} notifications
   * @param {() => void} onChange
   */
  constructor(api, rider, notifications, onChange) {
    const { signal } = api;
    this.api = api;
    this.rider = rider;
    this.notifications = notifications;
    this.onChange = onChange;
    /** @type {Work | undefined} The last reading, which may be from before the page was loaded. */
    this.work = this.#memory.get(this.#nameOf("work")) ?? undefined;
    this.drafts = new Drafts(this.#nameOf("drafts"));
    this.notices = new Notices(this.#nameOf("notices"));
    this.outbox = new Outbox(api, fleetPath(rider), this.#nameOf("outbox"), this.drafts, (report, error) => {
      const notice = refusalNotice(report, error);
      if (notice) this.notices.add(notice);
    });
    /** @type {(source: object, error?: unknown) => void} */
    const report = (_, error) => {
      this.failure = error;
      onChange();
    };
    this.refresh = poll({ signal, report }, READ_EVERY_MS, () => this.#read());
    // The stream only says when to read, so its failures need no message of their own.
    follow(api, `${fleetPath(rider)}/events`, { signal, report() {} }, this.refresh);
    addEventListener("online", this.refresh, { signal });
    document.addEventListener("visibilitychange", () => (this.shownAt = Date.now()), { signal });
  }

  /** The poll rests while the page is hidden, and a rider opens the map app straight after a press. */
  sendNow() {
    return this.outbox.send().then(this.refresh, this.refresh);
  }

  /** @param {boolean} isOnDuty */
  async setDuty(isOnDuty) {
    const status = isOnDuty ? "available" : "unavailable";
    await this.api.send("PATCH", riderPath(fleetPath(this.rider), this.rider.id), { status });
    this.#dutyChanges += 1;
    if (this.work) this.#keep({ ...this.work, on_duty: isOnDuty });
    this.onChange();
    this.refresh();
  }

  /** Takes customers' addresses off the phone. What has yet to be sent waits for the rider's next sign-in. */
  forget() {
    this.#memory.set(this.#nameOf("work"), null);
    this.notices.forget();
    this.outbox.confirm(Infinity);
    if (this.outbox.waiting.length === 0) this.drafts.forgetAll();
    this.notifications.unsubscribe();
  }

  async #read() {
    const { outbox, notices } = this;
    await outbox.send();
    const [dutyChanges, sent] = [this.#dutyChanges, outbox.sent.length];
    const after = await readWork(this.api, this.rider, this.work?.cursor);
    if (this.api.signal.aborted) return;
    const before = this.work;
    if (before) notices.add(...noticesOf({ before, after, reports: outbox.unconfirmed }));
    notices.addMissedOffers(offersMissed(after));
    // A reading from before the switch was pressed must not put it back.
    this.#keep(before && dutyChanges !== this.#dutyChanges ? { ...after, on_duty: before.on_duty } : after);
    outbox.confirm(sent);
    this.readAt = Date.now();
    this.notifications.keepSubscribed(after);
    if (!document.hidden) this.notifications.clearShown();
    this.#readToday(after).catch(() => (this.#todayIsFor = ""));
  }

  /**
   * The figures change only when an order leaves the rider, or comes back.
   * @param {Work} work
   */
  async #readToday({ orders }) {
    const since = new Date(midnightBefore(serviceNow())).toISOString();
    const held = orders.filter(({ state }) => state !== "offered").map(({ order_id }) => order_id);
    const wanted = JSON.stringify([since, held]);
    if (wanted === this.#todayIsFor) return;
    this.#todayIsFor = wanted;
    const { riders } = await this.api.get(`${fleetPath(this.rider)}/report`, { since });
    if (wanted === this.#todayIsFor) this.today = riders[0] ?? { completed: 0, ridden_m: 0, cash_collected: 0 };
    this.onChange();
  }

  /** @param {Work} work */
  #keep(work) {
    this.work = work;
    this.#memory.set(this.#nameOf("work"), work);
  }

  /** @param {string} part */
  #nameOf(part) {
    return `${part}:${this.rider.fleet}:${this.rider.id}`;
  }
}
