// The parts of the rider's and the customer's pages that need no browser.

import assert from "node:assert/strict";
import { test } from "node:test";
import { placeLabels } from "../src/follow/labels.js";
import { noticesOf, offersMissed } from "../src/rider/news.js";
import { stopsLeft } from "../src/rider/stops.js";

test("wherever three marks are, each has a name that covers nothing", () => {
  let seed = 1;
  const random = () => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;
  const isApart = (a, b) =>
    Math.abs(a.x - b.x) >= (a.width + b.width) / 2 || Math.abs(a.y - b.y) >= (a.height + b.height) / 2;
  for (let round = 0; round < 2000; round++) {
    const spread = [0, 30, 264][round % 3];
    const near = () => 170 + (random() - 0.5) * spread;
    const marks = [30, 70, 85].map((width) => ({ x: near(), y: near(), width }));
    const labels = placeLabels(marks, 340);
    for (const label of labels) {
      assert.ok(label, JSON.stringify(marks));
      const others = [...labels.filter((other) => other && other !== label), ...marks.map((at) => ({ ...at, width: 20, height: 20 }))];
      assert.ok(others.every((other) => isApart(label, other)), JSON.stringify(marks));
    }
  }
});

const HELD = { state: "assigned", pickup: { lat: 1, lon: 1 }, dropoff: { lat: 1.01, lon: 1 }, proof_required: [] };
const order = (fields) => ({ order_id: "1", ...HELD, ...fields });
const newsOf = (...kinds) => kinds.map((kind) => ({ kind, order_id: "1", at: "noon" }));

/** What the rider is told, given its orders before, and the reading after. */
function told(orders, after, ...pressed) {
  const blank = { orders: [], news: [], handing_over: [] };
  const reports = pressed.map((verb) => ({ orderId: "1", verb, offer_id: "a" }));
  const notices = noticesOf({ before: { ...blank, orders }, after: { ...blank, ...after }, reports });
  return notices.map(({ title, lines }) => [title, ...lines].join(" ")).join(" | ");
}

test("a rider is told of an offer that staff have accepted, and not of those that it accepted itself", () => {
  const holding = (fields) => ["1", "2"].map((order_id) => order({ order_id, ...fields }));
  const [offered, assigned] = [holding({ state: "offered", offer_id: "a" }), holding({ details: { flat: 2 } })];
  assert.match(told(offered, { orders: assigned }), /given order 1.*given order 2/);
  assert.equal(told(offered, { orders: assigned }, "accept"), "");
  assert.equal(told(offered, { orders: offered }), "");
  assert.match(told(offered, { news: newsOf("cancelled") }, "accept"), /^Order 1 was cancelled/);
});

test("an order that has gone says why, and what to do with its food", () => {
  const carried = [order({ state: "picked_up" })];
  assert.equal(told([order()], { news: newsOf("cancelled") }), "Order 1 was cancelled. Do not pick it up.");
  assert.match(told([order()], { news: newsOf("cancelled") }, "pickup"), /what to do with the food/);
  assert.match(told(carried, { news: newsOf("completed") }), /marked order 1 as delivered/);
  assert.match(told(carried, { news: newsOf("reassigned"), handing_over: [{ order_id: "1" }] }), /another rider. Wait/);
  assert.match(told([], { news: newsOf("given", "offline") }), /out of reach/);
  assert.match(told([], { news: newsOf("offered", "cancelled") }), /^That offer has gone/);
  assert.match(told(carried, {}, "arrive"), /no longer yours/);
  assert.equal(told(carried, {}, "fail"), "");
  assert.equal(offersMissed({ news: newsOf("offered", "missed", "missed") }), 1);
});

test("a change says what has changed", () => {
  const before = order({ cash_due: 900, currency: "EUR", details: { flat: 2, gate: "left" } });
  const after = { ...before, cash_due: null, currency: null, dropoff: { lat: 1.01, lon: 0.955 }, details: { flat: 3 } };
  const said = "The drop-off has moved 5 km west. Navigate to it again. Collect €0.00, not €9.00. Flat: now 3. Gate: removed.";
  assert.equal(told([before], { orders: [after] }), `Order 1 has changed. ${said}`);
  assert.equal(told([before], { orders: [{ ...before, radius_m: 5, version: 9 }] }), "");
});

test("food goes back after the trip's other stops, and from the rider who takes it over", () => {
  const stops = ["a", "b"].map((order_id) => ({ order_id, action: "dropoff" }));
  const left = (orders, reports) =>
    stopsLeft({ orders, stops }, reports).map(({ order, action }) => `${action} ${order.order_id}`);
  const carried = ["a", "b"].map((order_id) => ({ order_id, state: "picked_up", on_failure: "return" }));
  assert.deepEqual(left(carried, [{ orderId: "a", verb: "fail" }]), ["dropoff b", "return a"]);
  const takenOver = [{ order_id: "c", state: "assigned", failure: { cause: "refused" } }];
  assert.deepEqual(left(takenOver, []), ["pickup c", "return c"]);
  assert.deepEqual(left(takenOver, [{ orderId: "c", verb: "pickup" }]), ["return c"]);
});
