// What needs no browser.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { changes } from "../src/actions/fields.js";
import { mainExtent, unwrapBox, WORLD, wrapBox } from "../src/map/geometry.js";
import { Marker } from "../src/map/scene.js";
import { Backlog } from "../src/panels/backlog.js";
import { FrameReader } from "../src/service/frames.js";
import { poll } from "../src/service/poll.js";
import { riderOf } from "../src/token.js";

const read = (path) => readFileSync(new URL(path, import.meta.url));

test("the page's hashes are those of the pinned Leaflet", () => {
  assert.equal(JSON.parse(read("../package.json")).dependencies.leaflet, "1.9.4");
  for (const file of ["leaflet.js", "leaflet.css"]) {
    const hash = createHash("sha384")
      .update(read(`../node_modules/leaflet/dist/${file}`))
      .digest("base64");
    assert.ok(read("../src/index.html").includes(`"{{leaflet}}${file}" integrity="sha384-${hash}"`), file);
  }
});

test("boxes are wrapped and clamped for the service", () => {
  assert.deepEqual(wrapBox([170, -10, 190, 10]), [170, -10, -170, 10]);
  assert.deepEqual(wrapBox([730, 0, 740, 1]), [10, 0, 20, 1]);
  assert.deepEqual(wrapBox([-400, -120, 400, 120]), WORLD);
  assert.deepEqual(unwrapBox([170, -10, -170, 10], -175), [-190, -10, -170, 10]);
});

test("a fleet's extent leaves out another city and a stray", () => {
  const cell = (lon, count) => ({ bbox: [lon, 0, lon + 0.125, 0.125], count });
  assert.deepEqual(mainExtent([cell(10, 5000), cell(10.25, 900), cell(11, 1), cell(60, 800)]), [10, 0, 10.375, 0.125]);
  assert.deepEqual(mainExtent([cell(179.875, 50), cell(20, 70), cell(-180, 50)]), [179.875, 0, 180.125, 0.125]);
  assert.equal(mainExtent([]), null);
});

test("a marker glides the short way, stops at its fix, and jumps when it is far", () => {
  const marker = new Marker({ lat: 1, lon: 179.999, age_ms: 0 }, 0);
  marker.update({ lat: 1, lon: -179.999, age_ms: 0 }, 4000);
  assert.ok(Math.abs(marker.at(6000).lon + 180) < 1e-9);
  assert.equal(marker.at(60_000).lon, -179.999);
  marker.update({ lat: 2, lon: -179.999, age_ms: 0 }, 61_000);
  assert.equal(marker.at(61_000).lat, 2);
});

test("frames are read the same wherever the stream is split", () => {
  const text = "id: 1-1\n\nid: 1-2\nevent: rider.online\ndata: {}\n\nid: 1-3\nevent: unfinished";
  for (let at = 0; at <= text.length; at++) {
    const reader = new FrameReader("");
    const frames = [...reader.read(text.slice(0, at)), ...reader.read(text.slice(at))];
    assert.deepEqual([frames, reader.lastId], [[{ type: "rider.online", data: "{}" }], "1-2"]);
  }
});

test("zone crossings push no order out of the backlog, and are counted apart", () => {
  const backlog = new Backlog(3);
  backlog.add([{ type: "dispatch.offered" }, ...Array(50).fill({ type: "zone.entered" })]);
  assert.equal(backlog.latest(["dispatch"]).length, 1);
  assert.equal(backlog.latest(["dispatch", "zone"]).length, 3);
  assert.deepEqual([backlog.received(["dispatch", "rider"]), backlog.received(["dispatch", "zone"])], [1, 51]);
});

test("a poll never overlaps itself, rests in a hidden tab, and stops when told", async (t) => {
  t.mock.timers.enable({ apis: ["setTimeout"] });
  globalThis.document = new EventTarget();
  const stop = new AbortController();
  const runs = [];
  const refresh = poll({ signal: stop.signal, report() {} }, 1000, () => new Promise((finish) => runs.push(finish)));
  const runsAfterAMinute = async () => {
    await new Promise(setImmediate);
    t.mock.timers.tick(60_000);
    return runs.length;
  };
  refresh();
  assert.equal(await runsAfterAMinute(), 1);
  runs[0]();
  assert.equal(await runsAfterAMinute(), 2);
  document.hidden = true;
  runs[1]();
  assert.equal(await runsAfterAMinute(), 2);
  document.hidden = false;
  document.dispatchEvent(new Event("visibilitychange"));
  assert.equal(await runsAfterAMinute(), 3);
  stop.abort();
  runs[2]();
  assert.equal(await runsAfterAMinute(), 3);
});

test("an edit sends only what changed, and null for what was cleared", () => {
  const before = { tags: ["a"], vehicle: "van", ready_at: undefined };
  assert.deepEqual(changes(before, { tags: ["a"], vehicle: undefined, ready_at: "x" }), {
    vehicle: null,
    ready_at: "x",
  });
});

test("a rider's id is read from its token in any script, and other tokens name no rider", () => {
  const token = (claims) => `x.${Buffer.from(JSON.stringify(claims)).toString("base64url")}.y`;
  assert.deepEqual(riderOf(token({ role: "rider", fleet: "f", sub: "민준?>" })), { fleet: "f", id: "민준?>" });
  assert.deepEqual(riderOf(token({ role: "rider", fleet: "f", sub: 0 })), { fleet: "f", id: "0" });
  assert.equal(riderOf(token({ role: "admin", fleet: "f", sub: "x" })), null);
  assert.equal(riderOf("nonsense"), null);
});
