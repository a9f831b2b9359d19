// Giving an order to a rider, and taking it away.

/** @import { Answers } from "../form.js" */
/** @import { Dispatch, FleetContext } from "../types.js" */
/** @import { OrderDialog } from "./order-dialog.js" */

import { paragraph, reasonField, tick } from "../form.js";
import { warning } from "../panels/parts.js";
import { riderName } from "../rider-names.js";
import { riderPath } from "../service/api.js";
import { riderField } from "./fields.js";
import { act, isOpen } from "./order-dialog.js";
import { tooEarlyForRider } from "./promise-fields.js";

const NEW_SEARCH = "It starts a new search, with its full time and without that rider.";

/** @param {Dispatch} order */
const remakeField = ({ picked_up_at, failure }) =>
  Boolean(picked_up_at) && !failure && tick("It is made again: go to the pickup, not the last rider", "remake");

/**
 * Once freed, a rider who has broken down is the nearest to the order, and would be offered the next one too.
 * @param {Dispatch} order
 */
const offDutyField = ({ rider_id }) =>
  rider_id && tick(`${riderName(rider_id)} cannot ride on: set unavailable`, "off_duty");

/**
 * Takes an action that frees the order's rider, and then sets that rider unavailable if the form says to.
 * @param {FleetContext} context
 * @param {Dispatch} order
 * @param {string} verb
 * @param {Answers} answers
 * @param {object} body
 */
async function takeFromRider(context, order, verb, answers, body) {
  await act(context, order, verb, { ...body, reason: answers.text("reason") });
  if (!order.rider_id || !answers.isTicked("off_duty")) return;
  await context.api.send("PATCH", riderPath(context.path, order.rider_id), { status: "unavailable" });
}

/**
 * Those who have given the order up, or had it taken from them. Missing an offer is neither.
 * @param {Dispatch} order
 */
const ridersWhoLeft = ({ passed = [] }) =>
  passed.filter(({ reason }) => reason !== "lapsed" && reason !== "withdrawn").map((pass) => pass.rider_id);

/** @type {OrderDialog} */
export const assign = {
  label: "Assign…",
  appliesTo: isOpen,
  question: (order, context) => ({
    title: `Give order ${order.order_id} to a rider`,
    content: [
      order.rider_id && paragraph(`It is taken from ${riderName(order.rider_id)}.`),
      warning(tooEarlyForRider(order)),
      riderField(context, "Rider", order.handover ?? order.pickup, { required: "" }, ridersWhoLeft(order)),
      tick("Ask the rider, who may decline", "ask"),
      remakeField(order),
      offDutyField(order),
      reasonField(),
    ],
    confirm: "Assign",
    submit: (answers) =>
      takeFromRider(context, order, "assign", answers, {
        rider_id: answers.text("rider_id"),
        ask: answers.isTicked("ask"),
        remake: answers.isTicked("remake"),
      }),
  }),
};

/** @type {OrderDialog} */
export const accept = {
  label: "Accept for rider…",
  appliesTo: ({ state }) => state === "offered",
  question: (order, context) => ({
    title: `Accept order ${order.order_id} for ${riderName(order.rider_id)}?`,
    confirm: "Accept",
    submit: () => act(context, order, "accept", { rider_id: order.rider_id, offer_id: order.offer_id }),
  }),
};

/** @type {OrderDialog} */
export const decline = {
  label: "Decline for rider…",
  appliesTo: ({ state }) => state === "offered",
  question: (order, context) => ({
    title: `Decline order ${order.order_id} for ${riderName(order.rider_id)}?`,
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
    title: `Hand order ${order.order_id} back for ${riderName(order.rider_id)}?`,
    content: [paragraph(NEW_SEARCH), offDutyField(order), reasonField()],
    confirm: "Hand back",
    isDestructive: true,
    submit: (answers) => takeFromRider(context, order, "release", answers, { rider_id: order.rider_id }),
  }),
};

/** @type {OrderDialog} */
export const reassign = {
  label: "Reassign…",
  appliesTo: ({ state }) => ["assigned", "picked_up", "returning"].includes(state),
  question: (order, context) => ({
    title: `Take order ${order.order_id} from ${riderName(order.rider_id)}?`,
    content: [paragraph(NEW_SEARCH), remakeField(order), offDutyField(order), reasonField()],
    confirm: "Reassign",
    isDestructive: true,
    submit: (answers) =>
      takeFromRider(context, order, "reassign", answers, {
        rider_id: order.rider_id,
        remake: answers.isTicked("remake"),
      }),
  }),
};
