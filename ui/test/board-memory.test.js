// What the console must not lose from sight: urgent and expired orders, past events, and a fleet that has gone.

import assert from "node:assert/strict";
import { test } from "node:test";
import { press, sees, setUp } from "./browser.js";
import { fleetOpener, inMinutes, openOrder } from "./console-page.js";

const rig = setUp();
const openFleet = fleetOpener(rig);

test("an urgent order gets a row on a full board, even under the pointer", async (t) => {
  const { page, place } = await openFleet(t, "full", { matching: "optimal" });
  const later = { ready_at: inMinutes(600) };
  await Promise.all(Array.from({ length: 201 }, (_, number) => place(`later-${number}`, later)));
  await sees(page, "#board-note", "These are the first 200");
  await page.locator("#orders li").first().hover();
  await place("urgent", { vehicle: "van", deliver_by: inMinutes(1) });
  await sees(page, "#urgent-count", "1 needs attention");
  assert.equal(await page.locator("#orders .urgent").count(), 1);
  await page.mouse.move(0, 0);
  await sees(page, "#orders li:first-child", "urgent");
});

test("an expired order is listed for review, is never called resolved, and its events outlast a reload", async (t) => {
  const { page, place } = await openFleet(t, "expiring", { search_timeout_s: 5, attention_after_s: 1 });
  await place("1", { vehicle: "van" });
  await sees(page, "#review li", /Expired.*No rider found/);
  await page.reload();
  await sees(page, "#review li", "Expired");
  await sees(page, "#feed", /Expired1.*Attention1No rider.*Waiting1.*Onlineann/);
  await openOrder(page, "Expired");
  await sees(page, ".timeline", /Attention.*Expired/);
  assert.equal(await page.getByText("Resolved").count(), 0);
});

test("a deleted fleet is said to be so, past a reload and until that is dismissed", async (t) => {
  const { admin, call } = rig.service;
  await call("PUT", "fleets/doomed", {});
  const { page } = await rig.open(t, admin);
  await page.getByLabel("Fleet", { exact: true }).selectOption("doomed");
  await call("DELETE", "fleets/doomed");
  await sees(page, "#deleted-fleet", "The fleet “doomed” has been deleted. This is “default”.");
  await page.reload();
  await sees(page, "#deleted-fleet", "doomed");
  await press(page, "Dismiss");
  await page.locator("#deleted-fleet").waitFor({ state: "hidden" });
});
