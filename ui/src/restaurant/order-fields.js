// The fields of a kitchen's order, and what they hold.

/** @import { Answers } from "../form.js" */
/** @import { Dispatch, Kitchen, PlaceSource } from "../types.js" */

import { columns, sideBySide, timeField, timeIn } from "../actions/fields.js";
import { h } from "../dom.js";
import { field, textArea } from "../form.js";
import { durationText, t } from "../language.js";
import { currencyOf, moneyAsTyped, parseMoney, withCurrency } from "../money.js";
import { addressField } from "../places/address-field.js";
import { PlaceField, positionIn } from "../places/place-field.js";
import { serviceNow } from "../service/clock.js";

const MINUTE_MS = 60_000;
const READY_IN_MINUTES = [0, 5, 10, 15, 20, 30, 45, 60];
const DETAILS = ["name", "address", "phone", "note"];

/**
 * @param {Kitchen} kitchen
 * @param {Partial<Dispatch>} order Empty for a new one.
 */
export function orderFields(kitchen, order) {
  const { api, restaurant, terms } = kitchen;
  /** @type {PlaceSource} */
  const source = { api, t, hasSearch: () => terms.address_search, near: () => restaurant };
  const dropoff = new PlaceField(source, t("kitchen.form.to"), "dropoff", order.dropoff);
  dropoff.input.required = !order.order_id || Boolean(order.dropoff);
  /** @param {string} name */
  const detail = (name) => (typeof order.details?.[name] === "string" ? order.details[name] : "");
  const currency = currencyOf(order, terms);
  const cash = order.cash_due == null ? "" : moneyAsTyped(order.cash_due, currency);
  const where = [
    dropoff.element,
    addressField(source, dropoff, t("kitchen.form.address"), "address", detail("address")),
    textArea(t("kitchen.note"), "note", detail("note")),
  ];
  const forWhom = [
    field(t("kitchen.form.name"), "name", { value: detail("name") }),
    sideBySide(
      field(t("stop.phone"), "phone", { type: "tel", value: detail("phone") }),
      field(withCurrency(t("kitchen.form.cash"), currency), "cash_due", { inputmode: "decimal", value: cash }),
    ),
    ...timeFields(kitchen, order),
  ];
  return [columns(where, forWhom)];
}

/** @type {(kitchen: Kitchen, order: Partial<Dispatch>) => HTMLElement[]} */
function timeFields({ restaurant }, order) {
  const later = timeField(t("kitchen.form.later"), "deliver_after", order.deliver_after);
  // Once it is placed, its card has the buttons for when it is ready.
  if (order.order_id) return [later];
  const usual = Math.round((restaurant.prep_s ?? 0) / 60);
  /** @param {number} minutes */
  const option = (minutes) =>
    h("option", { value: String(minutes), ...(minutes === usual && { selected: "" }) }, readyInText(minutes));
  const options = [...new Set([...READY_IN_MINUTES, usual])].sort((a, b) => a - b).map(option);
  const ready = h("select", { name: "ready_in", "aria-label": t("stop.ready") }, ...options);
  // An order for later is made when the service says.
  later.addEventListener("input", () => (ready.disabled = Boolean(later.querySelector("input")?.value)));
  return [h("label", { class: "field" }, t("stop.ready"), ready), later];
}

/** @param {number} minutes */
const readyInText = (minutes) =>
  minutes ? t("kitchen.form.in", { duration: durationText(minutes * MINUTE_MS) }) : t("kitchen.form.now");

/**
 * The order's fields, but for `ready_at`. It throws if one cannot be read.
 * @param {Kitchen} kitchen
 * @param {Partial<Dispatch>} order
 * @param {Answers} answers
 */
export function orderValues(kitchen, order, answers) {
  return {
    dropoff: positionIn(answers, "dropoff", t),
    deliver_after: timeIn(answers, "deliver_after"),
    cash_due: cashIn(answers, currencyOf(order, kitchen.terms)),
    details: Object.fromEntries(DETAILS.map((name) => [name, answers.text(name)])),
  };
}

/**
 * It is a whole minute, so that it stays the same between a quote and the order that follows it.
 * @param {Answers} answers
 */
export function readyTimeIn(answers) {
  const minutes = answers.text("ready_in");
  if (minutes === undefined) return undefined;
  const round = minutes === "0" ? Math.floor : Math.round;
  return new Date((round(serviceNow() / MINUTE_MS) + Number(minutes)) * MINUTE_MS).toISOString();
}

/** @type {(answers: Answers, currency: string | null) => number | undefined} */
function cashIn(answers, currency) {
  try {
    return parseMoney(answers.text("cash_due"), currency);
  } catch (cause) {
    throw new Error(t("deliver.badCash", { example: moneyAsTyped(1250, currency) }), { cause });
  }
}
