// Joins the rider's screen, the phone and the service.

/** @import { Api } from "../service/api.js" */
/** @import { Work } from "./work.js" */

import { byId, say } from "../dom.js";
import { ask, paragraph, reasonField } from "../form.js";
import { sentence } from "../format.js";
import { hasStatus, riderPath } from "../service/api.js";
import { poll } from "../service/poll.js";
import { follow } from "../service/stream.js";
import { memory } from "../storage.js";
import { chime, isMuted, keepScreenAwake } from "./device.js";
import { Outbox } from "./outbox.js";
import { hasOpenOffer, showWork } from "./screen.js";
import { addTracking } from "./tracking.js";
import { news, readWork } from "./work.js";

/** Events bring changes at once, so this only mends what they missed. */
const READ_EVERY_MS = 10_000;
const CHIME_EVERY_S = 3;
/** The next stop's button appears where the last one was, and a second tap must not press it. */
const TAP_GUARD_MS = 1000;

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
  const outbox = new Outbox(api, path, `outbox:${fleet}:${id}`);
  const setTracking = addTracking(api, riderPath(path, id));
  const setAwake = keepScreenAwake(signal);
  /** @type {Work | undefined} */
  let work;
  /** A busy rider's status does not say what it will return to, so the phone remembers. */
  let isOnDuty = phoneMemory.get("duty") ?? true;
  let dutyChanges = 0;
  let tappedAt = -Infinity;

  function show() {
    if (!work) return;
    const isWorking = isOnDuty || work.orders.size > 0;
    dutySwitch.disabled = false;
    dutySwitch.setAttribute("aria-checked", String(isOnDuty));
    byId("muted").hidden = !isWorking || !isMuted();
    setTracking(isWorking);
    setAwake(isWorking);
    showWork(work, outbox.unconfirmed, isOnDuty);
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
    await outbox.send(announce);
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
   * @param {string} orderId
   * @param {string} verb
   * @param {string} [reason]
   */
  function report(orderId, verb, reason) {
    outbox.add({ orderId, verb, reason });
    say(byId("news"), "");
    show();
    sendNow();
  }

  /** The poll rests while the page is hidden, and a rider opens the map app straight after a tap. */
  function sendNow() {
    outbox.send(announce).then(refresh, refresh);
  }

  /** @param {MouseEvent} event */
  function onTap({ target }) {
    const { order, verb } = (target instanceof Element && target.closest("button")?.dataset) || {};
    if (!order || !verb || performance.now() - tappedAt < TAP_GUARD_MS) return;
    tappedAt = performance.now();
    if (verb !== "release") return report(order, verb);
    const content = [paragraph("It goes to another rider."), reasonField()];
    const question = { title: `Hand back order ${order}?`, content, confirm: "Hand back", isDestructive: true };
    ask({ ...question, submit: async (answers) => report(order, verb, answers.text("reason")) }, signal);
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
  say(byId("trouble"), error ? `${cause} ${effect}` : "");
}
