import assert from "node:assert/strict";
import { test } from "node:test";
import { answer, assertReachable, PLAIN_HOST, sees, setHidden, setUp, until } from "./browser.js";
import { acknowledge, goOnDuty, LOCATED, ORDER, rideTo, slide, tap, throughProxy } from "./rider-page.js";

const rig = setUp();

test("a rider goes on duty, hears an offer, rides its stops, and stays signed in", async (t) => {
  const { page, requests, inFleet } = await goOnDuty(rig, t, "shift", LOCATED);
  await sees(page, "#tracking", "Position shared");
  assert.equal(page.url(), `${rig.service.url}/rider`);
  await rig.service.call("PATCH", "fleets/shift", { currency: "EUR" });
  await inFleet("PUT", "dispatches/1", ORDER);
  await sees(page, ".offer", /\d+ secs.*About \d+ mins in all.*110 m from you.*1\.4 km north-east/);
  await until("a sound and a screen lock", () =>
    page.evaluate(() => window.device.notes > 0 && window.device.locks > 0),
  );
  assert.equal(await page.getByText("1 Quay").count(), 0);
  await assertReachable(page, [".offer .primary", "#duty"]);

  await tap(page, "Accept");
  await sees(page, "#work", /Stop 1.*Pick up.*<b>1 Quay<\/b>.*Stop 2.*Deliver/);
  assert.equal(
    await page.getByRole("link", { name: "Navigate" }).first().getAttribute("href"),
    "geo:41.39,2.17?q=41.39,2.17",
  );
  assert.equal(await page.getByRole("link", { name: "555" }).first().getAttribute("href"), "tel:+345550100");
  await page.setViewportSize({ width: 667, height: 331 });
  await assertReachable(page, [".slider"]);
  await tap(page, "Arrived");
  await until("the arrival", async () => (await inFleet("GET", "dispatches/1")).arrived_at_pickup);
  await slide(page, "Picked up");
  await rideTo(page, ORDER.dropoff);
  await until("the new position", async () => (await inFleet("GET", "riders/ann")).lat > 41.398);

  await page.reload();
  await slide(page, "Delivered");
  await until("the delivery", async () => (await inFleet("GET", "dispatches/1")).state === "completed");
  await sees(page, "#today", /Deliveries1Distance.*Cash€0\.00/);
  await page.getByRole("switch").click();
  await sees(page, "#tracking", "Position not shared");
  assert.equal((await inFleet("GET", "riders/ann")).status, "unavailable");
  assert.deepEqual(
    requests.filter((url) => !url.startsWith(rig.service.url)),
    [],
  );
});

test("a rider declines, and hands back", async (t) => {
  const { page, inFleet } = await goOnDuty(rig, t, "changes", LOCATED);
  const passOf = (id) => until("a pass", async () => (await inFleet("GET", `dispatches/${id}`)).passed?.[0]);
  await inFleet("PUT", "dispatches/1", ORDER);
  await tap(page, "Decline");
  assert.equal((await passOf(1)).reason, "declined");
  await sees(page, "#work", "Waiting for an offer");

  await inFleet("PUT", "dispatches/2", { ...ORDER, rider_id: "ann", auto_accept: true });
  await acknowledge(page, "You have been given order 2");
  await tap(page, "Hand back");
  await answer(page, "Hand back", { "Reason (optional)": "Too big" });
  assert.equal((await passOf(2)).given_reason, "Too big");
  await sees(page, "#work", "Waiting for an offer");
  assert.ok(await page.locator("#notices").isHidden());
});

