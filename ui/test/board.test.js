import assert from "node:assert/strict";
import { test } from "node:test";
import { answer, find, painted, press, sees, setUp, until } from "./browser.js";

const rig = setUp();
const OSLO = { lat: 59.91, lon: 10.75 };

test("a new service says how to add a rider, and the code's address signs that rider in", async (t) => {
  const { admin, call } = rig.service;
  const { page } = await rig.open(t, admin);
  await press(page, "Show fleet");
  await sees(page, "#map-notice", "nothing to show yet");
  await press(page, "Add a rider");
  await answer(page, "Show the code", { "Name or id": "Zoë 1", "Vehicle (optional)": "bike" });
  await page.getByRole("img", { name: "QR code" }).waitFor();
  const address = await page.getByLabel("Address").inputValue();
  await press(page, "Done");
  await sees(page, "#panel", /RiderZoë 1.*Offline \(unavailable\).*bike/);

  await press(page, "Add rider");
  await answer(page, "Show the code", { "Name or id": "Zoë 1" });
  await sees(page, "dialog[open] .warning", "already");
  await press(page, "Back");

  const phone = await rig.visit(t, address);
  await sees(phone.page, "#name", "Zoë 1");
  await press(page, "Suspend…");
  await answer(page, "Suspend");
  await sees(page, "#panel", "Suspended");
  await press(page, "Lift suspension");
  await press(page, "Edit…");
  await answer(page, "Save", { "Tags, with commas between": "cold, tall" });
  await sees(page, "#panel", "cold, tall");
  await press(page, "Delete…");
  await answer(page, "Delete");
  await sees(phone.page, "#refusal", "Your sign-in has ended");
  // The phone is signed out a second or two before the rider is deleted.
  await page.locator("dialog[open]").waitFor({ state: "hidden" });
  await assert.rejects(call("GET", "fleets/default/riders/Zoë 1"), /404/);
});

test("an order is placed, edited, moved between riders and delivered, and its timeline says so", async (t) => {
  const { call, fleet } = rig.service;
  const token = await fleet("evening", { ann: OSLO, bob: { ...OSLO, lon: 10.76 } });
  const { page } = await rig.open(t, token, { permissions: ["clipboard-read", "clipboard-write"] });
  const order = () => call("GET", "fleets/evening/dispatches/77");
  await sees(page, "#caption", "2 riders in view");
  await press(page, "New order");
  await answer(page, "Place order", { "Order id": "77", Pickup: "the corner", Address: "1 Quay", Phone: "555 0100" });
  await sees(page, "dialog[open] .warning", "is not a position");
  await page.getByLabel("Pickup", { exact: true }).fill("59.9101234, 10.751");
  await page.getByRole("button", { name: "Pick on map" }).last().click();
  await page.locator("#map").click({ position: { x: 400, y: 200 } });
  await answer(page, "Place order");
  await sees(page, "#orders", /77.*Offered.*ann/);
  assert.ok((await order()).dropoff.lat > OSLO.lat);

  await call("PATCH", "fleets/evening/dispatches/77", { details: { address: "1 Quay", items: ["soup"] } });
  await sees(page, "#panel", "soup");
  await press(page, "Edit…");
  await answer(page, "Save", { Note: "Ring twice" });
  await sees(page, "#panel", "Ring twice");
  const edited = await order();
  assert.deepEqual(
    [edited.details, edited.pickup.lat],
    [{ address: "1 Quay", items: ["soup"], note: "Ring twice" }, 59.9101234],
  );

  await press(page, "Accept for rider…");
  await answer(page, "Accept");
  await sees(page, "#orders", /Assigned.*ETA (tomorrow )?\d\d:\d\d/);
  await sees(page, "#panel", "Assigned since");
  await press(page, "Assign…");
  await answer(page, "Assign", { Rider: "nobody" });
  await sees(page, "dialog[open] .warning", "there is no rider");
  await answer(page, "Assign", { Rider: "bob", "Reason (optional)": "Flat tyre" });
  await sees(page, ".timeline", /Assigned bob · by dispatcher-[0-9a-f]{8} · “Flat tyre”/);

  await press(page, "Customer's link");
  await press(page, "Copy");
  await sees(page, "dialog[open]", "Copied");
  const { path } = await call("POST", "fleets/evening/dispatches/77/link");
  assert.equal(await page.evaluate(() => navigator.clipboard.readText()), rig.service.url + path);
  await press(page, "Done");

  await press(page, "Cancel…");
  await press(page, "Back");
  await press(page, "Picked up…");
  await answer(page, "Yes, picked up");
  // The next button moves when the panel shows the pickup.
  await sees(page, "#panel", "Picked up since");
  await press(page, "Delivered…");
  await answer(page, "Yes, delivered");
  await sees(page, "#board-note", "No order is open");
  assert.equal((await order()).state, "completed");
});

