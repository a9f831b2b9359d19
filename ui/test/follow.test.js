import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { PHONE as ANY_PHONE, sees, setHidden, setUp, until } from "./browser.js";
import { startProxy } from "./proxy.js";

const rig = setUp();
const PHONE = { ...ANY_PHONE, locale: "en-GB" };

/** Coming back to the page makes it read at once, which saves waiting 5 s for its next reading. */
async function seesOnReturn(page, selector, text) {
  await until(String(text), async () => {
    await setHidden(page, false);
    await sleep(200);
    return page.locator(selector, { hasText: text }).first().isVisible();
  });
}

test("a customer follows an order to the door, through a lost connection, and learns nothing of its rider", async (t) => {
  const { call, fleet, url } = rig.service;
  const proxy = await startProxy(url);
  t.after(proxy.stop);
  const inFleet = (method, path, body) => call(method, `fleets/town/${path}`, body);
  await fleet("town", { zoltan: { lat: 47.5, lon: 19.04 } });
  await inFleet("PUT", "dispatches/1", { pickup: { lat: 47.5, lon: 19.05 }, dropoff: { lat: 47.52, lon: 19.05 } });
  const { path } = await inFleet("POST", "dispatches/1/link");
  const { page, requests } = await rig.visit(t, proxy.url + path, PHONE);
  await seesOnReturn(page, "#state", "Finding you a rider");
  assert.ok(await page.locator(".mark.rider").isHidden());

  await inFleet("POST", "dispatches/1/assign", { rider_id: "zoltan" });
  await inFleet("POST", "riders/zoltan/location", { lat: 47.51, lon: 19.05 });
  await inFleet("POST", "dispatches/1/pickup");
  await sees(page, "#remark", "Your rider is 1.1 km away");
  await seesOnReturn(page, "#eta", /About \d+ mins · .*\d:\d\d/);
  assert.equal(await page.locator(".mark.rider").evaluate((mark) => Math.round(mark.transform.baseVal[0].matrix.f)), 170);
  assert.ok(!(await page.content()).includes("zoltan"));

  proxy.cut();
  await seesOnReturn(page, "#trouble", "Not updated since");
  await inFleet("POST", "dispatches/1/complete");
  proxy.mend();
  await seesOnReturn(page, "#state", "has been delivered");
  assert.ok(await page.locator("#trouble").isHidden());
  assert.deepEqual(
    requests.filter((address) => !address.startsWith(proxy.url) || /leaflet|token=/.test(address.split("#")[0])),
    [],
  );
});

test("a customer sees the code, the rider's arrival, a failed delivery, and that it was reopened", async (t) => {
  const { call, fleet, url } = rig.service;
  const inFleet = (method, path, body) => call(method, `fleets/door/${path}`, body);
  const report = (verb, body) => inFleet("POST", `dispatches/1/${verb}`, { rider_id: "ann", ...body });
  await fleet("door", { ann: { lat: 47.5, lon: 19.04 } });
  const places = { pickup: { lat: 47.5, lon: 19.05 }, dropoff: { lat: 47.52, lon: 19.05 } };
  const order = { ...places, proof_required: ["code"], rider_id: "ann", auto_accept: true };
  const { code } = await inFleet("PUT", "dispatches/1", order);
  const { path } = await inFleet("POST", "dispatches/1/link");
  await report("arrive", { stop: "pickup" });
  const { page } = await rig.visit(t, url + path, PHONE);
  await seesOnReturn(page, "#remark", "Your rider is at the pickup");
  await seesOnReturn(page, "#code", code);

  await report("pickup");
  await report("arrive", { stop: "dropoff" });
  await seesOnReturn(page, "#state", "Your rider has arrived");
  assert.ok(await page.locator("#eta").isHidden());
  await report("fail", { cause: "nobody_there" });
  await seesOnReturn(page, "#words", /could not be delivered.*on its way back/s);
  assert.ok(await page.locator("#code").isHidden());
  await report("return");
  await seesOnReturn(page, "#remark", "Contact the shop that");

  await report("reopen");
  await inFleet("POST", "dispatches/1/retry");
  await seesOnReturn(page, "#state", "Your order is on its way");
  await seesOnReturn(page, "#code", code);
});

test("when the rider is hidden or offline the page says why, and keeps the last estimate", async (t) => {
  const { call, fleet, url } = rig.service;
  const inFleet = (method, path, body) => call(method, `fleets/unseen/${path}`, body);
  await fleet("unseen", { ann: { lat: 47.5, lon: 19.05 } });
  await call("PATCH", "fleets/unseen", { max_orders: 2 });
  for (const [id, lat] of Object.entries({ near: 47.51, far: 47.53 })) {
    const places = { pickup: { lat: 47.5, lon: 19.05 }, dropoff: { lat, lon: 19.05 } };
    await inFleet("PUT", `dispatches/${id}`, { ...places, rider_id: "ann", auto_accept: true });
  }
  for (const id of ["near", "far"]) await inFleet("POST", `dispatches/${id}/pickup`);
  const { page } = await rig.visit(t, url + (await inFleet("POST", "dispatches/far/link")).path, PHONE);
  await seesOnReturn(page, "#remark", "other customers' addresses");
  await seesOnReturn(page, "#eta", "About");
  assert.equal(await page.locator(".mark.rider").count(), 0);

  await call("PATCH", "fleets/unseen", { stale_after_s: 1 });
  await seesOnReturn(page, "#remark", "out of reach");
  await page.reload();
  await seesOnReturn(page, "#eta", /Last estimate: .*\d:\d\d/);
});

test("a pre-order shows its day and time, with or without a rider or a promise, in the reader's language", async (t) => {
  const { call, fleet, url } = rig.service;
  const inFleet = (method, path, body) => call(method, `fleets/later/${path}`, body);
  await fleet("later", { ann: { lat: 47.5, lon: 19.05 } });
  await inFleet("PATCH", "riders/ann", { status: "unavailable" });
  const places = { pickup: { lat: 47.5, lon: 19.05 }, dropoff: { lat: 47.52, lon: 19.05 } };
  const day = new Date(Date.now() + 3 * 86_400_000).toISOString().slice(0, 10);
  async function visit(id, fields, locale) {
    await inFleet("PUT", `dispatches/${id}`, { ...places, ...fields });
    const { path } = await inFleet("POST", `dispatches/${id}/link`);
    return (await rig.visit(t, url + path, { ...PHONE, locale, timezoneId: "Asia/Seoul" })).page;
  }
  const ready = { ready_at: `${day}T03:00:00Z` };
  const waiting = await visit(1, ready, "en-GB");
  await sees(waiting, "#words", /is scheduled\s*Ready for pickup \w{3},? \d+ \w+, 12:00/);
  const promised = await visit(2, { deliver_after: `${day}T03:30:00Z`, deliver_by: `${day}T04:00:00Z` }, "pt-BR");
  await sees(promised, "#words", /está agendado\s*Prometido .*\d+ de .*, 12:30 – 13:00/);
  const assigned = await visit(3, { ...ready, rider_id: "ann", auto_accept: true }, "ko-KR");
  await sees(assigned, "#eta", /\d+월 \d+일.* 12:\d\d 도착 예정/);
  assert.equal(await assigned.locator("html").getAttribute("lang"), "ko-KR");
});

test("a link that is cut short, or is none, says so", async (t) => {
  for (const fragment of ["", "#token=abc.def", `#token=${rig.service.admin}`]) {
    const { page } = await rig.visit(t, `${rig.service.url}/follow${fragment}`, PHONE);
    await sees(page, "#state", "This link no longer works");
  }
});
