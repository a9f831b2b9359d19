import assert from "node:assert/strict";
import { test } from "node:test";
import { answer, assertReachable, clickOn, find, painted, press, sees, setUp, until } from "./browser.js";

const MARKUP = "<img src=x onerror=alert(1)>";
// The page's requests for these are answered inside the browser.
const TILES = "https://tiles.invalid";
const rig = setUp("--tile-url", `${TILES}/{z}/{x}/{y}.svg`, "--tile-attribution", `© ${MARKUP}`);

function square({ lat, lon }) {
  const [w, s, e, n] = [lon - 0.01, lat - 0.006, lon + 0.01, lat + 0.006];
  return `POLYGON((${w} ${s}, ${e} ${s}, ${e} ${n}, ${w} ${n}, ${w} ${s}))`;
}

test("a rider is found, moves to its next fix, and opens on a click", async (t) => {
  const { call, fleet } = rig.service;
  const { page } = await rig.open(t, await fleet("moving", { ann: { lat: 52.52, lon: 13.4 } }));
  await sees(page, "#caption", "1 rider in view");
  await sees(page, "[data-total=available] dd", "1");
  const start = await painted(page, "available");

  await call("POST", "fleets/moving/riders/ann/location", { lat: 52.52, lon: 13.405, speed_mps: 5 });
  // 0.005° is 116 pixels at zoom 15.
  await until("the rider to arrive", async () => (await painted(page, "available")).x > start.x + 114);
  await call("PATCH", "fleets/moving/riders/ann", { status: "unavailable", vehicle: "bike" });
  await clickOn(page, "unavailable");
  await sees(page, "#panel", /ann.*Unavailable.*bike.*18 km\/h/);

  await assert.rejects(call("POST", "fleets/moving/riders/ann/location", { lat: 0, lon: 0 }));
  await sees(page, "#panel", "A fix was refused");
  await find(page, "nobody");
  await sees(page, "#panel", "no rider or order “nobody”");
});

test("a spot lists its zones and its nearest riders in order", async (t) => {
  const at = { lat: -33.87, lon: 151.2 };
  await rig.service.call("PUT", "zones/harbour", { name: "Harbour", geometry: square(at) });
  const token = await rig.service.fleet("spot", { far: { ...at, lon: 151.196 }, near: { ...at, lon: 151.204 } });
  const { page } = await rig.open(t, token, { viewport: { width: 820, height: 1180 }, hasTouch: true });
  await sees(page, ".zone-label", "Harbour");
  const between = await painted(page, "available");
  await page.touchscreen.tap(between.x + 30, between.y);
  await sees(page, "#panel", /ZonesHarbour.*near2\d\d mfar4\d\d m/);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 820);
  await page.locator("#panel").getByRole("button", { name: "far" }).tap();
  await sees(page, "#panel h2", "Riderfar");
});

test("a test order is sent from a restaurant, drawn, followed and cancelled", async (t) => {
  const { call, fleet } = rig.service;
  await call("PUT", "restaurants/noodles", { name: "Noodle Bar", lat: 35.68, lon: 139.705 });
  const { page } = await rig.open(t, await fleet("orders", { kai: { lat: 35.68, lon: 139.7 } }));
  await clickOn(page, "restaurant");
  await page.getByRole("button", { name: "Send a test order" }).click();
  await sees(page, "#panel", /Offered since.*kai/);
  await sees(page, "#feed li", /Offered.*test-.*kai/);

  const { dispatches } = await call("GET", "fleets/orders/dispatches");
  assert.equal(dispatches.length, 1);
  await call("POST", `fleets/orders/dispatches/${dispatches[0].order_id}/accept`, { rider_id: "kai" });
  await sees(page, "#panel", "Assigned since");
  await until("a line to the pickup", async () => (await painted(page, "busy")).width > 80);

  await call("PUT", "fleets/orders/dispatches/real", { restaurant_id: "noodles" });
  await sees(page, "[data-total=searching] dd", "1");
  await find(page, "real");
  await sees(page, "#panel", "Within 10.0 km: 1 busy");

  await find(page, dispatches[0].order_id);
  await press(page, "Cancel…");
  await answer(page, "Cancel the order");
  await sees(page, "#panel", "Cancelled since");
});

