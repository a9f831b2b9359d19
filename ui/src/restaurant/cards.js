// How an order looks on the kitchen's screen.

/** @import { Child } from "../dom.js" */
/** @import { Key } from "../language.js" */
/** @import { Dispatch } from "../types.js" */

import { h } from "../dom.js";
import { asText, facts, phoneLink, sentenceCase } from "../facts.js";
import { moneyText, t, timeText, windowText } from "../language.js";
import { customerOf, orderName, outcomeOf, statusOf } from "./words.js";

/** @param {Dispatch} order An open one. */
export function orderCard(order) {
  const { look, text } = statusOf(order);
  const mustRemake = order.remake && !order.picked_up_at && !order.food_ready;
  return h(
    "li",
    { class: "card", "data-look": look, "aria-label": order.order_id },
    h("h2", {}, order.order_id, h("small", {}, customerOf(order))),
    h("p", { class: "status" }, text),
    mustRemake && h("p", { class: "warning" }, t("kitchen.remake")),
    facts([...timeFacts(order), ...detailFacts(order)]),
    h("div", { class: "buttons" }, ...buttons(order)),
  );
}

/** @param {Dispatch} order A closed one. */
export function finishedRow(order) {
  const cash = order.cash_collected != null && moneyText(order.cash_collected, order.currency);
  const outcome = [outcomeOf(order), cash].filter(Boolean).join(" · ");
  const cells = [timeText(order.closed_at ?? order.updated_at), orderName(order), outcome];
  return h("li", {}, ...cells.map((cell) => h("span", {}, cell)));
}

/**
 * @param {Dispatch} order
 * @returns {[string, Child][]}
 */
function timeFacts(order) {
  const { ready_at, dropoff_eta } = order;
  return [
    [t("stop.ready"), !order.picked_up_at && ready_at && timeText(ready_at)],
    [t("stop.promised"), windowText(order)],
    [t("kitchen.atDoor"), !order.failure && dropoff_eta && timeText(dropoff_eta)],
  ];
}

/**
 * A back end may have given the order details of its own.
 * @param {Dispatch} order
 * @returns {[string, Child][]}
 */
function detailFacts({ details, cash_due, currency, code }) {
  const { address, phone, note, ...others } = details ?? {};
  if (typeof others.name === "string") delete others.name;
  /** @type {[string, Child][]} */
  const otherFacts = Object.entries(others).map(([name, value]) => [sentenceCase(name), asText(value)]);
  return [
    [t("stop.address"), asText(address)],
    [t("stop.phone"), phoneLink(asText(phone))],
    [t("kitchen.note"), asText(note)],
    ...otherFacts,
    [t("today.cash"), cash_due != null && moneyText(cash_due, currency)],
    [t("proof.code"), code],
  ];
}

/** @param {Dispatch} order */
function buttons(order) {
  /** @type {(press: string, label: Key, attributes?: Record<string, string>) => HTMLElement} */
  const button = (press, label, attributes) =>
    h("button", { type: "button", "data-press": press, "data-order": order.order_id, ...attributes }, t(label));
  const [edit, link] = [button("edit", "kitchen.edit"), button("link", "kitchen.link")];
  if (order.picked_up_at) return [edit, link];
  const ready = order.food_ready
    ? button("ready", "kitchen.isReady", { disabled: "" })
    : button("ready", "kitchen.ready", { class: "primary" });
  return [ready, button("late", "kitchen.late"), edit, link, button("cancel", "kitchen.cancel", { class: "danger" })];
}
