// Web Push, from the page's subscription to the notification on a locked phone.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { answer, sees, setUp, until } from "./browser.js";
import { startPushService } from "./push-service.js";
import { acknowledge, goOnDuty, LOCATED, ORDER, tap } from "./rider-page.js";

const pushService = await startPushService();
after(pushService.stop);
const rig = setUp("--push-host", pushService.origin);

async function goOnDutyWithPush(t, fleetId, options) {
  pushService.received = [];
  const permissions = ["geolocation", "notifications"];
  const opened = await goOnDuty(rig, t, fleetId, { ...LOCATED, permissions, prepare: pushService.attachTo, ...options });
  const isSubscribed = async () => (await opened.inFleet("GET", "riders/ann/work")).subscribed;
  await until("the subscription", isSubscribed);
  return { ...opened, isSubscribed };
}

/** Gives a way to hand a push to the page's worker, as a phone does. */
async function connectToWorker(page) {
  const devTools = await page.context().newCDPSession(page);
  const registered = new Promise((resolve) =>
    devTools.on("ServiceWorker.workerRegistrationUpdated", ({ registrations: [first] }) => first && resolve(first)),
  );
  await devTools.send("ServiceWorker.enable");
  const { registrationId } = await registered;
  return (data) => devTools.send("ServiceWorker.deliverPushMessage", { origin: rig.service.url, registrationId, data });
}

test("with the page closed, an offer and a change become notifications in the rider's language", async (t) => {
  const { page, inFleet } = await goOnDutyWithPush(t, "locked", { locale: "es-MX" });
  await until("the words", () => page.evaluate(async () => Boolean(await caches.match("rider-words"))));
  const [worker] = page.context().serviceWorkers();
  const deliver = await connectToWorker(page);
  await page.goto("about:blank");
  async function nextNotification(title) {
    const push = await until("a push", () => pushService.received.shift());
    await deliver(push.text);
    const shown = () => worker.evaluate(async () => (await self.registration.getNotifications()).map((one) => one.title));
    await until(title, async () => String(await shown()) === title);
    return push;
  }

  // As a tracker app does.
  await inFleet("POST", "riders/ann/location", ORDER.pickup);
  const { offer_expires_at: expires_at } = await inFleet("PUT", "dispatches/7", { ...ORDER, rider_id: "ann" });
  const offer = await nextNotification("Nueva oferta");
  assert.deepEqual(JSON.parse(offer.text), { kind: "offered", order_id: "7", expires_at });
  assert.ok(offer.ttl > 0 && offer.ttl <= 600);
  await inFleet("POST", "dispatches/7/accept", { rider_id: "ann" });
  await nextNotification("Te han asignado el pedido 7.");
  await inFleet("POST", "dispatches/7/ready");
  await nextNotification("El pedido 7 está listo para recoger.");

  await page.goto(`${rig.service.url}/rider`);
  await sees(page, ".next", "Ya está listo");
  await until("it to be cleared", () => worker.evaluate(async () => !(await self.registration.getNotifications()).length));
});

test("the page renews a subscription that has died, and ends it on signing out", async (t) => {
  const { page, inFleet, give, isSubscribed } = await goOnDutyWithPush(t, "renewed");
  await sees(page, "#push", "even when the phone is locked");
  await page.goto("about:blank");
  pushService.status = 410;
  await give(1);
  await until("the service to forget it", async () => !(await isSubscribed()));

  pushService.status = 201;
  await page.goto(`${rig.service.url}/rider`);
  await until("a new subscription", isSubscribed);
  await inFleet("POST", "dispatches/1/cancel");
  await until("a push to it", () => new Set(pushService.received.map(({ path }) => path)).size === 2);
  await acknowledge(page, "given order 1");
  await acknowledge(page, "was cancelled");
  await tap(page, "Sign out");
  await answer(page, "Sign out");
  await sees(page, "#sign-in", "Scan the code");
  assert.equal(await isSubscribed(), false);
});
