// What a dispatcher can do to an order, by its state. Whatever cannot be undone asks first.

/** @import { Dispatch, FleetContext, PanelAction } from "../types.js" */
/** @import { OrderDialog } from "./order-dialog.js" */

import { orderPath } from "../service/api.js";
import { clearRefusedPress, clearReview, erase, reopen } from "./order-closed.js";
import { act, askAbout, isOpen } from "./order-dialog.js";
import { edit } from "./order-form.js";
import { assign, decline, reassign, release } from "./order-riders.js";
import { cancel, complete, fail, markReady, pickUp, retry, returned } from "./order-stops.js";
import { replaceLink, showCustomerLink } from "./share.js";

/**
 * @param {FleetContext} context
 * @param {Dispatch} order
 * @returns {PanelAction[]}
 */
export function orderActions(context, order) {
  /** @type {(...dialogs: OrderDialog[]) => PanelAction[]} */
  const asking = (...dialogs) =>
    dialogs
      .filter((dialog) => dialog.appliesTo(order))
      .map((dialog) => ({ ...dialog, run: async () => void (await askAbout(context, order, dialog)) }));
  if (!isOpen(order)) return asking(clearReview, reopen, erase);

  const showLink = () => showCustomerLink(context.api, orderPath(context.path, order.order_id));
  async function replaceAndShowLink() {
    if (await askAbout(context, order, replaceLink)) await showLink();
  }
  async function accept() {
    await act(context, order, "accept", { rider_id: order.rider_id, offer_id: order.offer_id });
  }
  return [
    ...asking(clearRefusedPress, assign, edit),
    { label: "Customer's link", run: showLink },
    { label: replaceLink.label, run: replaceAndShowLink },
    ...(order.state === "offered" ? [{ label: "Accept for rider", run: accept }] : []),
    ...asking(decline, markReady, pickUp, complete, fail, returned, retry, release, reassign, cancel),
  ];
}
