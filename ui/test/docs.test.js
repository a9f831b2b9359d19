import assert from "node:assert/strict";
import { test } from "node:test";
import { sees, setUp } from "./browser.js";
import { startProxy } from "./proxy.js";

const rig = setUp();

test("behind a path prefix, /docs posts a position with its example, and contacts no other host", async (t) => {
  const proxy = await startProxy(rig.service.url);
  t.after(proxy.stop);
  const { page, requests } = await rig.open(t, undefined, { url: proxy.url });
  await page.goto(`${proxy.url}/docs`);
  await sees(page, ".info", "nearhand token --role admin");
  assert.equal(await page.title(), "Nearhand API");

  await page.getByRole("button", { name: "Authorize" }).first().click();
  const dialog = page.locator(".modal-ux");
  await dialog.getByRole("textbox").fill(rig.service.admin);
  await dialog.locator("button.authorize").click();
  await dialog.locator("button.btn-done").click();

  const route = page.locator("#operations-riders-post_location");
  await route.getByText("Post a rider's position").click();
  await sees(route, ".responses-table", "outside_service_area");
  await route.getByRole("button", { name: "Try it out" }).click();
  await route.getByRole("button", { name: "Execute" }).click();
  await sees(route, ".live-responses-table", "applied");

  const elsewhere = requests.filter((address) => address.startsWith("http") && !address.startsWith(`${proxy.url}/`));
  assert.deepEqual(elsewhere, []);
});
