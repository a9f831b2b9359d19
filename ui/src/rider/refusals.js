// The presses that the service has refused. Each stays on the screen, through a reload, until it is dealt with.

/** @import { Report } from "./outbox.js" */

import { byId, h, patch } from "../dom.js";
import { sentence } from "../format.js";
import { money } from "../money.js";
import { memory } from "../storage.js";

/** @type {Record<string, string>} */
const PRESSES = {
  arrive: "“Arrived”",
  pickup: "“Picked up”",
  release: "“Hand back”",
  complete: "“Delivered”",
  fail: "“Could not deliver”",
  return: "“Food returned”",
  photo: "the photo",
  signature: "the signature",
};

/** @typedef {{orderId: string, verb: string, why: string, entered: string}} Refusal */

export class Refusals {
  #memory = memory("localStorage");
  /** @type {Refusal[]} */
  #all = [];

  /**
   * @param {string} name Under which they outlast a reload.
   * @param {AbortSignal} signal Takes them off the screen.
   */
  constructor(name, signal) {
    this.name = name;
    this.#keep(this.#memory.get(name) ?? []);
    const list = byId("refusals");
    /** @param {MouseEvent} event */
    const onTap = ({ target }) => {
      const { order, verb } = (target instanceof Element && target.closest("button")?.dataset) || {};
      if (order && verb) this.dismiss({ orderId: order, verb });
    };
    list.addEventListener("click", onTap, { signal });
    signal.addEventListener("abort", () => list.replaceChildren());
  }

  /**
   * @param {Report} report
   * @param {unknown} error
   */
  add({ orderId, verb, cash_collected: cash, currency = null, note, reason }, error) {
    // If the order has left the rider, this is all that remains to tell the dispatcher from.
    const words = note ?? reason;
    const entered = [cash !== undefined && `cash ${money(cash, currency)}`, words && `“${words}”`];
    // The service starts with the name of the field, as in "code: is wrong".
    const why = sentence(error).replace(/^Code:/, "The code");
    this.#keep([...this.#all, { orderId, verb, why, entered: entered.filter(Boolean).join(", ") }]);
  }

  /** @param {Report} report */
  find({ orderId, verb }) {
    return this.#all.find((refusal) => refusal.orderId === orderId && refusal.verb === verb);
  }

  /** @param {Report} report */
  dismiss(report) {
    const dealtWith = this.find(report);
    this.#keep(this.#all.filter((refusal) => refusal !== dealtWith));
  }

  /** @param {Refusal[]} refusals */
  #keep(refusals) {
    this.#all = refusals;
    this.#memory.set(this.name, refusals);
    patch(byId("refusals"), refusals.map(notice));
  }
}

/** @param {Refusal} refusal */
function notice({ orderId, verb, why, entered }) {
  const heading = h("b", {}, `Order ${orderId}: ${PRESSES[verb] ?? verb} did not count.`);
  return h(
    "div",
    { class: "warning" },
    h("p", {}, heading, ` ${why}`, entered && ` You entered ${entered}.`),
    h("button", { type: "button", "data-order": orderId, "data-verb": verb }, "OK"),
  );
}
