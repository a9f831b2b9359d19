// The console's dialogs under hurried hands, slow links and stale ids.

import assert from "node:assert/strict";
import { test } from "node:test";
import { answer, find, press, sees, setUp, until } from "./browser.js";
import { fieldOf, fleetOpener, inMinutes, openOrder, PLACES, typed } from "./console-page.js";

const rig = setUp();
const openFleet = fleetOpener(rig);
const WARNING = "dialog[open] .warning[role=alert]";
const hasFocus = (locator) => locator.evaluate((element) => element === document.activeElement);

test("Enter does not send a long form, nor Escape discard it, and a note keeps its lines", async (t) => {
  const { page, inFleet, order } = await openFleet(t, "keys");
  await press(page, "New order");
  await page.keyboard.press("Escape");
  await page.locator("dialog[open]").waitFor({ state: "hidden" });

  await press(page, "New order");
  await fieldOf(page, "Order id").fill("1");
  await fieldOf(page, "Pickup").fill("45.46, 9.19");
  await page.keyboard.press("Enter");
  assert.ok(await hasFocus(fieldOf(page, "Drop-off")));
  for (let presses = 0; presses < 3; presses++) await page.keyboard.press("Escape");
  assert.ok(await hasFocus(page.locator("dialog[open] footer button", { hasText: "Back" })));
  assert.equal(await typed(page, "Pickup"), "45.46, 9.19");
  assert.deepEqual((await inFleet("GET", "dispatches")).dispatches, []);

  await fieldOf(page, "Note").fill("Gate 4\nRing twice");
  await page.keyboard.press("Control+Enter");
  await sees(page, "#panel", "Offered since");
  await press(page, "Edit…");
  await answer(page, "Save", { Note: `${await typed(page, "Note")}\nDog` });
  await sees(page, "#panel dd", "Dog");
  assert.equal((await order()).details.note, "Gate 4\nRing twice\nDog");
});

test("a refusal names the form's own fields, and a blank radius is the usual one", async (t) => {
  const { page, give, order } = await openFleet(t, "refusals", {}, { timezoneId: "UTC" });
  await press(page, "New order");
  await answer(page, "Place order");
  await sees(page, WARNING, "Choose a restaurant, or give a pickup.");
  const times = { "Deliver after": "2090-01-01T12:00", "Deliver by": "2090-01-01T11:00" };
  await answer(page, "Place order", { Pickup: "45.46, 9.19", ...times });
  await sees(page, WARNING, /^Deliver by: is before “Deliver after”\.$/);
  await sees(page, ".quote", "Deliver by: is before");
  await press(page, "Back");

  await give({ radius_m: 500 });
  await openOrder(page, "Assigned");
  await press(page, "Edit…");
  await answer(page, "Save", { Pickup: "" });
  await sees(page, WARNING, /^Pickup: must not be blank\.$/);
  await page.getByText("Which rider").click();
  await answer(page, "Save", { Pickup: "45.46, 9.19", "Search radius in metres": "" });
  await sees(page, ".timeline", "Search radius: 500 m → 10.0 km");
  assert.equal((await order()).radius_m, 10_000);
});

test("a slow save cannot be walked away from, and one whose answer is lost is safe to repeat", async (t) => {
  const { page, inFleet } = await openFleet(t, "slow-save");
  let saving;
  await page.route("**/dispatches/1", (route) => (saving ? route.continue() : (saving = route)));
  await press(page, "New order");
  await answer(page, "Place order", { "Order id": "1", Pickup: "45.46, 9.19" });
  await until("the request", () => saving);
  assert.ok(await page.locator("dialog[open] footer button", { hasText: "Back" }).isDisabled());
  for (let presses = 0; presses < 3; presses++) await page.keyboard.press("Escape");
  await saving.fetch();
  await saving.abort();
  await sees(page, WARNING, "may or may not have been done");
  await answer(page, "Place order");
  await sees(page, "#panel h2", "Order1");
  assert.equal((await inFleet("GET", "dispatches")).dispatches.length, 1);
});

