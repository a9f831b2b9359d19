// The console at the customer's door: proof, cash, failed deliveries, review, and two people at once.

import assert from "node:assert/strict";
import { test } from "node:test";
import { answer, assertReachable, find, painted, PHONE, press, sees, setUp, until } from "./browser.js";
import { fleetOpener, openOrder, PLACES, typed } from "./console-page.js";

const rig = setUp();
const openFleet = fleetOpener(rig);

test("the form takes cash and proof, and the timeline says what an edit changed", async (t) => {
  const { page, order } = await openFleet(t, "form", { currency: "KWD", proof_required: ["photo"] });
  await press(page, "New order");
  await page.getByText("At the door").click();
  await page.getByLabel("The code from").check();
  await page.getByLabel("Do not take it back").check();
  const fields = { "Order id": "1", Pickup: "10, 10", Note: "Ring", "Cash to collect (KWD)": "1.2345" };
  await answer(page, "Place order", fields);
  await sees(page, "dialog[open] .warning", "is not an amount");
  await answer(page, "Place order", { "Cash to collect (KWD)": "1.25" });
  await sees(page, "#panel", /Code\d{4} · tries left: 5.*Code, Photo.*KWD\s1\.250/);
  const placed = await order();
  assert.deepEqual([placed.cash_due, placed.proof_required, placed.on_failure], [1250, ["code", "photo"], "discard"]);

  await press(page, "Edit…");
  assert.equal(await typed(page, "Cash to collect (KWD)"), "1.250");
  await answer(page, "Save", { "Cash to collect (KWD)": "", Note: "<i>Knock</i>" });
  await sees(page, ".timeline", /Edited.*Cash due: KWD\s1\.250 → none.*Note: “Ring” → “<i>Knock<\/i>”/);
  assert.equal((await order()).cash_due, null);

  await press(page, "Edit…");
  await answer(page, "Save", { "Cash to collect (KWD)": "2" });
  await sees(page, "#panel", /Cash dueKWD\s2\.000/);
  assert.equal((await order()).cash_due, 2000);
});

test("staff see a picture, complete without the code, and clear the review that follows", async (t) => {
  const { page, inFleet, give, order } = await openFleet(t, "review", { currency: "EUR" });
  await give({ proof_required: ["code", "photo"], cash_due: 2000 });
  await inFleet("POST", "dispatches/1/pickup");
  await inFleet("POST", "dispatches/1/arrive", { rider_id: "ann", stop: "dropoff" });
  const { token } = await inFleet("POST", "riders/ann/tokens");
  const headers = { Authorization: `Bearer ${token}`, "Content-Type": "image/png" };
  const body = await page.screenshot({ clip: { x: 0, y: 0, width: 120, height: 40 } });
  await fetch(`${rig.service.url}/v1/fleets/review/dispatches/1/proof/photo`, { method: "PUT", headers, body });
  await sees(page, "#orders", "At the door");
  await sees(page, "#feed", /Photo added.*At the door/);

  await openOrder(page, "Picked up");
  await press(page, "Show photo");
  await until("the photo", () => page.getByAltText("Photo of order 1").evaluate((img) => img.naturalWidth === 120));
  await press(page, "Done");
  await press(page, "Delivered…");
  await sees(page, "dialog[open]", "without this proof: Code.");
  await answer(page, "Yes, delivered", { Reason: "Phone flat", "Cash collected (EUR)": "15" });
  await sees(page, "#panel", /Proof givenPhoto.*Cash due€20\.00Collected€15\.00.*“Phone flat”/);

  await page.reload();
  await sees(page, "#review li", /Delivered.*Cash differs/);
  await page.locator("#review li button").click();
  await press(page, "Clear review…");
  await answer(page, "Clear", { "Reason (optional)": "Voucher" });
  await sees(page, ".timeline", /Reviewed.*“Voucher”/);
  await page.mouse.move(0, 0);
  await page.locator("#review").waitFor({ state: "hidden" });
  assert.deepEqual((await order()).review, []);
});

test("a delivery fails, is tried again, goes back, and is reopened", async (t) => {
  const { page, inFleet, give, order } = await openFleet(t, "failing");
  await give();
  await inFleet("POST", "dispatches/1/pickup");
  await openOrder(page, "Picked up");
  async function fail(cause) {
    await press(page, "Could not deliver…");
    await page.getByLabel(cause).check();
    await answer(page, "Not delivered");
    await sees(page, "#panel", "Returning since");
  }
  await fail("Nobody there");
  await sees(page, "#orders", /Returning.*Nobody there/);
  await sees(page, "[data-total=returning] dd", "1");
  await sees(page, "#feed li", /Returning.*Nobody there/);
  await press(page, "Show fleet");
  await painted(page, "bad");

  await press(page, "Try again…");
  await answer(page, "Try again");
  await sees(page, "#panel", "Picked up since");
  await fail("Wrong address");
  await press(page, "Returned…");
  await answer(page, "Yes, returned");
  await sees(page, "#review li", /Failed.*Wrong address/);
  await sees(page, "#panel", "Failed since");

  await press(page, "Reopen…");
  await page.getByLabel("ann, from where").check();
  await answer(page, "Reopen");
  await sees(page, ".timeline", /Failed.*Reopened.*Returning/);
  assert.equal((await order()).rider_id, "ann");
  await page.locator("#review").waitFor({ state: "hidden" });
  await find(page, "ann");
  await sees(page, "#panel", "Take back 1");
});

