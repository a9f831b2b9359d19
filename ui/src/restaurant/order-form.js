// Placing and editing a kitchen's order.

/** @import { Verdict } from "../quote-box.js" */
/** @import { Dispatch, Kitchen, Quote } from "../types.js" */

import { changes, newOrderId, timeIn } from "../actions/fields.js";
import { Answers, ask } from "../form.js";
import { distanceText, t, timeText } from "../language.js";
import { positionIn } from "../places/place-field.js";
import { quoteBox } from "../quote-box.js";
import { hasCode, hasStatus, orderPath } from "../service/api.js";
import { msUntil } from "../service/clock.js";
import { orderFields, orderValues, readyTimeIn } from "./order-fields.js";
import { explain, orderName, throwExplained } from "./words.js";

/** The fields that a quote depends on. */
const QUOTED_FIELDS = ["dropoff", "dropoff_chosen", "ready_in", "deliver_after"];

/** @param {Answers} answers */
const quotedFields = (answers) => JSON.stringify(QUOTED_FIELDS.map((name) => answers.text(name)));

/** @param {Kitchen} kitchen */
export function placeOrder(kitchen) {
  const quote = quoteField(kitchen);
  // One id for the form, so that pressing again after a lost answer makes no second order.
  let id = newOrderId();

  /** @param {object} order */
  async function place(order) {
    const address = orderPath(kitchen.path, id);
    try {
      return await kitchen.api.send("PUT", address, order);
    } catch (error) {
      if (!hasCode(error, "order_exists")) throw error;
    }
    // An earlier press got through, and the form has changed since. Or else another restaurant has this id.
    const everyField = Object.entries(order).map(([name, value]) => [name, value ?? null]);
    return kitchen.api.send("PATCH", address, Object.fromEntries(everyField)).catch((error) => {
      if (hasStatus(error, 404)) id = newOrderId();
      throw error;
    });
  }

  /** @param {Answers} answers */
  async function submit(answers) {
    const order = { ...orderValues(kitchen, {}, answers), ready_at: readyTimeIn(answers) };
    checkIsAhead(order.deliver_after);
    await place({ ...order, deliver_by: quote.promiseFor(answers) }).catch(throwExplained);
  }

  const content = [...orderFields(kitchen, {}), quote.element];
  const question = { title: t("kitchen.new"), content, confirm: t("kitchen.place"), back: t("back"), submit };
  return ask(question, kitchen.api.signal);
}

/**
 * @param {Kitchen} kitchen
 * @param {Dispatch} order
 */
export function editOrder(kitchen, order) {
  const { api } = kitchen;
  const address = orderPath(kitchen.path, order.order_id);

  /** @type {(answers: Answers, initial: Answers) => Promise<void>} */
  async function save(answers, initial) {
    const [before, after] = [orderValues(kitchen, order, initial), orderValues(kitchen, order, answers)];
    const change = changes(before, after);
    if ("deliver_after" in change) {
      checkIsAhead(after.deliver_after);
      // These followed from the time that it replaces.
      Object.assign(change, { deliver_by: null }, !order.picked_up_at && { ready_at: null });
    }
    /** @type {Dispatch} */
    const latest = await api.get(address);
    // The service replaces `details` whole, and a dispatcher may have changed others since the form opened.
    const details = Object.entries({ ...latest.details, ...changes(before.details, after.details) });
    if (change.details) change.details = Object.fromEntries(details.filter(([, value]) => value !== null));
    await api.send("PATCH", address, { ...change, if_version: latest.version });
  }

  const question = {
    title: t("kitchen.edit.title", { order: orderName(order) }),
    content: orderFields(kitchen, order),
    confirm: t("kitchen.save"),
    back: t("back"),
    /** @type {typeof save} */
    submit: (answers, initial) => save(answers, initial).catch(throwExplained),
  };
  return ask(question, api.signal);
}

/**
 * A slip in the date would send tomorrow's dinner out now.
 * @param {string | undefined} time
 */
function checkIsAhead(time) {
  if (time && msUntil(time) < 0) throw new Error(t("kitchen.form.past"));
}

/**
 * The quote under the form. What it shows is what the order promises.
 * @param {Kitchen} kitchen
 */
function quoteField({ api, path }) {
  /** @type {{fields: string, by: string | null} | undefined} */
  let shown;

  /** @param {Answers} answers */
  function orderIn(answers) {
    const dropoff = positionIn(answers, "dropoff");
    return dropoff && { dropoff, ready_at: readyTimeIn(answers), deliver_after: timeIn(answers, "deliver_after") };
  }

  /** @type {(order: object, form: HTMLFormElement) => Promise<Verdict>} */
  async function judge(order, form) {
    const fields = quotedFields(new Answers(form));
    try {
      /** @type {Quote} */
      const quote = await api.send("POST", `${path}/quote`, order);
      shown = { fields, by: quote.reason ? null : quote.dropoff_by };
      return verdictOn(quote);
    } catch (error) {
      shown = undefined;
      return { look: "bad", lines: [explain(error)] };
    }
  }

  return {
    element: quoteBox({ label: t("kitchen.quote"), notYet: t("kitchen.quote.notYet") }, orderIn, judge),
    /** @param {Answers} answers */
    promiseFor: (answers) => (shown?.fields === quotedFields(answers) && shown.by) || undefined,
  };
}

/**
 * @param {Quote} quote
 * @returns {Verdict}
 */
function verdictOn({ reason, delivery_m, dropoff_eta, dropoff_by }) {
  if (reason || !dropoff_eta || !dropoff_by) {
    return { look: "bad", lines: [t(`kitchen.quote.${reason ?? "no_rider"}`)] };
  }
  const details = t("kitchen.quote.likely", { time: timeText(dropoff_eta), distance: distanceText(delivery_m ?? 0) });
  return { look: "good", lines: [t("kitchen.quote.promise", { time: timeText(dropoff_by) }), details] };
}
