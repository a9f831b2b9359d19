// What the kitchen must hear of. Notices follow from the orders as they stand, so that none is lost with an event.

/** @import { Dispatch } from "../types.js" */

import { byId, h, patch } from "../dom.js";
import { t } from "../language.js";
import { chime } from "../rider/device.js";
import { msUntil } from "../service/clock.js";
import { memory } from "../storage.js";
import { causeOf, isRiderHere, orderName, riderName } from "./words.js";

/** What ended longer ago is no news to a tablet that has just been switched on. */
const NEWS_FOR_MS = 3_600_000;
const MOST_REMEMBERED = 200;
/** A kitchen is loud, and nobody may have been near. */
const CHIME_AGAIN_MS = 30_000;

/** @typedef {{key: string, text: string}} Notice */

const tabletMemory = memory("localStorage");

/** @type {(order: Dispatch, what: string) => string} */
const keyOf = (order, what) => `${order.order_id},${order.created_at},${what}`;

/**
 * @param {Dispatch} order
 * @returns {Notice[]}
 */
function noticesOf(order) {
  if (order.closed_at && -msUntil(order.closed_at) > NEWS_FOR_MS) return [];
  const values = { order: orderName(order), rider: riderName(order), cause: causeOf(order) };
  const isInKitchen = !order.closed_at && !order.picked_up_at;
  const happenings = /** @type {const} */ ([
    [isRiderHere(order) && `here ${order.arrived_at_pickup}`, "kitchen.news.here"],
    [order.failure && order.state !== "completed" && `failed ${order.failure.at}`, "kitchen.news.failed"],
    [isInKitchen && order.remake && !order.food_ready && "remake", "kitchen.news.remake"],
    [isInKitchen && order.attention.includes("no_rider") && "no rider", "kitchen.news.noRider"],
    [order.state === "expired" && `expired ${order.closed_at}`, "kitchen.news.expired"],
    [order.state === "cancelled" && `cancelled ${order.closed_at}`, "news.cancelled"],
  ]);
  return happenings.flatMap(([what, words]) => (what ? [{ key: keyOf(order, what), text: t(words, values) }] : []));
}

/**
 * Each notice chimes, and stays until it is dismissed or no longer true.
 * @param {AbortSignal} signal
 */
export function openNotices(signal) {
  const list = byId("notices");
  /** @type {string[]} */
  let dismissed = tabletMemory.get("dismissed") ?? [];
  /** @type {Notice[]} */
  let ofOrders = [];
  /** @type {Notice[]} */
  let ofPresses = [];
  /** @type {Notice[]} */
  let shown = [];
  /** @type {Set<string>} The ids of the orders that this tablet is cancelling. */
  const cancelling = new Set();

  function render() {
    const due = [...ofOrders, ...ofPresses].filter(({ key }) => !dismissed.includes(key));
    if (due.some(({ key }) => !shown.some((notice) => notice.key === key))) chime();
    shown = due;
    patch(list, due.map(noticeRow));
  }

  /** @param {string} key */
  function dismiss(key) {
    dismissed = [...dismissed, key].slice(-MOST_REMEMBERED);
    tabletMemory.set("dismissed", dismissed);
    ofPresses = ofPresses.filter((notice) => notice.key !== key);
    render();
  }

  /** @param {MouseEvent} event */
  function onClick({ target, detail: clicks }) {
    const key = target instanceof Element && target.closest("button")?.dataset.key;
    // The second half of a double tap would dismiss the next one unread.
    if (key && clicks < 2) dismiss(key);
  }

  list.addEventListener("click", onClick, { signal });
  const reminder = setInterval(() => shown.length > 0 && chime(), CHIME_AGAIN_MS);
  signal.addEventListener("abort", () => {
    clearInterval(reminder);
    list.replaceChildren();
  });

  return {
    /** @param {Dispatch[]} orders */
    show(orders) {
      ofOrders = orders.filter(({ order_id }) => !cancelling.has(order_id)).flatMap(noticesOf);
      render();
    },
    /** @param {string} text Of a press that failed. */
    tell(text) {
      ofPresses = [{ key: `press ${Date.now()}`, text }];
      if (!signal.aborted) render();
    },
    /**
     * A kitchen need not hear of what it has done itself, and the event may come before the answer.
     * @param {string} id
     * @param {() => Promise<Dispatch>} cancel
     */
    async cancelQuietly(id, cancel) {
      cancelling.add(id);
      const cancelled = await cancel().finally(() => cancelling.delete(id));
      for (const { key } of noticesOf(cancelled)) dismiss(key);
    },
  };
}

/** @param {Notice} notice */
const noticeRow = ({ key, text }) =>
  h("li", { class: "notice" }, h("span", {}, text), h("button", { type: "button", "data-key": key }, t("ok")));
