// Giving an order to a rider, and taking it away.

/** @import { Dispatch } from "../types.js" */
/** @import { OrderDialog } from "./order-dialog.js" */

import { paragraph, reasonField, tick } from "../form.js";
import { riderField } from "./fields.js";
import { act, isOpen } from "./order-dialog.js";

/** @param {Dispatch} order */
const remakeField = ({ picked_up_at, failure }) =>
  Boolean(picked_up_at) && !failure && tick("It is made again: go to the pickup, not the last rider", "remake");

/** @type {OrderDialog} */
export const assign = {
  label: "Assign…",
  appliesTo: isOpen,
  question: (order, context) => ({
    title: `Give order ${order.order_id} to a rider`,
    content: [
      order.rider_id && paragraph(`It is taken from ${order.rider_id}.`),
      riderField(context, "Rider", order.handover ?? order.pickup, { required: "" }),
      tick("Ask the rider, who may decline", "ask"),
      remakeField(order),
      reasonField(),
    ],
    confirm: "Assign",
    submit: (answers) =>
      act(context, order, "assign", {
        rider_id: answers.text("rider_id"),
        ask: answers.isTicked("ask"),
        remake: answers.isTicked("remake"),
        reason: answers.text("reason"),
      }),
  }),
};

/** @type {OrderDialog} */
export const accept = {
  label: "Accept for rider…",
  appliesTo: ({ state }) => state === "offered",
  question: (order, context) => ({
    title: `Accept order ${order.order_id} for ${order.rider_id}?`,
    confirm: "Accept",
    submit: () => act(context, order, "accept", { rider_id: order.rider_id, offer_id: order.offer_id }),
  }),
};

/** @type {OrderDialog} */
export const decline = {
  label: "Decline for rider…",
  appliesTo: ({ state }) => state === "offered",
  question: (order, context) => ({
    title: `Decline order ${order.order_id} for ${order.rider_id}?`,
    content: [paragraph("That rider is not asked again."), reasonField()],
    confirm: "Decline",
    isDestructive: true,
    submit: (answers) => act(context, order, "decline", { rider_id: order.rider_id, reason: answers.text("reason") }),
  }),
};

/** @type {OrderDialog} */
export const release = {
  label: "Hand back…",
  appliesTo: ({ state }) => state === "assigned",
  question: (order, context) => ({
    title: `Hand order ${order.order_id} back for ${order.rider_id}?`,
    content: [paragraph("It searches again without that rider, for the time that it has left."), reasonField()],
    confirm: "Hand back",
    isDestructive: true,
    submit: (answers) => act(context, order, "release", { rider_id: order.rider_id, reason: answers.text("reason") }),
  }),
};

/** @type {OrderDialog} */
export const reassign = {
  label: "Reassign…",
  appliesTo: ({ state }) => ["assigned", "picked_up", "returning"].includes(state),
  question: (order, context) => ({
    title: `Take order ${order.order_id} from ${order.rider_id}?`,
    content: [paragraph("It starts a new search, without that rider."), remakeField(order), reasonField()],
    confirm: "Reassign",
    isDestructive: true,
    submit: (answers) =>
      act(context, order, "reassign", {
        rider_id: order.rider_id,
        remake: answers.isTicked("remake"),
        reason: answers.text("reason"),
      }),
  }),
};
