import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { axisTop } from "../src/report/charts.js";
import { deliveryTimes, meanDay, shareOnTime, stepsOf } from "../src/report/figures.js";
import { assertReachable, PHONE, press, sees, setUp, until } from "./browser.js";

const rig = setUp();
const PLACES = { pickup: { lat: 45.46, lon: 9.19 }, dropoff: { lat: 45.47, lon: 9.19 } };
/** A zone in which it is about noon, so that no test runs over midnight. These names have their signs reversed. */
const hoursPastNoon = new Date().getUTCHours() - 12;
const AT_NOON = `Etc/GMT${hoursPastNoon < 0 ? "" : "+"}${hoursPastNoon}`;

const rowsOf = (page, table) => page.locator(`#report [aria-label=${table}] tbody tr`);
const cellsOf = (page, table) => rowsOf(page, table).first().locator("th, td").allTextContents();

async function openReport(t, token, options) {
  const { page } = await rig.open(t, token, options);
  await press(page, "Report");
  await page.locator(".report-totals").waitFor();
  return page;
}

async function download(page, button) {
  const [file] = await Promise.all([page.waitForEvent("download"), press(page, button)]);
  const [header, ...lines] = readFileSync(await file.path(), "utf8")
    .trim()
    .split(/\r?\n/)
    .map((line) => line.split(","));
  const rows = lines.map((cells) => Object.fromEntries(header.map((name, index) => [name, cells[index]])));
  return { name: file.suggestedFilename(), rows };
}

test("today's deliveries are added up by rider, restaurant and hour, and each table downloads", async (t) => {
  const token = await rig.service.fleet("today", { ann: PLACES.pickup });
  const call = (method, path, body) => rig.service.call(method, `fleets/today${path}`, body);
  await call("PATCH", "", { currency: "EUR" });
  await call("PATCH", "/riders/ann", { name: "=Ann" });
  await rig.service.call("PUT", "restaurants/pasta", { name: "<b>Pasta</b>", ...PLACES.pickup });
  const order = { restaurant_id: "pasta", dropoff: PLACES.dropoff };
  const deliver_by = new Date(Date.now() + 3_600_000).toISOString();
  const given = { ...order, deliver_by, cash_due: 1250, rider_id: "ann", auto_accept: true };
  for (const id of [1, 2]) {
    await call("PUT", `/dispatches/${id}`, given);
    await call("POST", `/dispatches/${id}/pickup`, {});
    await call("POST", `/dispatches/${id}/complete`, { cash_collected: 1250 });
  }
  await call("PUT", "/dispatches/3", order);
  await call("POST", "/dispatches/3/cancel", {});
  await until("the report", async () => (await call("GET", "/report?by=restaurant")).restaurants[0]?.cancelled === 1);

  const page = await openReport(t, token, { timezoneId: AT_NOON });
  await sees(page, ".report-totals", /Placed3Delivered2Failed0Cancelled1Expired0On time100%.*Cash€25\.00/);
  await sees(page, ".bar-chart li", /Up to 15 min2/);
  const [rider, restaurant] = [await cellsOf(page, "Riders"), await cellsOf(page, "Restaurants")];
  assert.deepEqual([rider[0], rider[1], rider.at(-1)], ["=Ann (ann)", "2", "€25.00"]);
  assert.deepEqual(restaurant.slice(0, 7), ["<b>Pasta</b>", "2", "0", "100%", "1", "0", "2.2 km"]);
  const placedColumns = page.locator("figure", { hasText: "Orders and riders" }).locator(".column");
  const heights = await placedColumns.evaluateAll((columns) => columns.map((column) => column.height.baseVal.value));
  assert.deepEqual([heights.length, heights[12] + heights[13]], [24, 3]);

  const payroll = await download(page, "Download riders as CSV");
  assert.equal(payroll.name, `today-riders-${await page.getByLabel("Day", { exact: true }).inputValue()}.csv`);
  assert.deepEqual([payroll.rows[0].name, payroll.rows[0].cash_collected], ["'=Ann", "2500"]);
  assert.equal((await download(page, "Download restaurants as CSV")).rows[0].completed, "2");

  await page.getByLabel("Period").selectOption("month");
  await sees(page, "#report [aria-label=Days] tbody tr", /\d{4}-\d\d-\d\d320100%/);
  await press(page, "Earlier");
  await sees(page, "#report [aria-label=Riders]", "None in this period");
  assert.deepEqual((await download(page, "Download riders as CSV")).rows, []);
});

