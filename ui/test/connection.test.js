import assert from "node:assert/strict";
import { test } from "node:test";
import { sees, setHidden, setUp, until } from "./browser.js";
import { startProxy } from "./proxy.js";

const rig = setUp();
const LISBON = { lat: 38.72, lon: -9.14 };

async function signIn(page, token) {
  await page.getByLabel("Dispatcher or admin token").fill(token);
  await page.getByRole("button", { name: "Sign in", exact: true }).click();
}

test("the prompt says what is wrong with a token, and takes a good one", async (t) => {
  const { page } = await rig.open(t);
  await signIn(page, "nonsense");
  await sees(page, "#refusal", /^The token was refused. It is incomplete, or another service made it.$/);
  await signIn(page, "tökén");
  await sees(page, "#refusal", "That is not a token");
  await signIn(page, rig.service.token("--role", "monitor"));
  await sees(page, "#refusal", "It is not a dispatcher's");
  const { admin, url } = rig.service;
  for (const pasted of [`export NEARHAND_TOKEN=${admin}`, `Console   ${url}/#token=${admin}`, `Bearer ${admin}`]) {
    await signIn(page, pasted);
    await sees(page, "#connection", "Live");
    await page.locator("#sign-out").click();
  }
  await signIn(page, admin);
  await sees(page, "#connection", "Live");
  assert.ok(await page.getByLabel("Streets").isHidden());
});

test("a token leaves the address, lasts a reload, and is forgotten once refused", async (t) => {
  const { admin, url } = rig.service;
  const { page, requests } = await rig.open(t, admin);
  await sees(page, "#connection", "Live");
  assert.equal(page.url(), `${url}/`);
  await page.reload();
  await sees(page, "#connection", "Live");
  assert.ok(!requests.some((address) => address.includes(admin)));

  await page.route("**/summary?", (route) => route.continue({ headers: { authorization: "Bearer spoilt" } }));
  await sees(page, "#refusal", "The token was refused");
  const stored = await page.evaluate(() => JSON.stringify([sessionStorage, localStorage, document.cookie]));
  assert.ok(!stored.includes(admin));
  assert.equal(await page.locator("canvas").count(), 0);
});

test("the picker changes fleet, and an empty fleet opens on the catalog until it has a rider", async (t) => {
  const { admin, call, fleet } = rig.service;
  await fleet("porto", { a: { lat: 41.15, lon: -8.61 }, b: { lat: 41.16, lon: -8.6 } });
  await call("PUT", "zones/old", {
    name: "Old town",
    geometry: "POLYGON((10 50, 10.1 50, 10.1 50.1, 10 50.1, 10 50))",
  });
  const { page } = await rig.open(t, admin);
  await sees(page, ".zone-label", "Old town");
  await call("POST", "fleets/default/riders/first/location", LISBON);
  await sees(page, "#caption", "1 rider in view");
  await page.getByLabel("Fleet", { exact: true }).selectOption("porto");
  await sees(page, "#caption", "2 riders in view");
  await sees(page, "#feed", /^(.*Online[ab]){2}$/);
  assert.equal(await page.locator("#feed li", { hasText: "first" }).count(), 0);
});

test("behind a path prefix, a cut link is shown, and events missed meanwhile arrive once", async (t) => {
  const { call, fleet, url } = rig.service;
  const proxy = await startProxy(url);
  t.after(proxy.stop);
  const token = await fleet("cut", { first: LISBON });
  const { page } = await rig.open(t, token, { url: proxy.url });
  await sees(page, "#caption", "1 rider in view");
  await call("POST", "fleets/cut/riders/before/location", LISBON);
  await sees(page, "#feed li", "before");

  proxy.cut();
  await sees(page, "#banner", /Disconnected since \d\d:\d\d/);
  await call("POST", "fleets/cut/riders/during/location", LISBON);
  proxy.mend();
  await sees(page, "#connection", "Live");
  await sees(page, "#feed li", "during");
  assert.equal(await page.locator("#feed li", { hasText: /before|during/ }).count(), 2);
  await page.locator("#banner").waitFor({ state: "hidden" });
});

