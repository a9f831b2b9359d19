// What others have done to the rider's orders between two readings, and what the rider is to do about it.

/** @import { Key } from "../language.js" */
/** @import { Dispatch, Position } from "../types.js" */
/** @import { Notice } from "./notices.js" */
/** @import { Report } from "./outbox.js" */
/** @import { Ending, Work } from "./work.js" */

import { asText, sentenceCase } from "../facts.js";
import { moneyText, t, timeText, windowText } from "../language.js";
import { wayText } from "./way.js";
import { isCarried, isEnding, ofOrder, otherRiderOf, placeOf } from "./work.js";

/** The presses after which an order may be gone. */
const PARTING_VERBS = ["release", "complete", "fail", "return", "refused_press"];

/** @typedef {{before: Work, after: Work, reports: Report[]}} Interval `reports` is what the rider did in it. */

/** @returns {Notice} */
export const offerGone = () => ({ key: "offer gone", title: t("news.offerGone"), lines: [t("news.offerGone.do")] });

/**
 * @param {Interval} interval
 * @returns {Notice[]}
 */
export function noticesOf(interval) {
  const { before, after } = interval;
  const ids = new Set([...before.orders, ...after.news, ...after.orders].map(({ order_id }) => order_id));
  const ofOrders = [...ids].flatMap((id) => {
    const order = ofOrder(after.orders, id);
    return order && order.state !== "offered" ? heldNotices(order, interval) : (endingNotice(id, interval) ?? []);
  });
  return [...ofOrders, ...handoverNotices(interval)];
}

/**
 * Orders that were offered together lapse at one moment, and are one offer.
 * @param {Work} work
 */
export const offersMissed = ({ news }) => new Set(news.filter(({ kind }) => kind === "missed").map(({ at }) => at)).size;

/** @type {(orderId: string, title: Key, lines: string[]) => Notice} */
const notice = (orderId, title, lines) => ({ title: t(title, { order: orderId }), lines });

/** @type {(reports: Report[], orderId: string) => string[]} */
const verbsOn = (reports, orderId) => reports.filter((report) => report.orderId === orderId).map(({ verb }) => verb);

/**
 * Accepting one order accepts all that were offered with it.
 * @param {Dispatch | undefined} old
 * @param {Report[]} reports
 */
const wasAccepted = (old, reports) =>
  Boolean(old?.offer_id) && reports.some(({ verb, offer_id }) => verb === "accept" && offer_id === old?.offer_id);

/**
 * @param {string} id An order that the rider does not hold now.
 * @param {Interval} interval
 */
function endingNotice(id, { before, after, reports }) {
  const [old, pressed] = [ofOrder(before.orders, id), verbsOn(reports, id)];
  const news = after.news.filter(({ order_id }) => order_id === id);
  const ending = /** @type {Ending | undefined} */ (news.findLast(isEnding)?.kind);
  const wasHeld = (old && old.state !== "offered") || wasAccepted(old, reports) || news.some(({ kind }) => kind === "given");
  if (ending === "missed") return undefined;
  if (ending === "withdrawn" || (ending && !wasHeld)) return ofOrder(after.orders, id) ? undefined : offerGone();

  const hasParted = pressed.some((verb) => PARTING_VERBS.includes(verb));
  // With no news of it, it has been erased, or closed on another of the rider's phones.
  if (!ending && (hasParted || !old || old.state === "offered")) return undefined;
  const hasFood = (old && isCarried(old)) || pressed.includes("pickup");
  /** @type {Key} */
  let advice = hasFood ? "news.carried.do" : "news.uncollected.do";
  if (hasFood && (hasParted || ending === "completed")) advice = "news.closed.do";
  if (ofOrder(after.handing_over, id)) advice = "news.handover.do";
  return notice(id, `news.${ending ?? "gone"}`, [t(advice)]);
}

/**
 * @param {Dispatch} order One that the rider has agreed to.
 * @param {Interval} interval
 */