test("a crowd is shown as density, and no riders are fetched until few are in view", async (t) => {
  const crowd = Array.from({ length: 6400 }, (_, n) => [
    `r${n}`,
    { lat: 19.4 + (n % 80) / 800, lon: -99.2 + n / 64_000 },
  ]);
  const { page, requests } = await rig.open(t, await rig.service.fleet("crowd", Object.fromEntries(crowd)));
  await sees(page, "[data-total=online] dd", "6,400");
  await sees(page, ".leaflet-control-scale", /^[12] km/);
  await until("fine cells", async () => /^\d{1,2}$/.test(await page.locator("#densest").textContent()));
  await sees(page, "#caption", "Density");
  await painted(page, "dense");
  assert.deepEqual(
    requests.filter((url) => url.includes("/viewport")),
    [],
  );
  await find(page, "r3240");
  await sees(page, "#caption", /\d riders in view/);
});

test("a fleet astride 180° is shown whole, and from far out too", async (t) => {
  const riders = { west: { lat: -16.8, lon: 179.99 }, east: { lat: -16.8, lon: -179.99 } };
  const { page } = await rig.open(t, await rig.service.fleet("fiji", riders));
  await sees(page, "#caption", "2 riders in view");
  assert.ok((await painted(page, "available")).width > 200);
  await page.setViewportSize({ width: 1800, height: 1200 });
  await until("the whole world", async () => {
    await page.getByRole("button", { name: "Zoom out" }).click({ modifiers: ["Shift"], force: true });
    return page.locator(".leaflet-control-zoom-out.leaflet-disabled").count();
  });
  await sees(page, "#caption", "Density");
  await sees(page, "#connection", "Live");
  await page.getByRole("button", { name: "Show fleet" }).click();
  await sees(page, "#caption", "2 riders in view");
});

test("markup in names is shown as text, and streets load only when turned on", async (t) => {
  const { call, fleet } = rig.service;
  const at = { lat: 6.5, lon: 3.37 };
  await call("PUT", "zones/markup", { name: MARKUP, geometry: square(at) });
  await call("PUT", "restaurants/markup", { name: MARKUP, tags: [MARKUP], lat: 6.502, lon: 3.375 });
  const { page, requests } = await rig.open(t, await fleet("markup", { [MARKUP]: at }));
  const showsText = async (selector) => {
    await sees(page, selector, MARKUP);
    assert.equal(await page.locator('img[src="x"]').count(), 0);
  };
  await showsText(".zone-label");
  for (const [kind, colour] of Object.entries({ Restaurant: "restaurant", Rider: "available" })) {
    // A click closes the tooltip, so it is read first.
    const { x, y } = await painted(page, colour);
    await page.mouse.move(x, y);
    await showsText(".leaflet-tooltip-pane .leaflet-tooltip");
    await page.mouse.click(x, y);
    await showsText(`#panel h2:has-text("${kind}")`);
  }
  await call("PUT", `fleets/markup/dispatches/${encodeURIComponent(MARKUP)}`, { pickup: at });
  await showsText("#feed");
  await showsText("#orders");

  assert.deepEqual(
    requests.filter((url) => !url.startsWith(rig.service.url)),
    [],
  );
  const body = '<svg xmlns="http://www.w3.org/2000/svg" width="256" height="256"/>';
  await page.route(`${TILES}/**`, (route) => route.fulfill({ contentType: "image/svg+xml", body }));
  await page.getByLabel("Streets").check();
  await page.locator(".leaflet-tile-loaded").first().waitFor();
  await showsText(".leaflet-control-attribution");

  await page.route(`${TILES}/**`, (route) => route.abort());
  await press(page, "Zoom in");
  await sees(page, "#tiles-notice", "Street tiles are not loading");
});

