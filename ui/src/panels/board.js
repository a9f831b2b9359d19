// The order board: open orders, with those that need a person first.

/** @import { Api } from "../service/api.js" */
/** @import { Supervisor } from "../service/poll.js" */
/** @import { Dispatch } from "../types.js" */

import { byId, h, say } from "../dom.js";
import { CAUSES, count, distance } from "../format.js";
import { showShortfall } from "../map/legend.js";
import { riderName } from "../rider-names.js";
import { poll } from "../service/poll.js";
import { MOST_ROWS, orderList } from "./order-list.js";
import { ageText, attentionText, etaText, stateText, whyWaiting, windowText } from "./order-words.js";
import { badge, idText } from "./parts.js";

const MOST_ORDERS = 5000;
const STATES_IN_ORDER = ["searching", "offered", "assigned", "picked_up", "returning"];

/**
 * @param {Api} api
 * @param {string} path The fleet's.
 * @param {Supervisor} supervisor
 * @param {(orders: Dispatch[]) => void} onLoaded
 * @returns {() => void} Asks for a fresh reading.
 */
export function openBoard(api, path, supervisor, onLoaded) {
  const list = byId("orders");
  const showRows = orderList(list, row, supervisor.signal);

  supervisor.signal.addEventListener("abort", () => {
    list.replaceChildren();
    showCounts([], "");
  });
  return poll(supervisor, 2000, async () => {
    const { orders, more } = await readOpenOrders(api, path);
    if (supervisor.signal.aborted) return;
    showShortfall("orders", more);
    onLoaded(orders);
    showRows([...orders].sort(byUrgency));
    const isCut = orders.length > list.childElementCount;
    const tooMany = isCut ? `These are the first ${count(list.childElementCount)}. Search for any other.` : "";
    showCounts(orders, orders.length === 0 ? "No order is open." : tooMany);
  });
}

/**
 * @param {Api} api
 * @param {string} path
 * @returns {Promise<{orders: Dispatch[], more: boolean}>}
 */
async function readOpenOrders(api, path) {
  const { items, more } = await api.list(`${path}/dispatches`, { state: "open" }, MOST_ORDERS);
  if (!more) return { orders: items, more };
  // One that needs a person is shown however many are older.
  const urgent = await api.list(`${path}/dispatches`, { state: "open", attention: true, order: "newest" }, MOST_ROWS);
  const onceEach = new Map([...items, ...urgent.items].map((order) => [order.order_id, order]));
  return { orders: [...onceEach.values()], more };
}

/** @param {Dispatch} order */
const needsPerson = (order) => order.attention.length > 0;

/** @param {Dispatch} order */
const isForLater = (order) => order.waiting?.reason === "not_ready";

/** @type {(a: Dispatch, b: Dispatch) => number} */
const byUrgency = (a, b) =>
  Number(needsPerson(b)) - Number(needsPerson(a)) ||
  STATES_IN_ORDER.indexOf(a.state) - STATES_IN_ORDER.indexOf(b.state) ||
  Number(isForLater(a)) - Number(isForLater(b)) ||
  Number(b.priority === "high") - Number(a.priority === "high") ||
  Date.parse(a.created_at) - Date.parse(b.created_at);

/**
 * @param {Dispatch[]} orders
 * @param {string} note
 */
function showCounts(orders, note) {
  const urgent = orders.filter(needsPerson).length;
  say(byId("open-count"), orders.length > 0 ? count(orders.length) : "");
  say(byId("urgent-count"), urgent > 0 ? `${count(urgent)} ${urgent === 1 ? "needs" : "need"} attention` : "");
  say(byId("urgent-badge"), urgent > 0 ? count(urgent) : "");
  say(byId("board-note"), note);
}

/**
 * @param {Dispatch} order
 * @param {boolean} isOpen
 */
function row(order, isOpen) {
  const { order_id, state, rider_id, restaurant_name, failure } = order;
  const summary = [riderName(rider_id), restaurant_name].filter(Boolean).join(" · ");
  const why = whyWaiting(order);
  const button = h(
    "button",
    { "data-kind": "order", "data-id": order_id },
    h(
      "span",
      { class: "pair" },
      h("b", { class: "grow" }, idText(order_id)),
      order.priority === "high" && badge("High priority", "high"),
      h("small", {}, ageText(order)),
    ),
    h(
      "span",
      { class: "pair" },
      h("span", { class: isOpen ? `state ${state}` : "state" }, isOpen ? stateText(order) : "Closed"),
      h("span", { class: "grow muted" }, summary),
      h("span", {}, etaText(order)),
    ),
    promiseLine(order),
    needsPerson(order) && h("span", { class: "state attention" }, attentionText(order.attention)),
    failure && h("small", {}, CAUSES[failure.cause]),
    why && h("small", {}, why),
  );
  return h("li", needsPerson(order) ? { class: "urgent" } : {}, button);
}

/**
 * How far it goes, how large it is, and when it is due.
 * @param {Dispatch} order
 */
function promiseLine(order) {
  const { delivery_m, size, food_ready, picked_up_at } = order;
  const load = [
    delivery_m != null && distance(delivery_m),
    size != null && `size ${count(size)}`,
    food_ready && !picked_up_at && "food ready",
  ].filter(Boolean);
  const due = windowText(order);
  if (load.length === 0 && !due) return false;
  const dueText = due && h("span", { class: "due" }, `Due ${due}`);
  return h("small", { class: "pair promise" }, h("span", {}, load.join(" · ")), dueText);
}
