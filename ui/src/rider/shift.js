// Joins the rider's screen, the phone and the service.

/** @import { Api } from "../service/api.js" */
/** @import { Desk } from "./presses.js" */
/** @import { Cause, Gesture } from "./touch.js" */
/** @import { Rider } from "./work.js" */

import { byId } from "../dom.js";
import { ask } from "../form.js";
import { t } from "../language.js";
import { riderPath } from "../service/api.js";
import { conditionsOf } from "./conditions.js";
import { chime, keepScreenAwake, startSoundOnTouch } from "./device.js";
import { Notifications } from "./notifications.js";
import { hasOpenOffer } from "./offer-card.js";
import { press } from "./presses.js";
import { clearScreen, drawScreen } from "./screen.js";
import { signOutQuestion } from "./sign-out.js";
import { Sync } from "./sync.js";
import { watchTouches } from "./touch.js";
import { addTracking } from "./tracking.js";
import { fleetPath, ofOrder } from "./work.js";

const CHIME_EVERY_S = 3;

/** @typedef {ReturnType<typeof startShift>} Shift */

/**
 * Shows a rider's work until `api.signal` aborts.
 * @param {Api} api
 * @param {Rider} rider
 * @param {() => void} onSignedOut
 */
export function startShift(api, rider, onSignedOut) {
  const { signal } = api;
  const [screen, path] = [byId("shift"), riderPath(fleetPath(rider), rider.id)];
  const notifications = new Notifications(api, path);
  const tracking = addTracking(api, path, () => queueMicrotask(show));
  const wakeLock = keepScreenAwake(signal);
  const touches = watchTouches(screen, { onPress, redraw: () => show() }, signal);
  const sync = new Sync(api, rider, notifications, () => show());
  const { notices, outbox, drafts } = sync;
  /** @type {string | undefined} The order whose stop the rider has put first. */
  let chosenOrder;

  /** @param {Cause} [cause] */
  function show(cause = "other") {
    if (signal.aborted) return;
    const { work } = sync;
    const isWorking = Boolean(work && (work.on_duty || work.orders.length > 0 || work.handing_over.length > 0));
    tracking.setOn(isWorking);
    wakeLock.set(isWorking);
    if (touches.isHeld() && cause !== "press") return;
    const conditions = conditionsOf({ sync, tracking: tracking.status(), isWorking, maySleep: wakeLock.maySleep() });
    drawScreen({ sync, conditions, chosenOrder, tracking: tracking.status(), position: tracking.position() });
    touches.settle(cause);
  }

  /** @type {Desk} */
  const desk = {
    drafts,
    outbox,
    work: () => sync.work,
    position: tracking.position,
    send(reports) {
      outbox.add(reports);
      if (reports.some(({ verb }) => verb !== "arrive")) chosenOrder = undefined;
      show("press");
      return sync.sendNow();
    },
    async ask(question) {
      await ask({ back: t("back"), ...question }, signal);
      touches.noteUncovered();
      show();
    },
  };

  /**
   * @param {DOMStringMap} button
   * @param {Gesture} gesture
   */
  function onPress(button, gesture) {
    const order = ofOrder(sync.work?.orders ?? [], button.order);
    if (button.verb === "acknowledge") notices.acknowledge(button.notice);
    else if (button.verb === "choose") chosenOrder = button.order;
    else if (button.verb === "notify") notifications.askPermission().then(sync.refresh);
    else if (button.verb === "sign-out") desk.ask(signOutQuestion(sync, onSignedOut));
    else if (order) press(desk, order, button, gesture);
    show("press");
  }

  function toggleDuty() {
    const isOnDuty = !sync.work?.on_duty;
    if (isOnDuty) notifications.askPermission().then(sync.refresh);
    sync.setDuty(isOnDuty).catch(() => {
      if (!signal.aborted) notices.add({ key: "duty", title: t("duty.failed"), lines: [] });
      show();
    });
  }

  let secondsOffered = 0;
  const ticker = setInterval(() => {
    const isOffered = sync.work && hasOpenOffer(sync.work, outbox.unconfirmed);
    if (isOffered && secondsOffered % CHIME_EVERY_S === 0) chime();
    secondsOffered = isOffered ? secondsOffered + 1 : 0;
    // The poll rests while the page is hidden.
    if (document.hidden && outbox.waiting.length > 0) sync.sendNow();
    show();
  }, 1000);

  startSoundOnTouch(screen, signal);
  byId("duty").addEventListener("click", toggleDuty, { signal });
  signal.addEventListener("abort", () => {
    clearInterval(ticker);
    clearScreen();
  });
  show();

  return {
    hasRead: () => sync.readAt > 0,
    tellOfBadLink() {
      notices.add({ key: "link", title: t("signIn.kept"), lines: [t("signIn.kept.do", { rider: rider.id })] });
      show();
    },
    forget: () => sync.forget(),
  };
}