test("the largest group is shown, though a meridian splits it or one rider strays", async (t) => {
  const group = (name, size, lat, lon) =>
    Array.from({ length: size }, (_, n) => [`${name}${n}`, { lat: lat + (n % 10) / 500, lon: lon + n / 2500 }]);
  const riders = [
    ...group("london", 100, 51.5, -0.0199),
    ...group("madrid", 70, 40.4, -3.7),
    ...group("stray", 1, 52.06, 0),
  ];
  const { page } = await rig.open(t, await rig.service.fleet("split", Object.fromEntries(riders)));
  await sees(page, "#caption", "100 riders in view");
  assert.ok((await painted(page, "available")).width > 300);
});

test("a ring opens its order, and all that share a spot can be chosen", async (t) => {
  const { call, fleet } = rig.service;
  const at = { lat: 59.33, lon: 18.06 };
  await call("PUT", "restaurants/buns", { name: "Buns", ...at });
  const token = await fleet("rings", { far: { ...at, lon: 18.065 } });
  await call("PUT", "fleets/rings/dispatches/one", { restaurant_id: "buns", vehicle: "van", tags: ["cold"] });
  const { page } = await rig.open(t, token);
  const ring = await painted(page, "searching");
  await page.mouse.click(ring.x + ring.width / 2, ring.y);
  await sees(page, "#panel", /Orderone.*1 without the vehicle “van” or the tag “cold”.*RestaurantBuns/);

  await call("PUT", "fleets/rings/dispatches/two", { restaurant_id: "buns", vehicle: "van" });
  await sees(page, "#orders", "two");
  await painted(page, "restaurant");
  await page.mouse.click(ring.x, ring.y);
  await sees(page, "#panel", /At this spot.*one.*two.*Buns/);
  await call("PATCH", "restaurants/buns", { open: false });
  await page.locator("#panel").getByRole("button", { name: "Buns" }).click();
  await sees(page, "#panel", "It takes no orders while closed");
  assert.equal(await page.getByRole("button", { name: "Send a test order" }).count(), 0);
});

test("long ids leave room for distances, and the nearest list holds still under the pointer", async (t) => {
  const { call, fleet } = rig.service;
  const at = { lat: 48.2, lon: 16.37 };
  const [first, second] = ["a", "b"].map((end) => `123e4567-e89b-12d3-a456-426614174000-night-${end}`);
  const { page } = await rig.open(t, await fleet("long", { [first]: at, [second]: { ...at, lon: 16.38 } }));
  const between = await painted(page, "available");
  await page.mouse.click(between.x - 40, between.y);
  await sees(page, "#panel .rows", /night-a.*night-b/);
  await assertReachable(page, [".rows button > :last-child", ".rows .id > :last-child"]);

  await page.locator("#panel .rows li").first().hover();
  await call("PATCH", `fleets/long/riders/${first}`, { status: "unavailable" });
  for (let readings = 0; readings < 3; readings++) await page.waitForResponse(/nearest/);
  assert.equal(await page.locator("#panel .rows li").count(), 2);
  await page.mouse.move(0, 0);
  await until("the list to move on", async () => (await page.locator("#panel .rows li").count()) === 1);
});

test("the fleet and every control are in reach on a phone, a tablet and a small laptop", async (t) => {
  const { call, fleet } = rig.service;
  const token = await fleet("a-fleet-with-a-long-name", { ann: { lat: 45.46, lon: 9.19 } });
  await call("PUT", "fleets/a-fleet-with-a-long-name/dispatches/1", { pickup: { lat: 45.46, lon: 9.19 } });
  const { page } = await rig.open(t, token, { hasTouch: true });
  await sees(page, "#orders", "Offered");
  for (const [width, height] of [
    [375, 553],
    [667, 331],
    [820, 1180],
    [1133, 744],
    [1280, 720],
  ]) {
    await page.setViewportSize({ width, height });
    await assertReachable(page, ["#sign-out", "#locate", ".leaflet-control-zoom-out", "#new-order", "#orders button"]);
    // The legend folds in the frame after the resize.
    await until(`room for the map at ${width}×${height}`, async () => {
      const [map, legend] = await Promise.all(["#map", "#legend"].map((part) => page.locator(part).boundingBox()));
      return map.height > 200 && legend.height < map.height / 4;
    });
  }
});