test("a flood of events leaves a short feed, and a gap is admitted", async (t) => {
  const { page } = await rig.open(t);
  const frame = (type, data) => `event: ${type}\ndata: ${JSON.stringify(data)}\n\n`;
  const flood = Array.from({ length: 20_000 }, (_, n) => frame("rider.online", { rider_id: `r${n}` }));
  const body = flood.join("") + frame("stream.gap", {});
  await page.route("**/events?*", (route) => route.fulfill({ contentType: "text/event-stream", body }), { times: 1 });
  await signIn(page, await rig.service.fleet("flood"));
  await sees(page, "#feed li:nth-child(1)", "Some events were missed");
  await sees(page, "#feed li:nth-child(2)", "r19999");
  assert.equal(await page.locator("#feed li").count(), 100);
});

test("a hidden tab hangs up its stream, and catches up when shown", async (t) => {
  const { call, fleet } = rig.service;
  const { page } = await rig.open(t, await fleet("hidden", { first: LISBON }));
  await sees(page, "#caption", "1 rider in view");
  await call("POST", "fleets/hidden/riders/before/location", LISBON);
  await sees(page, "#feed li", "before");
  let hungUp = false;
  page.on("requestfailed", (request) => (hungUp ||= request.url().includes("/events?")));
  await setHidden(page, true);
  await until("the stream to close", () => hungUp);
  await call("POST", "fleets/hidden/riders/meanwhile/location", LISBON);
  await setHidden(page, false);
  await sees(page, "#feed li", "meanwhile");
  await sees(page, "#caption", "3 riders in view");
});

test("while the service hangs, nothing that asks nothing passes for an answer", async (t) => {
  const { admin, fleet, url } = rig.service;
  const proxy = await startProxy(url);
  t.after(proxy.stop);
  await fleet("hanging", { first: LISBON });
  const { page } = await rig.open(t, admin, { url: proxy.url });
  await sees(page, "#connection", "Live");
  proxy.hang();
  await sees(page, "#banner", "Disconnected since");
  const banner = await page.locator("#banner").textContent();
  await page.evaluate(() => {
    window.states = new Set();
    const note = () => window.states.add(document.body.dataset.connection);
    new MutationObserver(note).observe(document.body, { attributes: true });
  });
  await page.getByLabel("Fleet", { exact: true }).selectOption("hanging");
  await until("a report after the change of fleet", () => page.evaluate(() => window.states.size));
  assert.deepEqual(await page.evaluate(() => [...window.states]), ["down"]);
  assert.equal(await page.locator("#banner").textContent(), banner);
  proxy.cut();
  proxy.mend();
  await sees(page, "#connection", "Live");
});

test("a new fleet and its service area appear without a reload, and a reload keeps the view", async (t) => {
  const { admin, call } = rig.service;
  const { page } = await rig.open(t, admin);
  await call("PUT", "fleets/later", {});
  await page.getByLabel("Fleet", { exact: true }).selectOption("later");
  await call("PATCH", "fleets/later", { service_area: [100, 13, 101, 14] });
  const view = () => page.locator(".leaflet-control-scale").textContent();
  await until("the service area", async () => /^[123]0 km/.test(await view()));
  const before = await view();
  await page.getByRole("button", { name: "Zoom in" }).click({ modifiers: ["Shift"] });
  await until("a closer view", async () => (await view()) !== before);
  const closer = await view();
  await page.reload();
  await sees(page, "#connection", "Live");
  await sees(page, "[data-total=online] dd", "0");
  assert.equal(await view(), closer);
});

test("a service area that is set while the map is still looking for the fleet is shown", async (t) => {
  const { call, token } = rig.service;
  await call("PUT", "fleets/meanwhile", {});
  let finishLooking;
  const held = new Promise((resolve) => (finishLooking = resolve));
  const address = `${rig.service.url}/#token=${token("--role", "dispatcher", "--fleet", "meanwhile")}`;
  const { page, requests } = await rig.visit(t, address, {
    prepare: (page) => page.route("**/v1/zones?*", (route) => held.then(() => route.continue())),
  });
  // The look has found neither riders nor a service area by the time that it asks for zones.
  await until("the look for zones", () => requests.some((url) => url.includes("/v1/zones?")));
  await call("PATCH", "fleets/meanwhile", { service_area: [100, 13, 101, 14] });
  // The outline is the map's first shape, so Leaflet makes a canvas for it.
  await page.locator(".leaflet-overlay-pane canvas").waitFor();
  finishLooking();
  await sees(page, ".leaflet-control-scale", /^[123]0 km/);
});