test("an id that is used again is not taken for the order that had it", async (t) => {
  const { page, inFleet, place, order } = await openFleet(t, "reused");
  await place("1", { dropoff: undefined });
  await inFleet("POST", "dispatches/1/cancel");
  await press(page, "New order");
  await answer(page, "Place order", { "Order id": "1", Pickup: "45.46, 9.19" });
  await sees(page, WARNING, "There is an order “1” already (cancelled");
  await press(page, "Back");

  await openOrder(page, "Cancelled");
  await press(page, "Erase…");
  await inFleet("DELETE", "dispatches/1");
  await place("1");
  await inFleet("POST", "dispatches/1/cancel");
  await answer(page, "Erase");
  await sees(page, WARNING, "another has its id. Nothing was done");
  assert.deepEqual((await order()).dropoff, PLACES.dropoff);
});

test("an offer moves no button from under the pointer, and staff can report each arrival", async (t) => {
  const { page, inFleet, place, order } = await openFleet(t, "buttons");
  await inFleet("PATCH", "riders/ann", { status: "unavailable" });
  await place("1");
  await openOrder(page, "Waiting");
  const whereIsCancel = () => page.getByRole("button", { name: "Cancel…" }).boundingBox();
  const before = await whereIsCancel();
  await inFleet("PATCH", "riders/ann", { status: "available" });
  await press(page, "Accept for rider…");
  assert.deepEqual(await whereIsCancel(), before);
  assert.equal((await order()).state, "offered");
  await answer(page, "Accept");

  for (const [place, next] of [
    ["the pickup", "pickup"],
    ["the door", "complete"],
  ]) {
    await press(page, "Arrived…");
    await sees(page, "dialog[open]", `Is ann at ${place}`);
    await answer(page, "Yes, arrived");
    await sees(page, ".timeline", `At ${place}`);
    await inFleet("POST", `dispatches/1/${next}`);
  }
});

test("a busy rider's duty shows, and one who has broken down is not suggested again", async (t) => {
  const { page, inFleet, give, order } = await openFleet(t, "breakdown", { matching: "optimal" });
  await inFleet("POST", "riders/bob/location", { lat: 45.48, lon: 9.19 });
  await give({ vehicle: "van" });
  await find(page, "ann");
  await press(page, "Set unavailable");
  await sees(page, "#panel", /Unavailable once its orders are done.*Busy/);
  await press(page, "Set available");
  await sees(page, "#panel", "Set unavailable");

  await openOrder(page, "Assigned");
  await press(page, "Hand back…");
  await sees(page, "dialog[open]", "a new search, with its full time");
  const { search_expires_at: firstSearchEnd } = await order();
  await answer(page, "Hand back");
  await sees(page, "#panel", "Waiting since");
  assert.ok(Date.parse((await order()).search_expires_at) > Date.parse(firstSearchEnd));

  await press(page, "Assign…");
  const suggested = () => page.locator("datalist option").evaluateAll((all) => all.map(({ value }) => value));
  await until("suggestions", async () => (await suggested()).length > 0);
  assert.deepEqual(await suggested(), ["bob"]);
  await answer(page, "Assign", { Rider: "bob" });
  await sees(page, "#panel", "Assigned since");
  await press(page, "Reassign…");
  await page.getByLabel("bob cannot ride on").check();
  await answer(page, "Reassign");
  await until("bob to be unavailable", async () => (await inFleet("GET", "riders/bob")).status === "unavailable");
});

test("giving a rider tomorrow's order comes with a warning, in either form", async (t) => {
  const { page, place } = await openFleet(t, "tomorrow", { matching: "optimal" }, { timezoneId: "UTC" });
  await place("1", { ready_at: inMinutes(24 * 60) });
  await openOrder(page, "Waiting");
  await press(page, "Assign…");
  await sees(page, "dialog[open]", /This order is for tomorrow \d\d:\d\d\. A rider who has it is busy from now/);
  await press(page, "Back");

  await press(page, "New order");
  await page.getByText("Which rider").click();
  await fieldOf(page, "Pickup").fill("45.46, 9.19");
  await fieldOf(page, "Ready at").fill("2090-01-01T12:00");
  await fieldOf(page, "Rider (blank for the best)").fill("ann");
  await sees(page, ".quote", "busy from now");
});
