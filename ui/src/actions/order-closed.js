// What can still be done to a closed order, and the one review that an open order takes.

/** @import { OrderDialog } from "./order-dialog.js" */

import { choice, paragraph, reasonField } from "../form.js";
import { reviewText } from "../panels/order-words.js";
import { riderName } from "../rider-names.js";
import { orderPath } from "../service/api.js";
import { msUntil } from "../service/clock.js";
import { act, isOpen } from "./order-dialog.js";

const REOPEN_WITHIN_MS = 24 * 3_600_000;

/** @type {OrderDialog} */
export const clearReview = {
  label: "Clear review…",
  appliesTo: ({ review = [] }) => review.length > 0,
  question: (order, context) => ({
    title: `Take order ${order.order_id} off the review list?`,
    content: [paragraph(`${reviewText(order)}.`), reasonField()],
    confirm: "Clear",
    submit: (answers) => act(context, order, "review", { reason: answers.text("reason") }),
  }),
};

/** @type {OrderDialog} */
export const clearRefusedPress = {
  label: "Clear refused press…",
  appliesTo: ({ attention }) => attention.includes("press_refused"),
  question: (order, context) => ({
    title: `Have you dealt with the refused press on order ${order.order_id}?`,
    content: [paragraph("The timeline says who pressed what, and when."), reasonField()],
    confirm: "Clear",
    submit: (answers) => act(context, order, "review", { reason: answers.text("reason") }),
  }),
};

/** @type {OrderDialog} */
export const reopen = {
  label: "Reopen…",
  appliesTo: ({ closed_at }) => closed_at !== null && -msUntil(closed_at) < REOPEN_WITHIN_MS,
  question(order, context) {
    const { rider_id } = order;
    const takers = { same: `${riderName(rider_id)}, from where it left off`, search: "Search for a rider afresh" };
    return {
      title: `Reopen order ${order.order_id}?`,
      content: [
        rider_id ? choice("Who takes it?", "taker", takers) : paragraph("It searches for a rider afresh."),
        reasonField(),
      ],
      confirm: "Reopen",
      submit: (answers) =>
        act(context, order, "reopen", {
          rider_id: answers.text("taker") === "same" ? rider_id : undefined,
          reason: answers.text("reason"),
        }),
    };
  },
};

/** @type {OrderDialog} */
export const erase = {
  label: "Erase…",
  look: "danger",
  appliesTo: (order) => !isOpen(order),
  question: ({ order_id }, { api, path }) => ({
    title: `Erase order ${order_id}?`,
    content: [paragraph("Its details, timeline, trail and pictures are deleted for good.")],
    confirm: "Erase",
    isDestructive: true,
    submit: () => api.send("DELETE", orderPath(path, order_id)),
  }),
};
