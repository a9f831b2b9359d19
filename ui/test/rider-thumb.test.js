// The rider's page under a hurried thumb: no press is a trap, and no notice is lost.

import assert from "node:assert/strict";
import { test } from "node:test";
import { answer, assertReachable, press, sees, setUp, until } from "./browser.js";
import { acknowledge, goOnDuty, LOCATED, ORDER, putFinger, slide, tap } from "./rider-page.js";

const rig = setUp();

/** Opens the page for a rider at a counter, who has been given some orders. */
async function atCounter(t, fleetId, ids, fields) {
  const opened = await goOnDuty(rig, t, fleetId, LOCATED);
  await sees(opened.page, "#tracking", "Position shared");
  await rig.service.call("PATCH", `fleets/${fleetId}`, { max_orders: 5 });
  for (const id of ids) await opened.give(id, fields);
  for (const id of ids) await acknowledge(opened.page, `given order ${id}`);
  return { ...opened, stateOf: async (id) => (await opened.inFleet("GET", `dispatches/${id}`)).state };
}

test("two bags take two quick slides, no tap ends a stop, and far from the door the page asks", async (t) => {
  const { page, stateOf } = await atCounter(t, "bags", ["A", "B"]);
  await slide(page, "Picked up");
  assert.equal(await page.locator(".slider:not([aria-disabled])", { hasText: "Picked up" }).count(), 1);
  await slide(page, "Picked up");
  await until("both pickups", async () => (await stateOf("A")) === "picked_up" && (await stateOf("B")) === "picked_up");

  for (let taps = 0; taps < 3; taps++) await page.locator(".slider").tap();
  assert.equal(await page.locator("dialog").count(), 0);
  await slide(page, "Delivered");
  await sees(page, "dialog", /Delivered\?You are 1\.3 km from this stop/);
  await press(page, "Back");
  assert.deepEqual([await stateOf("A"), await stateOf("B")], ["picked_up", "picked_up"]);
  const id = await page.locator(".next .bag").textContent();
  await page.locator(".slider").press("Enter");
  await answer(page, "Yes, confirm");
  await until("the delivery", async () => (await stateOf(id)) === "completed");
});

test("nothing moves under a finger, and a slide is not passed on to the next order", async (t) => {
  const { page, inFleet, stateOf } = await atCounter(t, "finger", ["A", "B"]);
  const places = () =>
    page.locator("#dock :is(a, button), .next").evaluateAll((all) => all.map(({ offsetTop }) => offsetTop));
  const before = await places();
  const id = await page.locator(".next .bag").textContent();
  const other = id === "A" ? "B" : "A";
  const { x, y } = await page.locator(".slider").boundingBox();
  const finger = await putFinger(page, { x: x + 30, y: y + 30 });
  await inFleet("POST", `dispatches/${id}/cancel`);
  await until("the page to hear", () => page.evaluate(() => JSON.stringify(localStorage).includes("was cancelled")));
  await finger.moveBy(280);
  await finger.lift();

  await sees(page, ".slider", `Picked up ${other}`);
  assert.deepEqual(await places(), before);
  await acknowledge(page, `Order ${id} was cancelled. Do not pick it up.`);
  assert.deepEqual(await places(), before);
  assert.equal(await stateOf(other), "assigned");
});

test("each notice outlasts another, a press and a reload, and tells of what happened while the page was away", async (t) => {
  const { page, inFleet } = await atCounter(t, "notices", ["A", "B", "C"]);
  await page.goto("about:blank");
  await inFleet("PATCH", "dispatches/A", { dropoff: { ...ORDER.dropoff, lat: 41.445 } });
  await inFleet("POST", "dispatches/B/cancel");
  await page.goto(`${rig.service.url}/rider`);
  await sees(page, "#notices", "Order B was cancelled");
  await inFleet("POST", "riders/bob/location", ORDER.pickup);
  await inFleet("POST", "dispatches/C/assign", { rider_id: "bob" });
  await sees(page, "#notices", "Order C goes to another rider");
  await slide(page, "Picked up A");
  await page.reload();

  await assertReachable(page, [".notice button", ".slider"]);
  assert.equal(await page.locator(".notice").count(), 3);
  await acknowledge(page, "Order A has changed. The drop-off has moved 5 km north. Navigate to it again.");
  await page.reload();
  await sees(page, ".next h2", "Deliver");
  assert.equal(await page.locator(".notice").count(), 2);
});

test("a missed offer is told, and an order that changes behind a question is not closed by it", async (t) => {
  const { page, inFleet, give, stateOf } = await atCounter(t, "missed", ["A"]);
  await slide(page, "Picked up");
  await tap(page, "Deliver with a note or photo");
  await inFleet("PATCH", "dispatches/A", { cash_due: 900 });
  await page.locator(".notice", { hasText: "Collect 900" }).waitFor();
  await press(page, "Confirm delivery");
  await sees(page, "dialog .warning", "read the notice first");
  await press(page, "Back");
  assert.equal(await stateOf("A"), "picked_up");

  await rig.service.call("PATCH", "fleets/missed", { offer_ttl_s: 1 });
  await give("B", { auto_accept: false });
  await sees(page, "#notices", "You missed an offer");
});

test("a stop with no details says where it is, and a date that is not today's", async (t) => {
  const ready_at = new Date(Date.now() + 3 * 86_400_000).toISOString();
  const { page } = await atCounter(t, "glance", ["A"], { details: undefined, ready_at });
  await sees(page, ".next", /Ready\w{3},? \d+ \w+, \d+:\d\d.*110 m south41\.39000, 2\.17000/);
  await sees(page, "#work", /1\.3 km north-east41\.40000, 2\.18000/);
});

test("a pickup has the restaurant's phone and says when the food is ready, and a door has its promise", async (t) => {
  const { page, inFleet, give } = await atCounter(t, "promise", []);
  const kitchen = { name: "Casa Mar", ...ORDER.pickup, address: "5 Dock Road", phone: "+34 555 0199" };
  await rig.service.call("PUT", "restaurants/casa", kitchen);
  const [ready_at, deliver_by] = [10, 40].map((minutes) => new Date(Date.now() + minutes * 60_000).toISOString());
  const fields = { pickup: undefined, restaurant_id: "casa", ready_at, deliver_by, details: { hotel: "120045" } };
  await give("A", { ...fields, auto_accept: false });
  const clock = await page.evaluate((time) => new Date(time).toTimeString().slice(0, 5), deliver_by);
  const promise = new RegExp(`Promised by (tomorrow, )?${clock}`);
  await sees(page, ".offer", promise);
  await tap(page, "Accept");
  await sees(page, ".next", /Pick up from Casa Mar.*5 Dock Road.*Hotel120045/);
  assert.deepEqual(await page.locator(".next a").evaluateAll((links) => links.map(({ href }) => href)), ["tel:+345550199"]);
  await inFleet("POST", "dispatches/A/ready");
  await sees(page, ".next", "Ready now");
  assert.ok(await page.locator("#notices").isHidden());

  await slide(page, "Picked up");
  await sees(page, ".next", promise);
  await inFleet("PATCH", "dispatches/A", { deliver_by: new Date(Date.now() + 3_600_000).toISOString() });
  await sees(page, "#notices", /Order A has changed. Promised: now by/);
});
