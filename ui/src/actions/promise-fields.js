// The order form's fields for when an order is wanted, and how large it is.

/** @import { Answers } from "../form.js" */
/** @import { Dispatch } from "../types.js" */

import { tick } from "../form.js";
import { numberIn, sideBySide, sizeField, timeField, timeIn } from "./fields.js";

/** @param {Partial<Dispatch>} order */
export const promiseFields = (order) => [
  sideBySide(timeField("Ready at", "ready_at", order.ready_at), sizeField("Size", "size", order.size, "Not counted")),
  sideBySide(
    timeField("Deliver after", "deliver_after", order.deliver_after),
    timeField("Deliver by", "deliver_by", order.deliver_by),
  ),
  tick("High priority: it goes before others", "priority", order.priority === "high" ? { checked: "" } : {}),
];

/** @param {Answers} answers */
export const promiseValues = (answers) => ({
  ready_at: timeIn(answers, "ready_at"),
  deliver_after: timeIn(answers, "deliver_after"),
  deliver_by: timeIn(answers, "deliver_by"),
  priority: answers.isTicked("priority") ? "high" : "normal",
  size: numberIn(answers, "size"),
});
