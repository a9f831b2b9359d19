import assert from "node:assert/strict";
import { test } from "node:test";
import { ahead } from "../src/map/routes.js";

test("a route is drawn from where its rider has got to", () => {
  const [start, corner, end] = [
    { lat: 0, lon: 0 },
    { lat: 0, lon: 0.01 },
    { lat: 0.01, lon: 0.01 },
  ];
  assert.deepEqual(ahead([start, corner, end], { lat: 0, lon: 0.002 }), { points: [corner, end], offM: 0 });
  const { points, offM } = ahead([start, corner, end], { lat: 0.005, lon: 0.011 });
  assert.deepEqual([points, Math.round(offM)], [[end], 111]);
});
