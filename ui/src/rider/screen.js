// The rider's whole screen. What comes and goes is stacked above the dock, so it moves neither the dock nor the cards.

/** @import { Position } from "../types.js" */
/** @import { Condition } from "./conditions.js" */
/** @import { PushState } from "./notifications.js" */
/** @import { Sync, Today } from "./sync.js" */
/** @import { TrackingStatus } from "./tracking.js" */
/** @import { Takeover, Work } from "./work.js" */

import { byId, h, patch, say } from "../dom.js";
import { distanceText, moneyText, t, timeText } from "../language.js";
import { button } from "./button.js";
import { dockFor } from "./dock.js";
import { noticeList } from "./notices.js";
import { offerCards } from "./offer-card.js";
import { bagLabel, stopCard } from "./stop-card.js";
import { stopsLeft } from "./stops.js";
import { offersIn, otherRiderOf } from "./work.js";

/**
 * @typedef {object} Scene
 * @property {Sync} sync
 * @property {Condition[]} conditions
 * @property {TrackingStatus} tracking
 * @property {Position | undefined} position
 * @property {string | undefined} chosenOrder
 */

const PARTS = ["work", "extras", "conditions", "notices", "offer", "dock"];
/** The first card, when the screen was last drawn. */
let lastFirst = "";

/** @param {Scene} scene */
export function drawScreen({ sync, conditions, tracking, position, chosenOrder }) {
  const { work, notices, rider } = sync;
  // Shown as done, so that the rider can go on in a tunnel.
  const reports = sync.outbox.unconfirmed;
  const stops = work ? stopsLeft(work, reports, chosenOrder) : [];
  const cards = work && [
    ...work.handing_over.map(handoverCard),
    ...stops.map((stop, index) => stopCard(stop, index + 1, { work, position })),
  ];
  say(byId("name"), rider.id);
  say(byId("tracking"), t(`position.${tracking.state}`));
  byId("tracking").dataset.state = tracking.state;
  drawDuty(work);
  patch(byId("work"), cards?.length ? cards : [h("p", { class: "idle" }, idleText(work))]);
  patch(byId("extras"), extras(sync.today, work, sync.notifications.state));
  patch(byId("conditions"), conditions.map(({ id, text }) => h("p", { id }, text)));
  patch(byId("notices"), noticeList(notices.all));
  patch(byId("offer"), work ? offerCards(work, reports, position) : []);
  patch(byId("dock"), stops[0] ? dockFor(stops[0]) : []);

  const first = JSON.stringify([work?.handing_over.length, stops[0]?.order.order_id, stops[0]?.action]);
  if (first !== lastFirst) byId("scroller").scrollTop = 0;
  lastFirst = first;
}

export function clearScreen() {
  for (const id of PARTS) byId(id).replaceChildren();
}

/** @param {Work | undefined} work */
function drawDuty(work) {
  const dutySwitch = byId("duty", HTMLButtonElement);
  const isPaused = work?.on_duty && work.suspended;
  dutySwitch.disabled = !work;
  dutySwitch.setAttribute("aria-checked", String(Boolean(work?.on_duty) && !isPaused));
  say(dutySwitch, t(isPaused ? "duty.paused" : work?.on_duty ? "duty.on" : "duty.off"));
}

/** @param {Work | undefined} work */
function idleText(work) {
  if (!work) return t("idle.loading");
  if (work.suspended) return t("idle.paused");
  if (offersIn(work).length > 0) return "";
  return t(work.on_duty ? "idle.waiting" : "idle.off");
}

/** @param {Takeover} takeover */
function handoverCard(takeover) {
  const { order_id: orderId, eta } = takeover;
  const rider = otherRiderOf(takeover);
  const who = rider ? t("handover.coming", { rider }) : t("handover.searching");
  return h(
    "section",
    { class: "card handover" },
    h("h2", {}, t("handover.title")),
    bagLabel(orderId),
    h("p", {}, h("b", {}, who), eta && ` ${t("handover.eta", { time: timeText(eta) })}`),
    h("p", {}, t("handover.stay")),
  );
}

/**
 * @param {Today | undefined} today
 * @param {Work | undefined} work
 * @param {PushState} push
 */
function extras(today, work, push) {
  /** @type {(name: string, value: string | undefined) => HTMLElement} */
  const figure = (name, value) => h("div", {}, h("dt", {}, name), h("dd", {}, value ?? "–"));
  const figures = h(
    "dl",
    { id: "today" },
    figure(t("today.deliveries"), today && String(today.completed)),
    figure(t("today.distance"), today && distanceText(today.ridden_m)),
    figure(t("today.cash"), today && moneyText(today.cash_collected, work?.currency ?? null)),
  );
  return [
    h("section", { class: "card" }, h("h2", {}, t("today.title")), figures),
    h("div", { id: "push" }, h("p", {}, t(`push.${push}`)), push === "off" && button(t("push.turnOn"), { verb: "notify" })),
    button(t("signOut.button"), { verb: "sign-out" }, { id: "sign-out" }),
  ];
}
