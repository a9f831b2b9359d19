// The order form's fields for when an order is wanted, and how large it is.

/** @import { Answers } from "../form.js" */
/** @import { Dispatch } from "../types.js" */

import { tick } from "../form.js";
import { dayAndTime } from "../format.js";
import { msUntil } from "../service/clock.js";
import { numberIn, sideBySide, sizeField, timeField, timeIn } from "./fields.js";

/** No ride to a pickup and wait there should take longer. */
const FAR_AHEAD_MS = 45 * 60_000;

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

/**
 * A warning, if a rider who took the order now would be tied up for long.
 * @param {{ready_at?: string | null, deliver_after?: string | null}} order
 */
export function tooEarlyForRider({ ready_at, deliver_after }) {
  const time = [deliver_after, ready_at].find((time) => time && msUntil(time) > FAR_AHEAD_MS);
  if (!time) return undefined;
  const outcome = "A rider who has it is busy from now until then. Left without one, it finds a rider in time.";
  return `This order is for ${dayAndTime(time)}. ${outcome}`;
}
