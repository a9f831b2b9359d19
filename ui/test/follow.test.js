import assert from "node:assert/strict";
import { test } from "node:test";
import { PHONE, sees, setUp } from "./browser.js";
import { startProxy } from "./proxy.js";

const rig = setUp();

test("a customer follows an order to the door, through a lost connection, and learns nothing of its rider", async (t) => {
  const { call, fleet, url } = rig.service;
  const proxy = await startProxy(url);
  t.after(proxy.stop);
  const inFleet = (method, path, body) => call(method, `fleets/town/${path}`, body);
  await fleet("town", { zoltan: { lat: 47.5, lon: 19.04 } });
  await inFleet("PUT", "dispatches/1", { pickup: { lat: 47.5, lon: 19.05 }, dropoff: { lat: 47.52, lon: 19.05 } });
  const { path } = await inFleet("POST", "dispatches/1/link");
  const { page, requests } = await rig.visit(t, proxy.url + path, PHONE);
  await sees(page, "#state", "Finding you a rider");
  assert.ok(await page.locator("#rider").isHidden());

  await inFleet("POST", "dispatches/1/assign", { rider_id: "zoltan" });
  await inFleet("POST", "riders/zoltan/location", { lat: 47.51, lon: 19.05 });
  await inFleet("POST", "dispatches/1/pickup");
  await sees(page, "#remark", "Your rider is 1.1 km away");
  await sees(page, "#eta", /About [34] min, at \d\d:\d\d/);
  assert.equal(await page.locator("#rider").evaluate((mark) => Math.round(mark.transform.baseVal[0].matrix.f)), 150);
  assert.ok(!(await page.content()).includes("zoltan"));

  proxy.cut();
  await sees(page, "#trouble", "Not updated since");
  await inFleet("POST", "dispatches/1/complete");
  proxy.mend();
  await sees(page, "#state", "has been delivered");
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
  await sees(page, "#remark", "Your rider is at the pickup");
  await sees(page, "#code", code);

  await report("pickup");
  await report("arrive", { stop: "dropoff" });
  await sees(page, "#state", "Your rider has arrived");
  assert.ok(await page.locator("#eta").isHidden());
  await report("fail", { cause: "nobody_there" });
  await sees(page, "#words", /could not be delivered.*on its way back/s);
  assert.ok(await page.locator("#code").isHidden());
  await report("return");
  await sees(page, "#remark", "Contact the shop that");

  await report("reopen");
  await inFleet("POST", "dispatches/1/retry");
  await sees(page, "#state", "Your order is on its way");
  await sees(page, "#code", code);
});

test("a link that is cut short, or is none, says so", async (t) => {
  for (const fragment of ["", "#token=abc.def", `#token=${rig.service.admin}`]) {
    const { page } = await rig.visit(t, `${rig.service.url}/follow${fragment}`, PHONE);
    await sees(page, "#state", "This link no longer works");
  }
});