test("a day on which the viewer's clock changes has its 23 or 25 hours", async (t) => {
  const page = await openReport(t, await rig.service.fleet("clocks"), { timezoneId: "Europe/Berlin" });
  async function hoursOf(day, title) {
    await page.getByLabel("Day", { exact: true }).fill(day);
    await sees(page, "#report h2", title);
    await rowsOf(page, "Hours").first().waitFor();
    return rowsOf(page, "Hours").locator("th").allTextContents();
  }
  const short = await hoursOf("2025-03-30", "30 March 2025");
  assert.deepEqual([short.length, ...short.slice(0, 3)], [23, "00:00", "01:00", "03:00"]);
  const long = await hoursOf("2025-10-26", "26 October 2025");
  assert.deepEqual([long.length, ...long.slice(2, 5)], [25, "02:00", "02:00 again", "03:00"]);
  const { rows } = await download(page, "Download hours as CSV");
  assert.deepEqual([rows[0].hour, rows[24].hour], ["2025-10-26T00:00:00+02:00", "2025-10-26T23:00:00+01:00"]);

  await page.getByLabel("Period").selectOption("week");
  await sees(page, "#report [aria-label=Days] tbody", /^2025-10-20.*2025-10-26/);
  assert.equal((await download(page, "Download hours as CSV")).rows.length, 7 * 24 + 1);
});

test("on a phone, a report that fails to load says so, and can be tried again", async (t) => {
  const page = await openReport(t, await rig.service.fleet("failing"), PHONE);
  await page.route("**/report?*", (route) => route.abort());
  await press(page, "Download riders as CSV");
  await sees(page, "#report [aria-label=Riders] .warning", "not answering");
  await press(page, "Earlier");
  await sees(page, ".report-content > .warning", "not answering");
  await page.unroute("**/report?*");
  await press(page, "Try again");
  await assertReachable(page, [".report-totals", "#report [aria-label=Later]", "#report select"]);
  await press(page.locator("#report"), "Close");
  await page.locator("#report").waitFor({ state: "detached" });
});

test("means leave out unsampled hours and idle days, and one late order is not 100%", () => {
  const hour = (time, placed, riders_online) => ({ hour: `2025-01-${time}:00:00+05:30`, placed, riders_online });
  const days = stepsOf([hour("01T22", 1, 4), hour("01T23", 2, null), hour("02T00", 5, null)], "week");
  assert.deepEqual(
    days.map((day) => [day.label, day.placed, day.riders_online]),
    [
      ["2025-01-01", 3, 4],
      ["2025-01-02", 5, null],
    ],
  );
  const evening = meanDay([hour("01T22", 1, 4), hour("02T22", 4, 6), hour("03T22", 0, 0)])[22];
  assert.deepEqual([evening.placed, evening.riders_online], [2.5, 5]);
  assert.equal(shareOnTime({ on_time: 999, late: 1 }), "99%");
  const within = { within_15_min: 1, within_30_min: 3, within_45_min: 6, within_60_min: 10 };
  const times = deliveryTimes({ completed: 15, ...within });
  assert.deepEqual(Object.values(Object.fromEntries(times)), [1, 2, 3, 4, 5]);
});

test("an axis reaches its values, with little to spare and a whole number half way", () => {
  for (let most = 0; most < 30_000; most = most * 1.07 + 0.3) {
    const top = axisTop(most);
    assert.ok(top >= most && top % 2 === 0 && top <= Math.max(2, most * 2), `${top} for ${most}`);
  }
});
