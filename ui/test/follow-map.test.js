// The customer's picture, on a made-up town whose one bridge is far upstream.

import assert from "node:assert/strict";
import { test } from "node:test";
import { PHONE, sees, setUp } from "./browser.js";
import { writeExtract } from "./extract.js";

/** In thousandths of a degree. */
const at = (east, north) => ({ lat: (47_000 + north) / 1000, lon: (19_000 + east) / 1000 });
const street = (highway, ...line) => ({ tags: { highway }, line });
const extract = writeExtract([
  street("residential", at(0, 0), at(5, 0), at(10, 0)),
  street("residential", at(10, 0), at(10, 0.3)),
  street("residential", at(0, 0.3), at(5, 0.3), at(10, 0.3)),
  street("residential", at(10, 0), at(90, 0)),
  street("primary", at(90, 0), at(90, 5)),
]);
const rig = setUp("--roads", extract);

test("a customer sees the streets and the route around the order, and labels that cover nothing", async (t) => {
  const { call, fleet, url } = rig.service;
  await fleet("river", { ann: at(1, 0) });
  const deliver_by = new Date(Date.now() + 3_600_000).toISOString();
  const order = { pickup: at(1, 0), dropoff: at(1, 0.3), deliver_by, rider_id: "ann", auto_accept: true };
  await call("PUT", "fleets/river/dispatches/1", order);
  const { path } = await call("POST", "fleets/river/dispatches/1/link");
  const { page, requests } = await rig.visit(t, url + path, { ...PHONE, locale: "es-ES" });
  await sees(page, "#promise", /Prometido hasta.*\d:\d\d/);
  await sees(page, "#credit", "OpenStreetMap");

  const widthOf = (selector) => page.locator(selector).evaluate((line) => line.getBBox().width);
  assert.ok((await widthOf(".route")) > 250, "the route goes by the bridge");
  assert.ok((await widthOf(".way.street")) > 250);
  assert.deepEqual(await page.locator(".way:not(.street):not([d=''])").all(), [], "the main road is far off");

  const boxesOf = (selector) =>
    page.locator(selector).evaluateAll((all) => all.map((one) => one.getBoundingClientRect().toJSON()));
  const [labels, marks] = [await boxesOf("#marks text"), await boxesOf(".mark, #credit")];
  const isApart = (a, b) => a.right <= b.left || b.right <= a.left || a.bottom <= b.top || b.bottom <= a.top;
  assert.equal(labels.length, 3);
  for (const label of labels) assert.ok([...labels, ...marks].every((other) => other === label || isApart(label, other)));
  assert.ok(requests.every((address) => address.startsWith(url)));
});
