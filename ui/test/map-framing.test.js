// Where the console's map looks.

import assert from "node:assert/strict";
import { test } from "node:test";
import { painted, press, sees, setUp, until } from "./browser.js";
import { startProxy } from "./proxy.js";

const rig = setUp();
const PORTO = { lat: 41.15, lon: -8.61 };
const OSLO = { lat: 59.91, lon: 10.75 };
const scaleOf = (page) => page.locator(".leaflet-control-scale").textContent();

test("an empty fleet shows its first order, and then its first rider, though the map has been moved", async (t) => {
  const { call, fleet } = rig.service;
  const { page } = await rig.open(t, await fleet("fresh"));
  await sees(page, "[data-total=online] dd", "0");
  await call("PUT", "fleets/fresh/dispatches/1", { pickup: PORTO });
  await painted(page, "searching");
  await press(page, "Zoom in");
  await call("POST", "fleets/fresh/riders/first/location", OSLO);
  await sees(page, "#caption", "1 rider in view");
});

test("no rider is under a button or the legend once the fleet is shown", async (t) => {
  // As wide for its height as the map is, so that both corners reach the map's own.
  const riders = { northWest: { lat: 0.2, lon: 30 }, northEast: { lat: 0.2, lon: 30.21 }, south: { lat: 0, lon: 30 } };
  const { page } = await rig.open(t, await rig.service.fleet("corners", riders));
  await sees(page, "#caption", "3 riders in view");
  const coveredPixels = (canvas) =>
    ["#tools", "#legend", ".leaflet-control-zoom"].flatMap((selector) => {
      const [own, cover] = [canvas, document.querySelector(selector)].map((part) => part.getBoundingClientRect());
      const { data } = canvas.getContext("2d").getImageData(cover.x - own.x, cover.y - own.y, cover.width, cover.height);
      return data.some(Boolean) ? [selector] : [];
    });
  await painted(page, "available");
  // A zoom is in steps, so only some sizes leave no room to spare.
  for (let height = 700; height <= 820; height += 30) {
    await page.setViewportSize({ width: height + 640, height });
    const refitted = page.waitForResponse(/v1\/streets/);
    await press(page, "Show fleet");
    await refitted;
    assert.deepEqual(await page.locator("canvas.scene").evaluate(coveredPixels), [], `at a height of ${height}`);
  }
});

test("cells that were counted from far out do not flood the map as it closes in", async (t) => {
  const token = await rig.service.fleet("flash", { ann: PORTO });
  const prepare = async (page) => {
    // The map closes in only once it has drawn the world's cells, and then waits for its riders.
    await page.route("**/viewport?*", () => {});
    await page.route("**/density?*", async (route) => {
      const [west, , east] = new URL(route.request().url()).searchParams.get("bbox").split(",");
      if (east - west < 100) await sees(page, "#caption", "Density").catch(() => {});
      await route.continue();
    });
  };
  const { page, requests } = await rig.visit(t, `${rig.service.url}/#token=${token}`, { prepare });
  await until("the map to close in", () => requests.some((url) => url.includes("/viewport?")));
  const isBlank = (canvas) => !canvas.getContext("2d").getImageData(canvas.width / 2, canvas.height / 2, 1, 1).data[3];
  await page.evaluate(() => new Promise(requestAnimationFrame));
  assert.ok(await page.locator("canvas.scene").evaluate(isBlank));
});

test("a view is forgotten with its sign-in", async (t) => {
  const token = await rig.service.fleet("forgetting", { ann: PORTO });
  const { page } = await rig.open(t, token);
  await sees(page, "#caption", "1 rider in view");
  const first = await scaleOf(page);
  await page.getByRole("button", { name: "Zoom out" }).click({ modifiers: ["Shift"] });
  await until("a wider view", async () => (await scaleOf(page)) !== first);
  await press(page, "Sign out");
  await page.getByLabel("Dispatcher or admin token").fill(token);
  await press(page, "Sign in");
  await until("the first view", async () => (await scaleOf(page)) === first);
});

test("streets and the extract are asked for again after a reconnection", async (t) => {
  const proxy = await startProxy(rig.service.url);
  t.after(proxy.stop);
  const { page } = await rig.open(t, await rig.service.fleet("again", { ann: PORTO }), { url: proxy.url });
  await sees(page, "#caption", "1 rider in view");
  await page.waitForResponse(/viewport/);
  proxy.cut();
  await sees(page, "#banner", "Disconnected");
  const answers = [/v1\/streets/, /v1\/map/].map((path) => page.waitForResponse(path));
  proxy.mend();
  assert.ok((await Promise.all(answers)).every((answer) => answer.ok()));
});
