// The console's quotes, deadlines, priorities and sizes.

import assert from "node:assert/strict";
import { test } from "node:test";
import { answer, assertReachable, find, press, sees, setUp } from "./browser.js";
import { fieldOf, fleetOpener, inMinutes, openOrder, typed } from "./console-page.js";

const rig = setUp();
const openFleet = fleetOpener(rig);
const IN_UTC = { timezoneId: "UTC" };
const asTyped = (time) => time.slice(0, "yyyy-mm-ddThh:mm".length);

test("the form quotes what is typed, and the order keeps its deadline, priority and size", async (t) => {
  const { page, inFleet, order } = await openFleet(t, "quoting", {}, IN_UTC);
  await inFleet("PATCH", "riders/ann", { max_size: 3 });
  await press(page, "New order");
  await sees(page, ".quote", "Give a pickup and a drop-off");
  await fieldOf(page, "Pickup").fill("45.46, 9.19");
  await fieldOf(page, "Drop-off").fill("45.47, 9.2");
  await sees(page, ".quote", /Promise it by .*\d\d:\d\d.*Likeliest.*1\.4 km to the door/);
  await assertReachable(page, [".quote", "dialog[open] footer .primary"]);
  await fieldOf(page, "Size").fill("4");
  await sees(page, ".quote", "No rider can take it");
  await fieldOf(page, "Size").fill("2");
  await fieldOf(page, "Deliver by").fill(asTyped(inMinutes(2)));
  await sees(page, ".quote", /It would miss its deadline.*Likeliest/);

  const deadline = asTyped(inMinutes(50));
  await page.getByLabel("High priority").check();
  await answer(page, "Place order", { "Order id": "1", "Deliver by": deadline });
  const due = `by (tomorrow )?${deadline.slice(-5)}`;
  await sees(page, "#orders", new RegExp(`High priority.*1\\.4 km · size 2Due ${due}`));
  await sees(page, "#panel", new RegExp(`PriorityHighDue${due}.*Distance1\\.4 km.*Size2`));
  const { deliver_by, priority, size } = await order();
  assert.deepEqual([asTyped(deliver_by), priority, size], [deadline, "high", 2]);

  await sees(page, "#panel", "Offered since");
  await press(page, "Edit…");
  await sees(page, ".quote", "It has a rider");
  assert.equal(await typed(page, "Deliver by"), deadline);
  await page.getByLabel("High priority").uncheck();
  await answer(page, "Save", { "Deliver by": "", Size: "" });
  await sees(page, ".timeline", /Deliver by: .* → none.*Priority: high → normal.*Size: 2 → none/);
});

test("times on another day have their day, and food that is ready gets its rider", async (t) => {
  const { page, place, order } = await openFleet(t, "ready", { matching: "optimal" }, IN_UTC);
  const tomorrow = inMinutes(24 * 60).slice(0, "yyyy-mm-dd".length);
  await place("slot", { deliver_after: `${tomorrow}T12:00:00Z`, deliver_by: `${tomorrow}T12:30:00Z` });
  await sees(page, "#orders", /slot.*Due tomorrow 12:00 – 12:30.*For later: pickup tomorrow 11:\d\d/);
  await place("1", { ready_at: inMinutes(3 * 24 * 60) });
  await sees(page, "#orders", /Not ready until \w{3},? \d+ \w+ \d\d:\d\d/);
  await openOrder(page, "Waiting");
  await press(page, "Food is ready…");
  await answer(page, "Yes, it is ready");
  await sees(page, "#panel", /Offered since.*ReadyYes, since/);
  await sees(page, "#orders", "food ready");
  assert.equal((await order()).food_ready, true);
  assert.equal(await page.getByRole("button", { name: "Food is ready…" }).count(), 0);
});

test("an order says that no rider can carry it, and that it will be late", async (t) => {
  const { page, place } = await openFleet(t, "sizes");
  await find(page, "ann");
  await press(page, "Edit…");
  await answer(page, "Save", { "Largest load": "2" });
  await sees(page, "#panel", "Carries up toSize 2");
  await place("1", { size: 5, deliver_by: inMinutes(1) });
  await sees(page, "#orders .urgent", /Late for the customer.*1 unable to carry size 5/);
});
