// What the rider has pressed, kept until the service has it. Every action is safe to repeat.

/** @import { Api } from "../service/api.js" */
/** @import { Position, StopAction } from "../types.js" */
/** @import { Drafts } from "./drafts.js" */

import { hasCode, isRefusal, orderPath } from "../service/api.js";
import { memory } from "../storage.js";

/**
 * A press. All but its first three fields are the body of its request.
 * @typedef {object} Report
 * @property {string} orderId
 * @property {string} verb An action, or else `photo` or `signature`, which sends that picture of the order's draft.
 * @property {string | null} [currency] Of `cash_collected`, to show it if it is refused.
 * @property {string} [at]
 * @property {string | null} [offer_id]
 * @property {StopAction} [stop]
 * @property {Position} [position]
 * @property {string} [reason]
 * @property {string} [cause]
 * @property {string} [code]
 * @property {string} [note]
 * @property {number} [cash_collected]
 * @property {string} [action] In a `refused_press`.
 * @property {string} [pressed_at] The same.
 */

/**
 * Whether the food is not where the service thinks, if this is refused.
 * @param {Report} report
 */
export const concernsStaff = ({ verb }) => ["pickup", "release", "complete", "fail", "return"].includes(verb);

/** @type {(refused: Report) => Report} */
const wordToStaff = ({ orderId, verb, at, cash_collected, note, reason }) => ({
  orderId,
  verb: "refused_press",
  action: verb,
  pressed_at: at,
  cash_collected,
  reason: note ?? reason,
});

export class Outbox {
  #memory = memory("localStorage");
  /** @type {Promise<void> | undefined} */
  #sending;
  /** @type {Map<Report, (error: unknown) => void>} The rider is at the door, and waits to hear if these codes are wrong. */
  codeWatchers = new Map();

  /**
   * @param {Api} api
   * @param {string} path The fleet's.
   * @param {string} name Under which it outlasts a reload.
   * @param {Drafts} drafts
   * @param {(report: Report, error: unknown) => void} onRefused
   */
  constructor(api, path, name, drafts, onRefused) {
    this.api = api;
    this.path = path;
    this.name = name;
    this.drafts = drafts;
    this.onRefused = onRefused;
    /** @type {Report[]} Oldest first. */
    this.waiting = this.#memory.get(name) ?? [];
    /** @type {Report[]} The service has these, but the last reading is from before them. */
    this.sent = this.#memory.get(`${name}:sent`) ?? [];
  }

  /** All that the last reading does not show. */
  get unconfirmed() {
    return [...this.sent, ...this.waiting];
  }

  /** @param {Report[]} reports */
  add(reports) {
    this.waiting.push(...reports);
    this.#save();
  }

  /** @param {number} count A reading shows this many of those that were sent. */
  confirm(count) {
    if (this.sent.splice(0, count).length > 0) this.#save();
  }

  /** Sends them in order, and throws at the first that gets no answer. */
  send() {
    this.#sending ??= this.#sendEach().finally(() => (this.#sending = undefined));
    return this.#sending;
  }

  async #sendEach() {
    for (let [report] = this.waiting; report; [report] = this.waiting) {
      try {
        await this.#sendOne(report);
        this.sent.push(report);
      } catch (error) {
        if (!isRefusal(error)) throw error;
        this.#noteRefusal(report, error);
      }
      this.waiting.shift();
      this.#save();
    }
  }

  /** @param {Report} report */
  async #sendOne({ orderId, verb, ...body }) {
    const address = orderPath(this.path, orderId);
    if (verb === "photo" || verb === "signature") {
      const picture = this.drafts.pictureFile(orderId, verb);
      if (picture) await this.api.send("PUT", `${address}/proof/${verb}`, picture);
      return;
    }
    await this.api.send("POST", `${address}/${verb}`, { ...body, currency: undefined });
    if (verb === "complete" || verb === "fail") this.drafts.forget(orderId);
  }

  /**
   * @param {Report} report
   * @param {unknown} error
   */
  #noteRefusal(report, error) {
    const watcher = this.codeWatchers.get(report);
    if (watcher && hasCode(error, "wrong_code")) return watcher(error);
    if (concernsStaff(report)) this.waiting.push(wordToStaff(report));
    this.onRefused(report, error);
  }

  #save() {
    this.#memory.set(this.name, this.waiting);
    this.#memory.set(`${this.name}:sent`, this.sent);
  }
}
