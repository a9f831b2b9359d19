// What the buttons on an order's card do.

/** @import { Dispatch, Kitchen } from "../types.js" */

import { copyField, pageAddress } from "../copy-field.js";
import { ask, paragraph } from "../form.js";
import { t } from "../language.js";
import { orderPath } from "../service/api.js";
import { serviceNow } from "../service/clock.js";
import { editOrder } from "./order-form.js";
import { orderName, throwExplained } from "./words.js";

const LATE_MS = 10 * 60_000;

/** @typedef {(kitchen: Kitchen, order: Dispatch) => Promise<unknown>} Press */

/** @type {Press} */
const markReady = ({ api, path }, order) => api.send("POST", `${orderPath(path, order.order_id)}/ready`);

/** @type {Press} */
function markLate({ api, path }, { order_id, ready_at, deliver_after, deliver_by }) {
  // An order for later that has no time of its own in the kitchen is put off at the door.
  const field = !ready_at && deliver_after ? "deliver_after" : "ready_at";
  const wasMs = Date.parse(ready_at ?? deliver_after ?? "") || serviceNow();
  const lateMs = Math.max(wasMs, serviceNow()) + LATE_MS;
  // The promise stands, so that a dispatcher sees it at risk, until the service would refuse it as impossible.
  const byMs = Date.parse(deliver_by ?? "");
  const promise = byMs < lateMs && { deliver_by: new Date(lateMs + Math.max(0, byMs - wasMs)) };
  return api.send("PATCH", orderPath(path, order_id), { [field]: new Date(lateMs), ...promise });
}

/** @type {Press} */
async function showLink({ api, path }, order) {
  const link = await api.send("POST", `${orderPath(path, order.order_id)}/link`);
  const content = [paragraph(t("kitchen.link.how")), copyField(pageAddress(link.path), t)];
  return ask({ title: t("kitchen.link.title", { order: orderName(order) }), content, back: t("ok") }, api.signal);
}

/** @type {Press} */
function askToCancel({ api, path, notices }, order) {
  const cancel = () => api.send("POST", `${orderPath(path, order.order_id)}/cancel`);
  const question = {
    title: t("kitchen.cancel.title", { order: orderName(order) }),
    content: [paragraph(t("kitchen.cancel.effect"))],
    confirm: t("kitchen.cancel.confirm"),
    back: t("back"),
    isDestructive: true,
    submit: () => notices.cancelQuietly(order.order_id, cancel).catch(throwExplained),
  };
  return ask(question, api.signal);
}

/** @type {Record<string, Press>} By a button's `data-press`. */
export const PRESSES = { ready: markReady, late: markLate, edit: editOrder, link: showLink, cancel: askToCancel };
