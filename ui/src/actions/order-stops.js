// Reporting an order's stops for its rider, and calling a delivery off.

/** @import { Dispatch, State, StopAction } from "../types.js" */
/** @import { OrderDialog } from "./order-dialog.js" */

import { choice, field, paragraph, reasonField } from "../form.js";
import { CAUSES, proofList } from "../format.js";
import { money, parseMoney, withCurrency } from "../money.js";
import { ON_FAILURE } from "../panels/order-changes.js";
import { riderName } from "../rider-names.js";
import { act, isOpen } from "./order-dialog.js";

const FOOD_QUESTION = "What becomes of the food?";

/** @type {OrderDialog} */
export const markReady = {
  label: "Food is ready…",
  appliesTo: (order) => isOpen(order) && !order.picked_up_at && !order.food_ready,
  question: (order, context) => ({
    title: `Is the food for order ${order.order_id} ready now?`,
    content: [paragraph(order.rider_id ? "Its rider is told." : "No rider is held back for the kitchen any longer.")],
    confirm: "Yes, it is ready",
    submit: () => act(context, order, "ready"),
  }),
};

/** @type {Partial<Record<State, {stop: StopAction, place: string}>>} */
const NEXT_STOPS = {
  assigned: { stop: "pickup", place: "the pickup" },
  picked_up: { stop: "dropoff", place: "the door" },
  returning: { stop: "return", place: "the pickup again" },
};

/** @type {OrderDialog} */
export const arrive = {
  label: "Arrived…",
  appliesTo(order) {
    const stop = NEXT_STOPS[order.state]?.stop;
    return stop !== undefined && !order[`arrived_at_${stop}`];
  },
  question(order, context) {
    const { stop, place } = NEXT_STOPS[order.state] ?? {};
    const where = stop === "pickup" && order.handover ? "the handover" : place;
    return {
      title: `Is ${riderName(order.rider_id)} at ${where} for order ${order.order_id}?`,
      confirm: "Yes, arrived",
      submit: () => act(context, order, "arrive", { rider_id: order.rider_id, stop }),
    };
  },
};

/** @type {OrderDialog} */
export const pickUp = {
  label: "Picked up…",
  appliesTo: ({ state }) => state === "assigned",
  question: (order, context) => ({
    title: `Has ${riderName(order.rider_id)} picked up order ${order.order_id}?`,
    confirm: "Yes, picked up",
    submit: () => act(context, order, "pickup", { rider_id: order.rider_id }),
  }),
};

/** @type {OrderDialog} */
export const complete = {
  label: "Delivered…",
  appliesTo: ({ state, failure }) => state === "picked_up" || (state === "assigned" && !failure),
  question(order, context) {
    const { rider_id, cash_due, currency } = order;
    // Staff can read the code, so their typing it would prove nothing.
    const missing = order.proof_required.filter((proof) => proof === "code" || !order.pictures.includes(proof));
    const withoutProof = [
      paragraph(`It closes without this proof: ${proofList(missing)}.`),
      field("Reason", "reason", { required: "", maxlength: "500" }),
    ];
    return {
      title: `Has ${riderName(rider_id)} delivered order ${order.order_id}?`,
      content: [
        ...(missing.length > 0 ? withoutProof : []),
        cash_due != null && paragraph(`${money(cash_due, currency)} is due. Any other amount goes to review.`),
        cash_due != null && field(withCurrency("Cash collected", currency), "cash", { inputmode: "decimal" }),
        field("Note (optional)", "note", { maxlength: "500" }),
      ],
      confirm: "Yes, delivered",
      submit: async (answers) =>
        act(context, order, "complete", {
          rider_id,
          reason: answers.text("reason"),
          cash_collected: parseMoney(answers.text("cash"), currency),
          note: answers.text("note"),
        }),
    };
  },
};

/** @type {OrderDialog} */
export const fail = {
  label: "Could not deliver…",
  appliesTo: ({ state }) => state === "picked_up",
  question: (order, context) => ({
    title: `Has ${riderName(order.rider_id)} failed to deliver order ${order.order_id}?`,
    content: [
      choice("Why?", "cause", CAUSES),
      choice(FOOD_QUESTION, "on_failure", ON_FAILURE, order.on_failure),
      reasonField(),
    ],
    confirm: "Not delivered",
    isDestructive: true,
    submit: (answers) =>
      act(context, order, "fail", {
        rider_id: order.rider_id,
        cause: answers.text("cause"),
        on_failure: answers.text("on_failure"),
        reason: answers.text("reason"),
      }),
  }),
};

/** @type {OrderDialog} */
export const returned = {
  label: "Returned…",
  appliesTo: ({ state }) => state === "returning",
  question: (order, context) => ({
    title: `Has ${riderName(order.rider_id)} brought order ${order.order_id} back to its pickup?`,
    content: [paragraph("It closes as failed.")],
    confirm: "Yes, returned",
    submit: () => act(context, order, "return", { rider_id: order.rider_id }),
  }),
};

/** @type {OrderDialog} */
export const retry = {
  label: "Try again…",
  appliesTo: ({ state }) => state === "returning",
  question: (order, context) => ({
    title: `Send ${riderName(order.rider_id)} to the door again with order ${order.order_id}?`,
    content: [reasonField()],
    confirm: "Try again",
    submit: (answers) => act(context, order, "retry", { reason: answers.text("reason") }),
  }),
};

/** @type {OrderDialog} */
export const cancel = {
  label: "Cancel…",
  look: "danger",
  appliesTo: isOpen,
  question: (order, context) => ({
    title: `Cancel order ${order.order_id}?`,
    content: [foodOnCancelling(order), reasonField()],
    confirm: "Cancel the order",
    isDestructive: true,
    submit(answers) {
      const reason = answers.text("reason");
      if (answers.text("food") !== "return") return act(context, order, "cancel", { reason });
      const failure = { cause: "cancelled", on_failure: "return", reason };
      return act(context, order, "fail", { rider_id: order.rider_id, ...failure });
    },
  }),
};

/** @param {Dispatch} order */
function foodOnCancelling({ state, rider_id, picked_up_at }) {
  if (state === "picked_up") {
    const rider = riderName(rider_id);
    const answers = { return: `${rider} takes it back to the pickup`, keep: `It stays with ${rider}` };
    return choice(FOOD_QUESTION, "food", answers);
  }
  return picked_up_at && paragraph("The food stays with the rider who has it, and is not taken back.");
}
