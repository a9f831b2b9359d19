// What the rider has pressed, kept until the service has it. Every action is safe to repeat.

/** @import { Api } from "../service/api.js" */

import { sentence } from "../format.js";
import { isRefusal, orderPath } from "../service/api.js";
import { memory } from "../storage.js";

/** @typedef {{orderId: string, verb: string, reason?: string}} Report */

const OFFER_ANSWERS = ["accept", "decline"];

export class Outbox {
  #memory = memory("localStorage");
  /** @type {Promise<void> | undefined} */
  #sending;
  /**
   * The service has these, but the screen is from before them.
   * @type {Report[]}
   */
  sent = [];

  /**
   * @param {Api} api
   * @param {string} path The fleet's.
   * @param {string} name Under which it outlasts a reload.
   */
  constructor(api, path, name) {
    this.api = api;
    this.path = path;
    this.name = name;
    /** @type {Report[]} Oldest first. */
    this.waiting = this.#memory.get(name) ?? [];
  }

  /** All that the last reading does not show. */
  get unconfirmed() {
    return [...this.sent, ...this.waiting];
  }

  /** @param {Report} report */
  add(report) {
    this.waiting.push(report);
    this.#save();
  }

  /**
   * Sends them in order, and throws at the first that gets no answer.
   * @param {(message: string) => void} onRefused
   */
  send(onRefused) {
    this.#sending ??= this.#sendEach(onRefused).finally(() => (this.#sending = undefined));
    return this.#sending;
  }

  /** @param {(message: string) => void} onRefused */
  async #sendEach(onRefused) {
    for (let [report] = this.waiting; report; [report] = this.waiting) {
      const { orderId, verb, reason } = report;
      try {
        await this.api.send("POST", `${orderPath(this.path, orderId)}/${verb}`, { reason });
        this.sent.push(report);
      } catch (error) {
        if (!isRefusal(error)) throw error;
        onRefused(OFFER_ANSWERS.includes(verb) ? "That offer has gone." : `Order ${orderId}: ${sentence(error)}`);
      }
      this.waiting.shift();
      this.#save();
    }
  }

  /** After a reload, an answer could meet a later offer of the same order, so none is kept. */
  #save() {
    this.#memory.set(
      this.name,
      this.waiting.filter(({ verb }) => !OFFER_ANSWERS.includes(verb)),
    );
  }
}
