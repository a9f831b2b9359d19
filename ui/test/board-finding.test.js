// Finding riders and past orders in the console.

import assert from "node:assert/strict";
import { test } from "node:test";
import { answer, find, press, sees, setUp } from "./browser.js";
import { fleetOpener } from "./console-page.js";

const rig = setUp();
const openFleet = fleetOpener(rig);

test("the roster lists riders by name, offline ones too, and the board calls them by it", async (t) => {
  const { page, inFleet, give } = await openFleet(t, "roster");
  await inFleet("PATCH", "riders/1", { name: "Zed <b>" });
  await inFleet("PATCH", "riders/2", { name: "Ángel" });
  await press(page, "Riders");
  await sees(page, "#panel", /Online · 1annAvailableOffline · 2ÁngelZed <b>/);
  await page.locator("#panel .rows button", { hasText: "ann" }).click();
  await press(page, "Edit…");
  await answer(page, "Save", { "Full name (optional)": "Ann Lee", "Phone (optional)": "+44 20 7946 0000" });
  await sees(page, "#panel", /RiderAnn Lee.*Idann/);
  assert.equal(await page.locator("#panel a").getAttribute("href"), "tel:+442079460000");

  await give();
  await page.reload();
  await sees(page, "#orders", /Assigned.*Ann Lee/);
  await sees(page, "#feed li", /Assigned.*Ann Lee/);
});

test("a closed order is placed again, without its times or its rider", async (t) => {
  const { page, inFleet, give, order } = await openFleet(t, "again", { currency: "EUR" });
  const details = { address: "1 Quay", note: "Gate 4\nRing", items: ["soup"] };
  await give({ details, size: 2, cash_due: 1250, solo: true, deliver_by: "2090-01-01T00:00:00Z" });
  await inFleet("POST", "dispatches/1/cancel");
  await find(page, "1");
  await press(page, "Place again…");
  await answer(page, "Place order", { "Order id": "2" });
  await sees(page, "#panel", /Order2.*Offered since/);
  const [old, copy] = [await order(), await order("2")];
  for (const name of ["pickup", "dropoff", "details", "size", "cash_due", "solo"]) {
    assert.deepEqual(copy[name], old[name], name);
  }
  assert.equal(copy.deliver_by, null);
});
