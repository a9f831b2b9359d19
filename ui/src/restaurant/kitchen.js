// Joins the screen and the service for one restaurant.

/** @import { Api } from "../service/api.js" */
/** @import { Dispatch, Kitchen, Restaurant, Terms } from "../types.js" */

import { byId, patch, say } from "../dom.js";
import { t } from "../language.js";
import { isMuted, keepScreenAwake, startSoundOnTouch } from "../rider/device.js";
import { restaurantPath } from "../service/api.js";
import { poll } from "../service/poll.js";
import { follow } from "../service/stream.js";
import { finishedRow, orderCard } from "./cards.js";
import { openNotices } from "./notices.js";
import { placeOrder } from "./order-form.js";
import { orderReader } from "./orders.js";
import { PRESSES } from "./presses.js";
import { explain } from "./words.js";

/** Events bring every change at once, but an ETA moves without one. */
const ORDERS_EVERY_MS = 10_000;
const SETTINGS_EVERY_MS = 10_000;
const DEVICE_EVERY_MS = 500;

/**
 * Shows a restaurant's orders until `api.signal` aborts, and then leaves nothing of them on the page.
 * @param {Api} api
 * @param {{fleet: string, id: string}} holder
 */
export function openKitchen(api, { fleet, id }) {
  const { signal } = api;
  const path = `v1/fleets/${fleet}`;
  const supervisor = { signal, report: troubleReporter() };
  const notices = openNotices(signal);
  const readOrders = orderReader(api, path);
  /** @type {Kitchen | undefined} */
  let kitchen;
  /** @type {Dispatch[]} */
  let openOrders = [];

  const refreshOrders = poll(supervisor, ORDERS_EVERY_MS, async () => {
    const { open, finished } = await readOrders();
    if (signal.aborted) return;
    openOrders = open;
    showOrders(open, finished);
    notices.show([...open, ...finished]);
  });
  follow(api, `${path}/events`, supervisor, refreshOrders);

  const refreshSettings = poll(supervisor, SETTINGS_EVERY_MS, async () => {
    /** @type {[Restaurant, Terms]} */
    const [restaurant, terms] = await Promise.all([api.get(restaurantPath(id)), api.get(`${path}/terms`)]);
    if (signal.aborted) return;
    kitchen = { api, path, restaurant, terms, notices };
    showRestaurant(restaurant);
  });

  /**
   * @param {HTMLButtonElement} button
   * @param {(kitchen: Kitchen) => Promise<unknown>} act
   */
  async function run(button, act) {
    if (!kitchen) return;
    button.disabled = true;
    await act(kitchen).catch((error) => notices.tell(`${t("kitchen.notDone")} ${explain(error)}`));
    button.disabled = false;
    refreshOrders();
    refreshSettings();
  }

  /** @type {Record<string, (kitchen: Kitchen) => Promise<unknown>>} By the id of their button. */
  const ownActions = {
    "new-order": placeOrder,
    pause: () => api.send("PATCH", restaurantPath(id), { open: false }),
    resume: () => api.send("PATCH", restaurantPath(id), { open: true }),
  };

  /** @param {MouseEvent} event */
  function onClick({ target, detail: clicks }) {
    const button = target instanceof Element && target.closest("button");
    // The second half of a double tap would make the food twenty minutes late, or land on another order.
    if (!button || clicks > 1) return;
    const order = openOrders.find(({ order_id }) => order_id === button.dataset.order);
    const [press, own] = [PRESSES[button.dataset.press ?? ""], ownActions[button.id]];
    if (order && press) run(button, (kitchen) => press(kitchen, order));
    else if (own) run(button, own);
  }

  byId("kitchen").addEventListener("click", onClick, { signal });
  keepAlert(signal);
  signal.addEventListener("abort", () => {
    showOrders([], []);
    showRestaurant(undefined);
    say(byId("trouble"), "");
  });
}

/** Shows one failure for as long as any source has one. */
function troubleReporter() {
  /** @type {Map<object, unknown>} */
  const failures = new Map();
  /** @type {(source: object, error?: unknown) => void} */
  return (source, error) => {
    if (error) failures.set(source, error);
    else failures.delete(source);
    const [first] = failures.values();
    say(byId("trouble"), first ? `${explain(first)} ${t("connection.stale")}` : "");
  };
}

/** @param {Restaurant | undefined} restaurant */
function showRestaurant(restaurant) {
  byId("name").textContent = restaurant?.name ?? "";
  byId("pause").hidden = !restaurant?.open;
  byId("paused").hidden = restaurant?.open !== false;
  byId("new-order", HTMLButtonElement).disabled = !restaurant;
}

/** @type {(open: Dispatch[], finished: Dispatch[]) => void} */
function showOrders(open, finished) {
  patch(byId("orders"), open.map(orderCard));
  patch(byId("finished-orders"), finished.map(finishedRow));
  byId("no-orders").hidden = open.length > 0;
  byId("finished").hidden = finished.length === 0;
}

/**
 * A tablet that is asleep or silent tells the kitchen nothing.
 * @param {AbortSignal} signal
 */
function keepAlert(signal) {
  const screen = keepScreenAwake(signal);
  startSoundOnTouch(document.body, signal);
  poll({ signal, report() {} }, DEVICE_EVERY_MS, async () => {
    screen.set(true);
    byId("muted").hidden = !isMuted();
  });
}