function heldNotices(order, { before, reports }) {
  const { order_id: id } = order;
  const old = ofOrder(before.orders, id);
  if (!old || (old.state === "offered" && !wasAccepted(old, reports))) {
    return [notice(id, "news.given", [t("news.given.do")])];
  }
  const [turn, changes] = [turnOf(old, order, verbsOn(reports, id)), changeLines(old, order)];
  return [
    ...(turn ? [notice(id, `news.${turn}`, [t(`news.${turn}.do`)])] : []),
    ...(changes.length > 0 ? [notice(id, "news.changed", changes)] : []),
  ];
}

/**
 * A change of state that was not the rider's own.
 * @param {Dispatch} old
 * @param {Dispatch} order
 * @param {string[]} pressed
 * @returns {"remake" | "turned_back" | "retry" | "pickedUp" | undefined}
 */
function turnOf(old, order, pressed) {
  const hadFailed = Boolean(old.failure) || pressed.includes("fail");
  if (isCarried(old) && !isCarried(order)) return "remake";
  if (order.failure && !hadFailed) return "turned_back";
  if (!order.failure && old.failure) return "retry";
  return isCarried(order) && !isCarried(old) && !pressed.includes("pickup") ? "pickedUp" : undefined;
}

/**
 * @param {Dispatch} old
 * @param {Dispatch} order
 */
export function changeLines(old, order) {
  const cash = (/** @type {Dispatch} */ { cash_due }) => moneyText(cash_due ?? 0, order.currency ?? old.currency);
  const lines = [
    !isCarried(order) && moveLine("change.pickup", placeOf(old, "pickup"), placeOf(order, "pickup")),
    // The stop's card shows that the food is ready, which changes nothing that the rider has to do.
    ...(isCarried(order) || order.food_ready ? [] : valueLines(readinessOf(old), readinessOf(order))),
    moveLine("change.dropoff", old.dropoff, order.dropoff),
    cash(old) !== cash(order) && t("change.cash", { from: cash(old), to: cash(order) }),
    ...valueLines(instructionsOf(old), instructionsOf(order)),
    // An offer has no details to compare with.
    ...(old.state === "offered" ? [] : valueLines(detailsOf(old), detailsOf(order))),
  ];
  return lines.flatMap((line) => line || []);
}

/** @type {(key: Key, from: Position | null, to: Position | null) => string | false} */
function moveLine(key, from, to) {
  if (!from || !to) return from !== to && t(to ? "change.dropoffAdded" : "change.dropoffRemoved");
  return (from.lat !== to.lat || from.lon !== to.lon) && t(key, { way: wayText(from, to) });
}

/** @param {Dispatch} order */
const readinessOf = ({ ready_at }) => new Map([[t("stop.ready"), ready_at ? timeText(ready_at) : ""]]);

/** @param {Dispatch} order */
const instructionsOf = (order) =>
  new Map([
    [t("stop.promised"), windowText(order)],
    [t("stop.proof"), order.proof_required.map((proof) => t(`proof.${proof}`)).join(", ")],
  ]);

/** @param {Dispatch} order */
const detailsOf = ({ details }) =>
  new Map(Object.entries(details ?? {}).map(([name, value]) => [sentenceCase(name), asText(value)]));

/** @type {(old: Map<string, string>, now: Map<string, string>) => string[]} */
function valueLines(old, now) {
  const changed = [...new Set([...now.keys(), ...old.keys()])].filter((name) => (old.get(name) ?? "") !== (now.get(name) ?? ""));
  return changed.map((name) => t(now.get(name) ? "change.value" : "change.removed", { name, to: now.get(name) ?? "" }));
}

/**
 * @param {Interval} interval
 * @returns {Notice[]}
 */
function handoverNotices({ before, after }) {
  return before.handing_over.flatMap(({ order_id: id, rider_id: wasComing }) => {
    const takeover = ofOrder(after.handing_over, id);
    if (!takeover) return ofOrder(after.orders, id) ? [] : notice(id, "news.handedOver", [t("news.closed.do")]);
    const rider = otherRiderOf(takeover);
    if (!rider || takeover.rider_id === wasComing) return [];
    return { title: t("news.collector", { rider, order: id }), lines: [t("news.handover.do")] };
  });
}
