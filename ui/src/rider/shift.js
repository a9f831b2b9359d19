// Joins the rider's screen, the phone and the service.

/** @import { Api } from "../service/api.js" */
/** @import { Report } from "./outbox.js" */
/** @import { Shift } from "./presses.js" */
/** @import { Work } from "./work.js" */

import { byId, say } from "../dom.js";
import { ask } from "../form.js";
import { sentence } from "../format.js";
import { hasStatus, riderPath } from "../service/api.js";
import { poll } from "../service/poll.js";
import { follow } from "../service/stream.js";
import { memory } from "../storage.js";
import { chime, isMuted, keepScreenAwake } from "./device.js";
import { Drafts } from "./drafts.js";
import { Outbox } from "./outbox.js";
import { press } from "./presses.js";
import { Refusals } from "./refusals.js";
import { hasOpenOffer, showWork } from "./screen.js";
import { guardTaps } from "./taps.js";
import { addTracking } from "./tracking.js";
import { news, readWork } from "./work.js";

/** Events bring changes at once, so this only mends what they missed. */
const READ_EVERY_MS = 10_000;
const CHIME_EVERY_S = 3;

/**
 * Shows a rider's work until `api.signal` aborts.
 * @param {Api} api
 * @param {{fleet: string, id: string}} rider
 * @returns {() => Promise<void>} Goes off duty.
 */
export function startShift(api, { fleet, id }) {
  const { signal } = api;
  const path = `v1/fleets/${fleet}`;
  const phoneMemory = memory("localStorage");
  const dutySwitch = byId("duty", HTMLButtonElement);
  const drafts = new Drafts(`drafts:${fleet}:${id}`);
  const refusals = new Refusals(`refusals:${fleet}:${id}`, signal);
  const outbox = new Outbox(api, path, `outbox:${fleet}:${id}`, drafts, onRefused);
  const tracking = addTracking(api, riderPath(path, id));
  const taps = guardTaps(signal);
  const setAwake = keepScreenAwake(signal);
  /** @type {Work | undefined} */
  let work;
  /** A busy rider's status does not say what it will return to, so the phone remembers. */
  let isOnDuty = phoneMemory.get("duty") ?? true;
  let dutyChanges = 0;

  function show() {
    if (!work) return;
    const isWorking = isOnDuty || work.orders.size > 0 || work.handingOver.length > 0;
    dutySwitch.disabled = false;
    dutySwitch.setAttribute("aria-checked", String(isOnDuty));
    byId("muted").hidden = !isWorking || !isMuted();
    tracking.setOn(isWorking);
    setAwake(isWorking);
    showWork(work, outbox.unconfirmed, isOnDuty);
    taps.notePlaces();
  }

  /** @param {boolean} value */
  function rememberDuty(value) {
    isOnDuty = value;
    phoneMemory.set("duty", value);
  }

  /** @param {boolean} value */
  async function setDuty(value) {
    await api.send("PATCH", riderPath(path, id), { status: value ? "available" : "unavailable" });
    dutyChanges += 1;
    rememberDuty(value);
    show();
  }

  const refresh = poll({ signal, report: (_, error) => showTrouble(error, outbox) }, READ_EVERY_MS, async () => {
    await outbox.send();
    const [dutyChangesBefore, sentBefore] = [dutyChanges, outbox.sent.length];
    const latest = await readWork(api, path, id);
    if (signal.aborted) return;
    if (work) announce(news(work, latest, outbox.unconfirmed));
    outbox.sent.splice(0, sentBefore);
    work = latest;
    // A reading from before the switch was pressed must not put it back.
    if (latest.status !== "busy" && dutyChanges === dutyChangesBefore) rememberDuty(latest.status === "available");
    show();
  });
  // The stream only says when to read, so its failures need no message of their own.
  follow(api, `${path}/events`, { signal, report() {} }, refresh);

  /**
   * @param {Report} report
   * @param {unknown} error
   */
  function onRefused(report, error) {
    if (report.offer_id) return announce("That offer has gone.");
    refusals.add(report, error);
    chime();
  }

  /** The poll rests while the page is hidden, and a rider opens the map app straight after a tap. */
  const sendNow = () => outbox.send().then(refresh, refresh);

  /** @type {Shift} */
  const shift = {
    drafts,
    refusals,
    position: tracking.position,
    send(reports) {
      for (const report of reports) outbox.add(report);
      say(byId("news"), "");
      show();
      return sendNow();
    },
    ask: (question) => ask(question, signal).then(taps.noteUncovered),
  };

  /** @param {MouseEvent} event */
  function onTap({ target }) {
    const button = target instanceof Element ? target.closest("button") : null;
    const order = work?.orders.get(button?.dataset.order ?? "");
    if (button && order && taps.isMeant(button)) press(shift, order, button.dataset);
  }

  let secondsOffered = 0;
  const ticker = setInterval(() => {
    const isOffered = work && hasOpenOffer(work) && outbox.unconfirmed.length === 0;
    if (isOffered && secondsOffered % CHIME_EVERY_S === 0) chime();
    if (document.hidden && outbox.waiting.length > 0) sendNow();
    secondsOffered = isOffered ? secondsOffered + 1 : 0;
    show();
  }, 1000);

  const toggleDuty = () =>
    setDuty(!isOnDuty).catch((error) => announce(`The switch did not change. ${sentence(error)}`));
  dutySwitch.addEventListener("click", toggleDuty, { signal });
  byId("work").addEventListener("click", onTap, { signal });
  byId("news").addEventListener("click", () => say(byId("news"), ""), { signal });
  addEventListener("online", refresh, { signal });
  signal.addEventListener("abort", () => {
    clearInterval(ticker);
    byId("work").replaceChildren();
    say(byId("news"), "");
    dutySwitch.disabled = true;
  });
  say(byId("name"), id);
  return () => setDuty(false);
}

/**
 * Tells the rider something, until it is tapped.
 * @param {string} message
 */
function announce(message) {
  if (!message) return;
  say(byId("news"), message);
  chime();
}

/**
 * @param {unknown} error
 * @param {Outbox} outbox
 */
function showTrouble(error, outbox) {
  const cause = hasStatus(error, 0) ? "No connection." : sentence(error);
  const effect =
    outbox.waiting.length > 0 ? "What you pressed will be sent when it is back." : "This may be out of date.";
  const caution = outbox.waiting.some(({ code }) => code) ? " The code is not checked until then." : "";
  say(byId("trouble"), error ? `${cause} ${effect}${caution}` : "");
}
