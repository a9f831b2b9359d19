// Turns a press on an offer or a stop into reports for the service, after asking whatever they need.

/** @import { Question } from "../form.js" */
/** @import { Dispatch, Position, StopAction } from "../types.js" */
/** @import { Drafts } from "./drafts.js" */
/** @import { Outbox, Report } from "./outbox.js" */
/** @import { Gesture } from "./touch.js" */
/** @import { Work } from "./work.js" */

import { h } from "../dom.js";
import { distanceText, t } from "../language.js";
import { metresBetween } from "../map/geometry.js";
import { serviceNow } from "../service/clock.js";
import { changeLines } from "./news.js";
import { deliveryQuestion, failureQuestion, needsAnswers, releaseQuestion, sureQuestion } from "./questions.js";
import { whyRefused } from "./refusals.js";
import { ofOrder, placeOf } from "./work.js";

/** How long a rider stands at the door for a code to be checked, before it is left to be checked later. */
const CODE_WAIT_MS = 8000;
/** As the service judges a delivery: a rider parks and walks. */
const FAR_RADII = 2;

/**
 * What a press needs of the page.
 * @typedef {object} Desk
 * @property {Drafts} drafts
 * @property {Outbox} outbox
 * @property {() => Work | undefined} work
 * @property {() => Position | undefined} position
 * @property {(reports: Report[]) => Promise<void>} send Settles when all are answered, or one gets no answer.
 * @property {(question: Question) => void} ask
 */

/**
 * @param {Desk} desk
 * @param {Dispatch} order
 * @param {DOMStringMap} button Its data, as it was drawn.
 * @param {Gesture} gesture
 */
export function press(desk, order, { verb = "", offer, stop: action }, gesture) {
  const { order_id: orderId } = order;
  if (verb === "accept" || verb === "decline") return sendReports(desk, [{ orderId, verb, offer_id: offer }]);

  const stop = /** @type {StopAction} */ (action);
  const farWarning = warningIfFar(desk, placeOf(order, stop));
  /** @param {...Report} reports */
  function send(...reports) {
    // A question covers the notices, so its order may have changed unseen.
    const latest = ofOrder(desk.work()?.orders ?? [], orderId);
    if (!latest || changeLines(order, latest).length > 0) throw new Error(t("ask.outdated"));
    return sendReports(desk, reports);
  }
  // A slide alone would leave behind what the rider has already entered.
  const hasDraft = Object.values(desk.drafts.of(orderId)).some(Boolean);
  if (verb === "release") return desk.ask(releaseQuestion(order, send));
  if (verb === "fail") return desk.ask(failureQuestion(order, desk.drafts, send));
  if (verb === "describe" || (verb === "complete" && (needsAnswers(order) || hasDraft))) {
    return desk.ask(deliveryQuestion(order, desk.drafts, send, farWarning));
  }
  const report = verb === "arrive" ? { orderId, verb, stop } : { orderId, verb };
  return farWarning || gesture === "key" ? desk.ask(sureQuestion(report, send, farWarning)) : send(report);
}

/**
 * @param {Desk} desk
 * @param {Position | null} place
 */
function warningIfFar(desk, place) {
  const [rider, work] = [desk.position(), desk.work()];
  const metres = rider && place ? metresBetween(rider, place) : 0;
  const isFar = work && metres > FAR_RADII * work.arrival_radius_m;
  return isFar && h("p", { class: "warning far" }, t("ask.far", { distance: distanceText(metres) }));
}

/**
 * Adds when and where they were pressed. It throws if a code proves wrong while the rider waits.
 * @param {Desk} desk
 * @param {Report[]} reports
 */
async function sendReports({ outbox, position, send }, reports) {
  const at = new Date(serviceNow()).toISOString();
  const stamped = reports.map((report) => {
    const isAtDoor = report.verb === "complete" || report.verb === "fail";
    return { ...report, at, position: isAtDoor ? position() : undefined };
  });
  const withCode = stamped.find(({ code }) => code);
  if (!withCode) return void send(stamped);

  /** @type {unknown} */
  let refusal;
  outbox.codeWatchers.set(withCode, (error) => (refusal = error));
  await Promise.race([send(stamped), new Promise((resolve) => setTimeout(resolve, CODE_WAIT_MS))]);
  outbox.codeWatchers.delete(withCode);
  if (refusal) throw new Error(whyRefused(refusal));
}
