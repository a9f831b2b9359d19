// What a dispatcher can do to an order, by its state. Whatever changes the order asks first.

/** @import { Dispatch, FleetContext, PanelAction } from "../types.js" */
/** @import { OrderDialog } from "./order-dialog.js" */

import { orderPath } from "../service/api.js";
import { clearRefusedPress, clearReview, erase, reopen } from "./order-closed.js";
import { askAbout, isOpen } from "./order-dialog.js";
import { edit, placeAgain } from "./order-form.js";
import { accept, assign, decline, reassign, release } from "./order-riders.js";
import { arrive, cancel, complete, fail, markReady, pickUp, retry, returned } from "./order-stops.js";
import { replaceLink, showCustomerLink } from "./share.js";

/**
 * @param {FleetContext} context
 * @param {Dispatch} order
 * @returns {PanelAction[][]} In groups. The first is the same in every open state, so its buttons never move.
 */
export function orderActions(context, order) {
  /** @type {(...dialogs: OrderDialog[]) => PanelAction[]} */
  const asking = (...dialogs) =>
    dialogs
      .filter((dialog) => dialog.appliesTo(order))
      .map((dialog) => ({ ...dialog, run: async () => void (await askAbout(context, order, dialog)) }));
  const again = { label: "Place again…", run: () => placeAgain(context, order) };
  if (!isOpen(order)) return [[again, ...asking(clearReview, reopen, erase)]];

  const showLink = () => showCustomerLink(context.api, orderPath(context.path, order.order_id));
  async function replaceAndShowLink() {
    if (await askAbout(context, order, replaceLink)) await showLink();
  }
  const reports = [arrive, pickUp, complete, fail, returned];
  return [
    [
      ...asking(assign, edit, cancel),
      { label: "Customer's link", run: showLink },
      { label: replaceLink.label, run: replaceAndShowLink },
    ],
    asking(accept, decline, ...reports, retry, release, reassign, markReady, clearRefusedPress),
  ];
}