test("a shared trip's stops are in riding order, and only the next door's customer sees the rider", async (t) => {
  const { page, inFleet } = await goOnDuty(rig, t, "sharing", LOCATED);
  await sees(page, "#tracking", "Position shared");
  await rig.service.call("PATCH", "fleets/sharing", { max_orders: 2 });
  const place = (id, lat, auto_accept) =>
    inFleet("PUT", `dispatches/${id}`, { ...ORDER, dropoff: { lat, lon: 2.17 }, rider_id: "ann", auto_accept });
  await place("far", 41.402, true);
  await place("near", 41.4, false);
  await sees(page, "#shift", /Stop 1.*far.*New offer/s);
  await assertReachable(page, [".offer .primary", ".slider"]);
  await tap(page, "Accept");
  await sees(page, "#work", /Stop 3.*Delivernear.*Stop 4.*Deliverfar/);
  await slide(page, "Picked up");
  await slide(page, "Picked up");
  await sees(page, "#work", /Stop 1.*Delivernear.*Stop 2.*Deliverfar/);
  await tap(page, "Do this stop now");
  await sees(page, ".slider", "Delivered far");

  const { token } = await inFleet("POST", "dispatches/far/link");
  const headers = { Authorization: `Bearer ${token}` };
  const farCustomerSees = async () => (await fetch(`${rig.service.url}/v1/follow`, { headers })).json();
  await until("both pickups", async () => (await inFleet("GET", "riders/ann")).stops.length === 2);
  await until("the customer to hear", async () => (await farCustomerSees()).state === "picked_up");
  await until("the rider to be hidden", async () => !(await farCustomerSees()).rider_position);
  await inFleet("POST", "dispatches/near/complete");
  await page.context().setGeolocation({ latitude: 41.41, longitude: 2.17 });
  await until("the rider to be shown", async () => (await farCustomerSees()).rider_position);
  await sees(page, "#notices", "Your dispatcher marked order near as delivered");
});

test("in a tunnel the page says so and reloads, and what was pressed arrives afterwards", async (t) => {
  const proxy = await throughProxy(rig, t);
  const { page, inFleet } = await goOnDuty(rig, t, "tunnel", { ...LOCATED, url: proxy.url });
  await sees(page, "#tracking", "Position shared");
  await inFleet("PUT", "dispatches/1", { ...ORDER, auto_accept: true });
  await acknowledge(page, "You have been given order 1");
  await page.evaluate(() => navigator.serviceWorker.ready);
  proxy.cut();
  await sees(page, "#tracking", "Position not sent");
  await slide(page, "Picked up");
  await page.reload();
  await sees(page, ".next", /Deliver1.*1 Quay/);
  await rideTo(page, ORDER.dropoff);
  await slide(page, "Delivered");
  await sees(page, "#trouble", "will be sent when it is back");
  assert.equal((await inFleet("GET", "dispatches/1")).state, "assigned");

  proxy.mend();
  await until("the delivery", async () => (await inFleet("GET", "dispatches/1")).state === "completed");
  assert.ok((await inFleet("GET", "dispatches/1")).picked_up_at);
  await sees(page, "#tracking", "Position shared");
  await page.locator("#trouble").waitFor({ state: "hidden" });
  assert.ok(await page.locator("#notices").isHidden());
});

/** Moves the phone while the link is cut, and waits until the page has tried to send each position. */
async function rideWithNoSignal(page, latitudes) {
  for (const latitude of latitudes) {
    const failure = page.waitForEvent("requestfailed", (request) => request.postData()?.includes(`${latitude},`) ?? false);
    await page.context().setGeolocation({ latitude, longitude: 2.17 });
    await failure;
  }
}

test("a ride with no signal is in the order's trail afterwards", async (t) => {
  const proxy = await throughProxy(rig, t);
  const { page, inFleet, give } = await goOnDuty(rig, t, "gap", { ...LOCATED, url: proxy.url });
  await give("1");
  await sees(page, "#tracking", "Position shared");
  proxy.cut();
  const latitudes = [41.3911, 41.3912];
  await rideWithNoSignal(page, latitudes);
  await page.context().setGeolocation({ latitude: 41.3913, longitude: 2.17 });

  proxy.mend();
  const trail = async () => (await inFleet("GET", "dispatches/1/trail")).fixes.map((fix) => fix.lat);
  await until("the fixes of the gap", async () => {
    const stored = await trail();
    return [...latitudes, 41.3913].every((latitude) => stored.includes(latitude));
  });
  assert.deepEqual(await trail(), (await trail()).toSorted());
});

