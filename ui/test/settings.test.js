import assert from "node:assert/strict";
import { test } from "node:test";
import { GROUPS } from "../src/settings/groups.js";
import { answer, painted, press, sees, setUp } from "./browser.js";

const rig = setUp();

async function openSettings(t, fleet, role) {
  await rig.service.fleet(fleet, { ann: { lat: 41.15, lon: -8.61 } });
  const { page } = await rig.open(t, rig.service.token("--role", role, "--fleet", fleet));
  await painted(page, "available");
  await press(page, "Settings");
  await sees(page, "dialog[open] h2", `Settings of ${fleet}`);
  const saved = async () => {
    await page.locator("dialog[open]").waitFor({ state: "detached" });
    return rig.service.call("GET", `fleets/${fleet}`);
  };
  return { page, saved };
}

const unfold = (page, heading) => page.locator("dialog[open] summary", { hasText: heading }).click();

test("the form has every setting that a fleet has", async () => {
  const names = Object.keys(await rig.service.call("GET", "fleets/default"));
  assert.deepEqual(["id", ...Object.values(GROUPS).flatMap(Object.keys)].sort(), names.sort());
});

test("saving changes what was typed, resets what was emptied, and keeps a colleague's change", async (t) => {
  const { page, saved } = await openSettings(t, "saving", "admin");
  const before = await rig.service.call("PATCH", "fleets/saving", { max_detour_s: 77 });
  await page.getByLabel("Photo", { exact: true }).check();
  await unfold(page, "Offers and waiting");
  await page.getByLabel("Matching", { exact: true }).selectOption("optimal");
  await answer(page, "Save", {
    "Orders a rider may hold at once": "3",
    "Currency of cash": "eur",
    "Time to accept an offer (s)": "",
  });
  const changed = { max_orders: 3, currency: "EUR", proof_required: ["photo"], matching: "optimal", offer_ttl_s: 20 };
  assert.deepEqual(await saved(), { ...before, ...changed });
});

test("a refused value is named as the form names it, and the map can give the service area", async (t) => {
  const { page, saved } = await openSettings(t, "refusing", "admin");
  await unfold(page, "Positions");
  await answer(page, "Save", { "Orders a rider may hold at once": "9" });
  await sees(page, "dialog[open] .warning", /Orders a rider may hold at once.* from 1 to 5/);
  await answer(page, "Save", { "Orders a rider may hold at once": "2", "Service area": "41.1, -8.6" });
  await sees(page, "dialog[open] .warning", "Service area must be four numbers");
  await press(page, "Use what the map shows");
  await answer(page, "Save");
  const [west, south, east, north] = (await saved()).service_area;
  assert.ok(west < -8.61 && east > -8.61 && south < 41.15 && north > 41.15 && east - west < 1);
});

test("a dispatcher reads the settings, and is told who can change them", async (t) => {
  const { page } = await openSettings(t, "reading", "dispatcher");
  await sees(page, "dialog[open]", "--role admin");
  const input = page.getByLabel("Orders a rider may hold at once");
  assert.deepEqual([await input.inputValue(), await input.isDisabled()], ["1", true]);
  assert.equal(await page.getByRole("button", { name: "Save" }).count(), 0);
});
