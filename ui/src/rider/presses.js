// Turns a tap on an offer or a stop into reports for the service, after asking whatever they need.

/** @import { Question } from "../form.js" */
/** @import { Dispatch, Position, StopAction } from "../types.js" */
/** @import { Drafts } from "./drafts.js" */
/** @import { Report } from "./outbox.js" */
/** @import { Refusals } from "./refusals.js" */

import { serviceNow } from "../service/clock.js";
import { deliveryQuestion, failureQuestion, needsAnswers, releaseQuestion } from "./questions.js";

/** How long a rider stands at the door for a code to be checked, before it is left to be checked later. */
const CODE_WAIT_MS = 8000;

/**
 * @typedef {object} Shift
 * @property {Drafts} drafts
 * @property {Refusals} refusals
 * @property {() => Position | undefined} position
 * @property {(reports: Report[]) => Promise<void>} send Settles when all are answered, or one gets no answer.
 * @property {(question: Question) => void} ask
 */

/**
 * @param {Shift} shift
 * @param {Dispatch} order
 * @param {DOMStringMap} button Its data, as it was drawn.
 */
export function press(shift, order, { verb = "", offer, stop }) {
  const { order_id: orderId } = order;
  /** @param {...Report} reports */
  const send = (...reports) => sendReports(shift, reports);
  switch (verb) {
    case "accept":
    case "decline":
      return send({ orderId, verb, offer_id: offer });
    case "arrive":
      return send({ orderId, verb, stop: /** @type {StopAction} */ (stop) });
    case "release":
      return shift.ask(releaseQuestion(order, send));
    case "fail":
      return shift.ask(failureQuestion(order, shift.drafts, send));
    case "describe":
    case "complete": {
      // One tap would leave behind what the rider has already entered.
      const hasDraft = Object.values(shift.drafts.of(orderId)).some(Boolean);
      const isOneTap = verb === "complete" && !needsAnswers(order) && !hasDraft;
      return isOneTap ? send({ orderId, verb }) : shift.ask(deliveryQuestion(order, shift.drafts, send));
    }
    default:
      return send({ orderId, verb });
  }
}

/**
 * Adds when and where they were pressed. It throws if a code is refused while the rider waits.
 * @param {Shift} shift
 * @param {Report[]} reports
 */
async function sendReports({ refusals, position, send }, reports) {
  const at = new Date(serviceNow()).toISOString();
  const stamped = reports.map((report) => {
    const isAtDoor = report.verb === "complete" || report.verb === "fail";
    return { ...report, at, position: isAtDoor ? position() : undefined };
  });
  for (const report of reports) refusals.dismiss(report);
  const sending = send(stamped);

  const withCode = reports.find(({ code }) => code);
  if (!withCode) return;
  await Promise.race([sending, new Promise((resolve) => setTimeout(resolve, CODE_WAIT_MS))]);
  const refusal = refusals.find(withCode);
  if (refusal) throw new Error(refusal.why);
}