test("the fixes of a gap are sent even if the shift ends before another gets through", async (t) => {
  const { page, inFleet, give } = await goOnDuty(rig, t, "last", { ...LOCATED, serviceWorkers: "block" });
  await give("1");
  await sees(page, "#tracking", "Position shared");
  const latitude = 41.3911;
  let isShiftOver = false;
  await page.route("**/location", (route) => (isShiftOver ? route.continue() : route.abort()));
  const failure = page.waitForEvent("requestfailed", (request) => request.postData()?.includes(`${latitude},`) ?? false);
  await page.context().setGeolocation({ latitude, longitude: 2.17 });
  await failure;

  await inFleet("PATCH", "riders/ann", { status: "unavailable" });
  await inFleet("POST", "dispatches/1/pickup", {});
  await page.context().setGeolocation({ latitude: 41.3913, longitude: 2.17 });
  await page.waitForEvent("requestfailed", (request) => request.postData()?.includes("41.3913,") ?? false);
  isShiftOver = true;
  await inFleet("POST", "dispatches/1/complete", {});
  const trail = async () => (await inFleet("GET", "dispatches/1/trail")).fixes;
  await until("the fix of the gap", async () => (await trail()).some((fix) => fix.lat === latitude));
});

test("a ride with no signal outlasts a reload and the end of the shift, and then leaves the phone", async (t) => {
  const proxy = await throughProxy(rig, t);
  const { page, inFleet, give } = await goOnDuty(rig, t, "gap-reload", { ...LOCATED, url: proxy.url });
  await give("1");
  await sees(page, "#tracking", "Position shared");
  await page.evaluate(() => navigator.serviceWorker.ready);
  proxy.cut();
  await rideWithNoSignal(page, [41.3911, 41.3912, 41.3913]);
  await page.reload();
  await rideWithNoSignal(page, [41.3914, 41.3915]);
  const address = page.url();
  await page.goto("about:blank");
  await inFleet("POST", "dispatches/1/cancel");
  await inFleet("PATCH", "riders/ann", { status: "unavailable" });

  proxy.mend();
  await page.goto(address);
  await until("the fixes from before and after the reload", async () => {
    const stored = (await inFleet("GET", "dispatches/1/trail")).fixes.map((fix) => fix.lat);
    return [41.3911, 41.3912, 41.3913, 41.3914].every((latitude) => stored.includes(latitude));
  });
  await until("no fix to stay", () => page.evaluate(() => !JSON.stringify(localStorage).includes("latitude")));
});

test("what is pressed just before another app opens is still sent", async (t) => {
  const { page, inFleet } = await goOnDuty(rig, t, "away", LOCATED);
  await inFleet("PUT", "dispatches/1", { ...ORDER, auto_accept: true });
  await sees(page, "#work", "Pick up");
  await setHidden(page, true);
  await slide(page, "Picked up");
  await until("the pickup", async () => (await inFleet("GET", "dispatches/1")).state === "picked_up");
});

test("the page says when the browser needs permission or HTTPS", async (t) => {
  const denied = await goOnDuty(rig, t, "denied", { permissions: [] });
  await sees(denied.page, "#position-trouble", "Allow this page to use your location");
  const plain = await goOnDuty(rig, t, "plain", { url: rig.service.url.replace("127.0.0.1", PLAIN_HOST) });
  await sees(plain.page, "#position-trouble", "only with an https:// address");
});

test("a countdown is right on a phone whose clock is not", async (t) => {
  const prepare = (page) => page.clock.setSystemTime(Date.now() + 3_600_000);
  const { page, inFleet } = await goOnDuty(rig, t, "skewed", { ...LOCATED, prepare });
  await inFleet("PUT", "dispatches/1", ORDER);
  await sees(page, "#countdown", /^[56]\d\d secs/);
});
