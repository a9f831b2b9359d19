import assert from "node:assert/strict";
import { test } from "node:test";
import { placeNames } from "../src/map/street-names.js";
import { answer, find, painted, press, sees, setUp, until } from "./browser.js";
import { writeExtract } from "./extract.js";
import { startProxy } from "./proxy.js";

/** In thousandths of a degree, which are 111 m north and 72 m east. */
const at = (east, north) => ({ lat: (50_000 + north) / 1000, lon: (8000 + east) / 1000 });
const street = (name, ...line) => ({ tags: { highway: "primary", name }, line });
const door = (name, number, at) => ({ tags: { "addr:street": name, "addr:housenumber": number }, at });
const [MILL_2, MILL_90] = [8.001, 8.009].map((lon) => ({ lat: 50.0001, lon }));
const extract = writeExtract([
  street("Mill Road", at(0, 0), at(5, 0), at(10, 0)),
  street("<b>Quay</b> Street", at(5, 0), at(5, 6)),
  door("Mill Road", "2", MILL_2),
  door("Mill Road", "90", MILL_90),
  { tags: { natural: "water" }, line: [at(6, 2), at(9, 2), at(9, 5), at(6, 5), at(6, 2)] },
]);
const rig = setUp("--roads", extract);

const fieldOf = (page, label) => page.locator("dialog[open]").getByLabel(label, { exact: true });
const holds = (page, label, value) =>
  until(`${label} to be ${value}`, async () => (await fieldOf(page, label).inputValue()) === value);

async function beginOrder(t, fleet) {
  const { page } = await rig.open(t, await rig.service.fleet(fleet));
  await press(page, "New order");
  await fieldOf(page, "Order id").fill("1");
  await fieldOf(page, "Pickup").fill("https://www.openstreetmap.org/?mlat=50.003&mlon=8.005");
  await sees(page, "dialog[open] .place-field", "On <b>Quay</b> Street");
  const placed = async () => {
    await answer(page, "Place order");
    await sees(page, "#panel h2", "Order1");
    return rig.service.call("GET", `fleets/${fleet}/dispatches/1`);
  };
  return { page, placed };
}

test("a carelessly typed address is chosen from a list, shown on a map, and never guessed", async (t) => {
  const { page, placed } = await beginOrder(t, "typing");
  await fieldOf(page, "Drop-off").fill("90 mlil rd");
  await sees(page, "[role=option]", "90 Mill Road");
  await page.keyboard.press("Escape");
  await answer(page, "Place order");
  await sees(page, "dialog[open] .warning", "Choose a place from its list");

  await fieldOf(page, "Drop-off").fill("2 mill");
  await sees(page, "[role=option]", "2 Mill Road");
  await page.keyboard.press("Enter");
  await holds(page, "Address", "2 Mill Road");
  await painted(page, "road", ".place-field:has([name=dropoff]) canvas");
  const { pickup, dropoff, details } = await placed();
  assert.deepEqual([pickup, dropoff, details], [at(5, 3), MILL_2, { address: "2 Mill Road" }]);
});

test("a door that the map lacks keeps its number while its pin is moved", async (t) => {
  const { page, placed } = await beginOrder(t, "unknown");
  await fieldOf(page, "Drop-off").fill("44 Mill Road");
  await page.getByRole("option", { name: /Mill Road\s*street only/ }).click();
  await sees(page, "dialog[open] .place-field", "the map does not have this door");
  await page.locator(".place-field:has([name=dropoff]) canvas").click({ position: { x: 100, y: 65 } });
  await sees(page, "dialog[open] .place-field", "On Mill Road");
  const { dropoff, details } = await placed();
  assert.ok(dropoff.lon < 8.004 && Math.abs(dropoff.lat - 50) < 0.0001, JSON.stringify(dropoff));
  assert.equal(details.address, "44 Mill Road");
});

