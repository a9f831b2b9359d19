// What a dispatcher can do to an order, by its state. Whatever cannot be undone asks first.

/** @import { Answers, Question } from "../form.js" */
/** @import { Dispatch, FleetContext, PanelAction } from "../types.js" */

import { ask, paragraph, reasonField, tick } from "../form.js";
import { orderPath } from "../service/api.js";
import { riderField } from "./fields.js";
import { editOrder } from "./order-form.js";
import { showCustomerLink } from "./share.js";

/**
 * @param {FleetContext} context
 * @param {Dispatch} order
 * @returns {PanelAction[]}
 */
export function orderActions(context, order) {
  const { api } = context;
  const { order_id: id, state, rider_id } = order;
  const address = orderPath(context.path, id);

  // Naming the rider on the screen makes the service refuse if the order has moved on meanwhile.
  /** @type {(verb: string, body?: object) => Promise<void>} */
  const post = async (verb, body) => void (await api.send("POST", `${address}/${verb}`, { rider_id, ...body }));
  /** @type {(verb: string) => (answers: Answers) => Promise<void>} */
  const postWithReason = (verb) => (answers) => post(verb, { reason: answers.text("reason") });
  /** @type {(label: string, question: () => Question, look?: string) => PanelAction} */
  const asking = (label, question, look) => ({
    label,
    look,
    run: async () => void (await ask(question(), api.signal)),
  });
  const remakeField = () =>
    Boolean(order.picked_up_at) && tick("It is made again: go to the pickup, not the last rider", "remake");

  const assign = asking("Assign…", () => ({
    title: `Give order ${id} to a rider`,
    content: [
      rider_id && paragraph(`It is taken from ${rider_id}.`),
      riderField(context, "Rider", order.handover ?? order.pickup, { required: "" }),
      tick("Ask the rider, who may decline", "ask"),
      remakeField(),
      reasonField(),
    ],
    confirm: "Assign",
    submit: (answers) =>
      post("assign", {
        rider_id: answers.text("rider_id"),
        ask: answers.isTicked("ask"),
        remake: answers.isTicked("remake"),
        reason: answers.text("reason"),
      }),
  }));
  const accept = { label: "Accept for rider", run: () => post("accept") };
  const decline = asking("Decline for rider…", () => ({
    title: `Decline order ${id} for ${rider_id}?`,
    content: [paragraph("That rider is not asked again."), reasonField()],
    confirm: "Decline",
    isDestructive: true,
    submit: postWithReason("decline"),
  }));
  const pickUp = asking("Picked up…", () => ({
    title: `Has ${rider_id} picked up order ${id}?`,
    confirm: "Yes, picked up",
    submit: () => post("pickup"),
  }));
  const complete = asking("Delivered…", () => ({
    title: `Has ${rider_id} delivered order ${id}?`,
    content: [paragraph("This closes the order for good.")],
    confirm: "Yes, delivered",
    submit: () => post("complete"),
  }));
  const release = asking("Hand back…", () => ({
    title: `Hand order ${id} back for ${rider_id}?`,
    content: [paragraph("It searches again without that rider, for the time that it has left."), reasonField()],
    confirm: "Hand back",
    isDestructive: true,
    submit: postWithReason("release"),
  }));
  const reassign = asking("Reassign…", () => ({
    title: `Take order ${id} from ${rider_id}?`,
    content: [paragraph("It starts a new search, without that rider."), remakeField(), reasonField()],
    confirm: "Reassign",
    isDestructive: true,
    submit: (answers) => post("reassign", { remake: answers.isTicked("remake"), reason: answers.text("reason") }),
  }));
  /** @type {() => Question} */
  const cancelQuestion = () => ({
    title: `Cancel order ${id}?`,
    content: [paragraph("This cannot be undone."), reasonField()],
    confirm: "Cancel the order",
    isDestructive: true,
    submit: postWithReason("cancel"),
  });
  /** @type {() => Question} */
  const eraseQuestion = () => ({
    title: `Erase order ${id}?`,
    content: [paragraph("Its details, timeline and trail are deleted for good.")],
    confirm: "Erase",
    isDestructive: true,
    submit: () => api.send("DELETE", address),
  });

  if (order.closed_at) return [asking("Erase…", eraseQuestion, "danger")];
  /** @type {Record<string, PanelAction[]>} */
  const byState = {
    offered: [accept, decline],
    assigned: [pickUp, complete, release, reassign],
    picked_up: [complete, reassign],
  };
  return [
    assign,
    { label: "Edit…", run: () => editOrder(context, order) },
    { label: "Customer's link", run: () => showCustomerLink(api, address) },
    ...(byState[state] ?? []),
    asking("Cancel…", cancelQuestion, "danger"),
  ];
}