test("on a phone, an expired order waits in the review list, and is reopened from there", async (t) => {
  const { page, inFleet, order } = await openFleet(t, "expiry", { search_timeout_s: 5 }, PHONE);
  await inFleet("PUT", "dispatches/1", { ...PLACES, vehicle: "van" });
  await sees(page, "#review-switch", "To review 1");
  await rig.service.call("PATCH", "fleets/expiry", { search_timeout_s: 600 });
  await page.locator("#review-switch").tap();
  await assertReachable(page, ["#review-switch", "#new-order"]);
  await page.locator("#review li button", { hasText: "No rider found" }).tap();
  await press(page, "Reopen…");
  await answer(page, "Reopen");
  await sees(page, "#panel", "Waiting since");
  assert.equal((await order()).closed_at, null);
});

test("a cancellation that a pickup overtakes does nothing, and then asks what becomes of the food", async (t) => {
  const { page, inFleet, give, order } = await openFleet(t, "cancelling");
  await give();
  await openOrder(page, "Assigned");
  await press(page, "Cancel…");
  await inFleet("POST", "dispatches/1/pickup");
  await answer(page, "Cancel the order", { "Reason (optional)": "Ordered twice" });
  await sees(page, "dialog[open] .warning", "State: Assigned → Picked up");
  assert.equal((await order()).state, "picked_up");

  await page.getByLabel("ann takes it back").check();
  await answer(page, "Cancel the order");
  await sees(page, "#panel", "Returning since");
  const { cause, reason } = (await order()).failure;
  assert.deepEqual([cause, reason], ["cancelled", "Ordered twice"]);

  await inFleet("POST", "dispatches/1/retry");
  await sees(page, "#panel", "Picked up since");
  await press(page, "Cancel…");
  await page.getByLabel("It stays with ann").check();
  await answer(page, "Cancel the order");
  await sees(page, "#panel", "Cancelled since");
});

test("a dialog whose action no longer applies says so, and keeps what was typed", async (t) => {
  const { page, inFleet, give } = await openFleet(t, "too-late");
  await give();
  await openOrder(page, "Assigned");
  await press(page, "Reassign…");
  await inFleet("POST", "dispatches/1/complete");
  await answer(page, "Reassign", { "Reason (optional)": "Slow" });
  await sees(page, "dialog[open] .warning", /Assigned → Delivered.*can no longer be done/s);
  assert.ok(await page.locator("dialog[open] .primary").isDisabled());
  assert.equal(await typed(page, "Reason (optional)"), "Slow");
});

test("an edit shows what a colleague changed meanwhile, and keeps both that and what was typed", async (t) => {
  const { page, inFleet, give, order } = await openFleet(t, "editing");
  await give({ details: { address: "1 Quay", phone: "555 0100" } });
  await openOrder(page, "Assigned");
  await press(page, "Edit…");
  const theirs = { address: "1 Quay", phone: "555 0100", note: "Peanut allergy", items: ["soup"] };
  await inFleet("PATCH", "dispatches/1", { details: theirs });
  await page.locator("dialog[open] summary", { hasText: "At the door" }).click();
  await page.getByLabel("A signature").check();
  await answer(page, "Save", { Address: "2 Quay", Phone: "" });
  await sees(page, "dialog[open] .warning", "Note: none → “Peanut allergy”");
  await page.keyboard.press("Enter");
  assert.deepEqual([await typed(page, "Address"), await typed(page, "Note")], ["2 Quay", "Peanut allergy"]);
  assert.deepEqual((await order()).details, theirs);

  await answer(page, "Save");
  await sees(page, "#panel", "2 Quay");
  const { details, proof_required } = await order();
  assert.deepEqual(details, { address: "2 Quay", note: "Peanut allergy", items: ["soup"] });
  assert.deepEqual(proof_required, ["signature"]);
});

test("replacing a link ends the old one, and shows the new", async (t) => {
  const { page, inFleet, give } = await openFleet(t, "link");
  await give({ proof_required: ["code"] });
  const old = await inFleet("POST", "dispatches/1/link");
  const customer = await rig.visit(t, rig.service.url + old.path, PHONE);
  await sees(customer.page, "#code", /\d{4}/);
  await openOrder(page, "Assigned");
  await press(page, "Replace link…");
  await answer(page, "Replace");
  const shown = await typed(page, "Address");
  const { path } = await inFleet("POST", "dispatches/1/link");
  assert.notEqual(path, old.path);
  assert.equal(shown, rig.service.url + path);
  await sees(customer.page, "#state", "This link no longer works");
  assert.ok(await customer.page.locator("#code").isHidden());
});
