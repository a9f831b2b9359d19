// Finding riders and past orders in the console.

import assert from "node:assert/strict";
import { test } from "node:test";
import { answer, find, press, sees, setUp } from "./browser.js";
import { fleetOpener, PLACES } from "./console-page.js";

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
  await sees(page, "#panel", /Order2.*Offered since/s);
  const [old, copy] = [await order(), await order("2")];
  for (const name of ["pickup", "dropoff", "details", "size", "cash_due", "solo"]) {
    assert.deepEqual(copy[name], old[name], name);
  }
  assert.equal(copy.deliver_by, null);
});

test("the search box finds a closed order by its phone number, and a rider's details list it", async (t) => {
  const { page, inFleet, give } = await openFleet(t, "calling");
  await inFleet("PATCH", "riders/ann", { name: "Ann Lee" });
  await give({ details: { address: "1 Quay", phone: "(020) 7946-0123" } });
  await inFleet("POST", "dispatches/1/complete");
  await find(page, "020 79460123");
  await sees(page, "#panel", /Orders1Delivered.*1 Quay · \(020\) 7946-0123/);
  await find(page, "lee");
  await page.locator("#panel .rows button", { hasText: "Ann Lee" }).click();
  await page.mouse.move(0, 0);
  await sees(page, "#panel", /Past orders1Delivered/);
  await press(page, "See all…");
  await sees(page, "#finder tbody", /1 Quay.*Ann Lee/);
  assert.equal(await page.locator("#finder [name=rider_id]").inputValue(), "ann");
  await press(page.locator("#finder"), "1");
  await sees(page, "#panel", "Delivered since");
});

test("filters narrow all orders, and just those that are ticked and unchanged are erased", async (t) => {
  const { page, inFleet, place } = await openFleet(t, "erasing", {}, { timezoneId: "Pacific/Kiritimati" });
  await rig.service.call("PUT", "restaurants/buns", { name: "Buns", ...PLACES.pickup });
  const [theirs, vehicle] = [{ phone: "555 0100" }, "van"];
  await place("a", { details: theirs, vehicle, pickup: undefined, restaurant_id: "buns" });
  for (const id of ["b", "reopened", "open"]) await place(id, { details: theirs, vehicle });
  await place("other", { details: { phone: "555 0199" }, vehicle });
  for (const id of ["a", "b", "reopened", "other"]) await inFleet("POST", `dispatches/${id}/cancel`);
  const finds = (text) => sees(page, "#finder [role=status]", new RegExp(`^${text}`));
  const filter = (name) => page.locator(`#finder [name=${name}]`);

  await press(page, "All orders");
  await finds("5 orders");
  await filter("restaurant_id").selectOption("Buns");
  await finds("1 order");
  await filter("restaurant_id").selectOption("Any");
  await filter("day").fill("2020-01-01");
  await finds("No order matches");
  const { created_at } = await inFleet("GET", "dispatches/other");
  await filter("day").fill(new Date(created_at).toLocaleDateString("sv", { timeZone: "Pacific/Kiritimati" }));
  await sees(page, "#finder tbody", "other");
  await filter("day").fill("");
  await filter("outcome").selectOption("Cancelled");
  await finds("4 orders");
  await filter("outcome").selectOption("Any");
  await filter("q").fill("5550100");
  await finds("4 orders");

  await page.getByLabel("Select every closed order").check();
  await press(page, "Erase 3 orders…");
  await inFleet("POST", "dispatches/reopened/reopen");
  await press(page, "Erase");
  await sees(page, "dialog[open] .warning", "were kept: reopened.");
  await press(page, "Back");
  await finds("2 orders");
  const { dispatches } = await inFleet("GET", "dispatches");
  assert.deepEqual(dispatches.map(({ order_id }) => order_id).sort(), ["open", "other", "reopened"]);

  await press(page.locator("#finder"), "Close");
  await press(page, "All orders");
  assert.equal(await filter("q").inputValue(), "5550100");
});