test("an order's trail is drawn, and a closed order can be erased", async (t) => {
  const { call, fleet } = rig.service;
  const at = { lat: 50.08, lon: 14.42 };
  const { page } = await rig.open(t, await fleet("trail", { ann: at }));
  await sees(page, "#caption", "1 rider in view");
  await call("PUT", "fleets/trail/dispatches/1", { pickup: at, rider_id: "ann", auto_accept: true });
  let lon = at.lon;
  await until("a trail", async () => {
    await call("POST", "fleets/trail/riders/ann/location", { ...at, lon: (lon += 0.0001) });
    return (await call("GET", "fleets/trail/dispatches/1/trail")).distance_m > 50;
  });
  await call("POST", "fleets/trail/dispatches/1/complete");
  await find(page, "1");
  await sees(page, "#panel", /Trail\d+ m/);
  await painted(page, "good");
  await press(page, "Erase…");
  await answer(page, "Erase");
  await sees(page, "#panel", "no rider or order “1”");
});

test("orders that need a person come first, and each says why it waits or expired", async (t) => {
  const { call, fleet } = rig.service;
  const at = { lat: 55.68, lon: 12.57 };
  const { page } = await rig.open(t, await fleet("waiting", { ann: at }));
  const place = (id, order) => call("PUT", `fleets/waiting/dispatches/${id}`, { pickup: at, ...order });
  await call("PATCH", "fleets/waiting", {
    matching: "optimal",
    attention_after_s: 1,
    offer_ttl_s: 1,
    reoffer_after_s: 3600,
  });
  await place("later", { ready_at: new Date(Date.now() + 3_600_000).toISOString() });
  await place("stuck");
  await sees(page, "#feed li", /Offer lapsed.*stuck.*ann/);
  await sees(page, "#orders li:nth-child(1)", /stuck\d+ s.*No rider.*1 passed on it/);
  await sees(page, "#orders li:nth-child(2)", /later.*Not ready until (tomorrow )?\d\d:\d\d/);
  await sees(page, "#urgent-count", "1 needs attention");

  await call("PATCH", "fleets/waiting", { search_timeout_s: 5 });
  await place("lost", { vehicle: "van" });
  await find(page, "lost");
  await sees(page, "#panel", /It found no rider in time.*Expired since/);
});

test("a search offers both a rider and an order, and does not ask for an id that cannot be", async (t) => {
  const { call, fleet } = rig.service;
  const at = { lat: 60.17, lon: 24.94 };
  const { page, requests } = await rig.open(t, await fleet("search", { 42: at }));
  await call("PUT", "fleets/search/dispatches/42", { pickup: at });
  await find(page, "42");
  await sees(page, "#panel", /rider42order42/);
  await page.locator("#panel").getByRole("button", { name: "order 42" }).click();
  await sees(page, "#panel h2", "Order42");

  await find(page, "a,b");
  await sees(page, "#panel", /no rider or order “a,b”.*--roads/);
  for (let readings = 0; readings < 3; readings++) await page.waitForResponse(/summary/);
  assert.equal(requests.filter((url) => url.includes("riders/a%2Cb")).length, 0);
});

test("while an action awaits its answer, it is not sent twice and another can be begun", async (t) => {
  const { page } = await rig.open(t, await rig.service.fleet("slow", { ann: { lat: 64.15, lon: -21.94 } }));
  const held = [];
  await page.route("**/riders/ann", (route) => held.push(route));
  await find(page, "ann");
  await press(page, "Set unavailable");
  await press(page, "Set unavailable");
  await press(page, "Edit…");
  await sees(page, "dialog[open]", "Edit rider ann");
  await until("the request", () => held.length > 0);
  assert.equal(held.length, 1);
  await held[0].continue();
  await sees(page, "#panel", "Set available");
});