test("a click on the map fills in the address, and a form warns when the two disagree", async (t) => {
  const { page, placed } = await beginOrder(t, "picking");
  await fieldOf(page, "Drop-off").fill("50.0003, 8.009");
  await holds(page, "Address", "90 Mill Road");
  await fieldOf(page, "Address").fill("");
  // The map comes to the pin, and so its middle is at that door.
  await page.getByRole("button", { name: "Pick on map" }).last().click();
  await page.locator("#map .pin").waitFor();
  await page.locator("#map").click();
  await holds(page, "Address", "90 Mill Road");

  await fieldOf(page, "Address").fill("2 Mill Rd, side door");
  await sees(page, ".address-advice", /disagree: 2 Mill Road is 57\d m away/);
  await press(page, "Move the drop-off there");
  await page.locator(".address-advice .warning").waitFor({ state: "detached" });
  const { dropoff, details } = await placed();
  assert.deepEqual([dropoff, details.address], [MILL_2, "2 Mill Rd, side door"]);
});

test("a chosen address outlasts a colleague's edit", async (t) => {
  const { page, placed } = await beginOrder(t, "editing");
  await placed();
  await press(page, "Edit…");
  await fieldOf(page, "Drop-off").fill("90 mill");
  await page.getByRole("option", { name: "90 Mill Road" }).click();
  await rig.service.call("PATCH", "fleets/editing/dispatches/1", { details: { note: "Ring" } });
  await answer(page, "Save");
  await sees(page, "dialog[open] .warning", "the order changed");
  await answer(page, "Save");
  await sees(page, "#panel", "90 Mill Road");
  assert.deepEqual((await rig.service.call("GET", "fleets/editing/dispatches/1")).dropoff, MILL_90);
});

test("the search box finds an address or a position, and begins an order to it", async (t) => {
  const { page } = await rig.open(t, await rig.service.fleet("searching"));
  await find(page, "geo:50.0001,8.001");
  await sees(page, "#panel", /Address\s*2 Mill Road/);
  await find(page, "mill rd, 90");
  await page.locator("#panel").getByRole("button", { name: "90 Mill Road" }).click();
  await sees(page, "#panel h2", "50.00010, 8.00900");
  await press(page, "New order to here");
  await holds(page, "Address", "90 Mill Road");
});

test("an empty fleet opens on the extract, even one that a restart has brought", async (t) => {
  const proxy = await startProxy(rig.service.url);
  t.after(proxy.stop);
  let hasExtract = false;
  async function prepare(page) {
    const asIfNone = (json) => (route) => (hasExtract ? route.continue() : route.fulfill({ json }));
    await page.route("**/v1/map?", asIfNone({ tile_url: null, bbox: null, main_bbox: null }));
    await page.route("**/v1/streets?*", asIfNone({ streets: [], water: [] }));
  }
  const { page } = await rig.visit(t, `${proxy.url}/#token=${await rig.service.fleet("fresh")}`, { prepare });
  await sees(page, "#connection", "Live");
  await press(page, "New order");
  await sees(page, "dialog[open] .place-field", "--roads");
  await press(page, "Back");

  proxy.cut();
  await sees(page, "#connection", "Disconnected");
  hasExtract = true;
  proxy.mend();
  await until("a close view", async () => (await painted(page, "water", "canvas.streets")).width > 50);
  await painted(page, "road", "canvas.streets");
  await sees(page, ".leaflet-control-attribution", "OpenStreetMap");
});

test("a name is written along its street's blocks, upright, and not over another", () => {
  const line = (name, ...points) => ({ name, points: points.map(([x, y]) => ({ x, y })) });
  const blocks = [line("West", [150, 100], [100, 100]), line("West", [200, 100], [150, 100])];
  const others = [line("Beside", [100, 105], [200, 105]), line("Short", [20, 20], [40, 20])];
  const labels = placeNames([...blocks, ...others], { x: 300, y: 300 }, () => 90);
  assert.deepEqual(
    labels.map(({ name, y, angle }) => [name, y, Math.abs(angle)]),
    [["West", 100, 0]],
  );
});
