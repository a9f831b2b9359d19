import assert from "node:assert/strict";
import { test } from "node:test";
import { answer, assertReachable, press, sees, setUp, until } from "./browser.js";
import { writeExtract } from "./extract.js";
import { watchDevice } from "./rider-page.js";

const MINUTE_MS = 60_000;
const MARKUP = "<img src=x onerror=alert(1)>";
const TABLET = { viewport: { width: 1024, height: 768 }, hasTouch: true, locale: "en-GB" };
const KITCHEN = { lat: 50, lon: 8 };
const DOOR = { lat: 50.0001, lon: 8.01 };

const extract = writeExtract([
  { tags: { highway: "residential", name: "Mill Road" }, line: [7.99, 8, 8.01, 8.02].map((lon) => ({ lat: 50, lon })) },
  { tags: { "addr:street": "Mill Road", "addr:housenumber": "12" }, at: DOOR },
]);
const rig = setUp("--roads", extract);
const call = (...request) => rig.service.call(...request);

/** A fleet with the rider Ann, a restaurant with the same id as the fleet, and that restaurant's page. */
async function openKitchen(t, id, options = {}) {
  const path = `fleets/${id}`;
  await rig.service.fleet(id, { r1: { lat: 50, lon: 7.992 } });
  await call("PATCH", path, { currency: "EUR" });
  await call("PATCH", `${path}/riders/r1`, { name: "Ann" });
  await call("PUT", `restaurants/${id}`, { name: "Tacos", ...KITCHEN, prep_s: 900 });
  const { token } = await call("POST", `${path}/restaurants/${id}/tokens`);
  const { page } = await rig.visit(t, `${rig.service.url}/restaurant#token=${token}`, { ...TABLET, ...options });
  await sees(page, "#name", "Tacos");
  const order = { restaurant_id: id, dropoff: DOOR, rider_id: "r1", auto_accept: true };
  return {
    page,
    token,
    orders: async () => (await call("GET", `${path}/dispatches`)).dispatches,
    place: (orderId, fields) => call("PUT", `${path}/dispatches/${orderId}`, { ...order, ...fields }),
    act: (orderId, action, body) => call("POST", `${path}/dispatches/${orderId}/${action}`, body),
  };
}

async function startOrder(page, [button, label] = ["New order", "Deliver to"]) {
  await press(page, button);
  await page.getByRole("combobox", { name: label }).fill("12 mill road");
  await page.getByRole("option", { name: /12.*address|12.*dirección/ }).click();
}

test("a kitchen quotes and places an order by address, and follows it to the door", async (t) => {
  const { page, orders, act } = await openKitchen(t, "evening");
  assert.equal(new URL(page.url()).hash, "");
  await startOrder(page);
  await sees(page, ".quote:not([aria-busy])", "Promise it by");
  await assertReachable(page, ["[name=ready_in]", "[name=deliver_after]", "[name=note]", ".quote"]);
  await answer(page, "Place order", { "Customer's name": MARKUP, "Cash to collect (EUR)": "12,5x" });
  await sees(page, "dialog .warning", "That is not an amount");
  await answer(page, "Place order", { "Cash to collect (EUR)": "12,50" });
  await sees(page, "#orders .card", /onerror.*Promised.*Mill Road.*€12.50/);

  const [placed] = await orders();
  assert.deepEqual([placed.cash_due, placed.dropoff, placed.details.name], [1250, DOOR, MARKUP]);
  assert.ok(Math.abs(Date.parse(placed.ready_at) - Date.parse(placed.created_at) - 15 * MINUTE_MS) < MINUTE_MS);
  assert.ok(placed.deliver_by > placed.ready_at);

  await page.getByRole("button", { name: "10 min late" }).dblclick();
  const isLate = (order) => order.ready_at !== placed.ready_at;
  const late = await until("the delay", async () => (await orders()).find(isLate));
  assert.equal(Date.parse(late.ready_at) - Date.parse(placed.ready_at), 10 * MINUTE_MS);
  await press(page, "Food is ready");
  await sees(page, "#orders button:disabled", "Ready ✓");

  await act(placed.order_id, "assign", { rider_id: "r1" });
  await sees(page, ".status", /^Ann (collects|is coming)/);
  await act(placed.order_id, "arrive");
  await sees(page, "#notices", `Ann is here for order ${placed.order_id}`);
  await press(page, "Link");
  assert.match(await page.locator("dialog input").inputValue(), /\/follow#token=./);
  await answer(page, "OK");

  await act(placed.order_id, "pickup");
  await sees(page, ".status", "Ann is delivering it");
  assert.equal(await page.locator("#notices li, [data-press=cancel]").count(), 0);
  await act(placed.order_id, "complete", { cash_collected: 1250 });
  await sees(page, "#finished", "Delivered · €12.50");
  await sees(page, "#no-orders", "No open orders");
});

test("a failed delivery chimes, and its notice outlasts a reload until it is read", async (t) => {
  const { page, place, act } = await openKitchen(t, "failure", { prepare: (page) => page.addInitScript(watchDevice) });
  await page.locator("#muted").click();
  await page.locator("#muted").waitFor({ state: "hidden" });
  await place("1");
  await act("1", "pickup");
  await act("1", "fail", { cause: "nobody_there" });
  await sees(page, "#notices", "Order 1 could not be delivered: Nobody there.");
  await until("a chime", () => page.evaluate(() => window.device.notes));

  await page.reload();
  await press(page.locator("#notices"), "OK");
  await page.reload();
  await sees(page, ".status", "Coming back: Nobody there");
  assert.equal(await page.locator("#notices li").count(), 0);
});

test("a handover on the road is no news to the kitchen, but a remake and a cancellation are", async (t) => {
  const { page, place, act } = await openKitchen(t, "handover");
  await call("POST", "fleets/handover/riders/r2/location", KITCHEN);
  await place("1");
  await act("1", "ready");
  await act("1", "pickup");
  await act("1", "assign", { rider_id: "r2" });
  await act("1", "arrive");
  await page.reload();
  await sees(page, ".status", "Another rider is taking it over");
  assert.equal(await page.locator("#notices li").count(), 0);

  await act("1", "assign", { rider_id: "r2", remake: true });
  await sees(page, "#notices", "Make order 1 again");
  await press(page, "Food is ready");
  await page.locator("#notices li").waitFor({ state: "detached" });
  await act("1", "cancel");
  await sees(page, "#notices", "Order 1 was cancelled.");
});

test("an edit keeps what a dispatcher changed meanwhile, and a pickup ends the chance to cancel", async (t) => {
  const { page, orders, place, act } = await openKitchen(t, "edits");
  await place("1", { details: { phone: "555 0100", note: "Ring\ntwice", items: ["taco"] } });
  await press(page, "Edit");
  const details = { phone: "555 0111", note: "Ring\ntwice", items: ["taco"] };
  await call("PATCH", "fleets/edits/dispatches/1", { details, cash_due: 500 });
  await answer(page, "Save", { "Customer's name": "Kim" });
  await sees(page, "#orders h2", "Kim");
  const [edited] = await orders();
  assert.deepEqual([edited.details, edited.cash_due], [{ ...details, name: "Kim" }, 500]);

  await press(page, "Cancel");
  await act("1", "pickup");
  await answer(page, "Cancel the order");
  await sees(page, "dialog .warning", "has been picked up or closed");
  await answer(page, "Back");

  await place("2", { rider_id: undefined });
  await press(page.getByRole("listitem", { name: "2" }), "Cancel");
  await answer(page, "Cancel the order");
  await sees(page, "#finished", "Cancelled");
  assert.equal(await page.locator("#notices li").count(), 0);
});

test("pressing again after a lost answer makes one order, as the form then stands", async (t) => {
  const { page, orders } = await openKitchen(t, "lost");
  const loseAnswer = (route) => route.fetch().then(() => route.abort());
  await page.route(/dispatches\/\w+$/, loseAnswer, { times: 1 });
  await startOrder(page);
  await answer(page, "Place order", { Note: "First" });
  await sees(page, "dialog .warning", "No connection");
  await answer(page, "Place order", { Note: "Second" });
  await sees(page, "#orders", "Second");
  assert.equal((await orders()).length, 1);
});

test("an order for tomorrow can be put off and moved, and a time that has passed is refused", async (t) => {
  const { page, orders } = await openKitchen(t, "later", { timezoneId: "UTC" });
  const inHours = (hours) => new Date(Date.now() + hours * 60 * MINUTE_MS).toISOString().slice(0, 16);
  const [tomorrow, moved] = [inHours(24), inHours(26)];
  await startOrder(page);
  await answer(page, "Place order", { "Deliver later, from": inHours(-2) });
  await sees(page, "dialog .warning", "That time has passed");
  await answer(page, "Place order", { "Deliver later, from": tomorrow });
  await sees(page, "#orders .card", /called in time.*Promised.*tomorrow/);
  const [placed] = await orders();
  assert.equal(placed.deliver_after, `${tomorrow}:00Z`);

  await press(page, "10 min late");
  const late = await until("the delay", async () => (await orders()).find(({ version }) => version > placed.version));
  const dueMs = (order) => Date.parse(order.ready_at ?? order.deliver_after);
  assert.equal(dueMs(late) - dueMs(placed), 10 * MINUTE_MS);

  await press(page, "Edit");
  await answer(page, "Save", { "Deliver later, from": moved });
  await until("the new time", async () => (await orders())[0].deliver_after === `${moved}:00Z`);
});

test("a paused kitchen is told why it cannot order, in its own language and on a small screen", async (t) => {
  const { page, orders } = await openKitchen(t, "paused", { locale: "es-ES", viewport: { width: 375, height: 667 } });
  await assertReachable(page, ["#pause", "#new-order"]);
  await press(page, "Pausar");
  await sees(page, "#paused", "En pausa");
  assert.equal((await call("GET", "restaurants/paused")).open, false);
  await startOrder(page, ["Nuevo pedido", "Entregar en"]);
  await sees(page, ".quote", "En pausa solo se aceptan");
  await answer(page, "Hacer el pedido");
  await sees(page, "dialog .warning", "En pausa solo se aceptan");
  await page.locator("dialog footer button").first().click();
  assert.deepEqual(await orders(), []);
  await press(page, "Reanudar");
  await page.locator("#paused").waitFor({ state: "hidden" });
});

test("revoking signs the tablet out and clears it, and the old link cannot undo a new sign-in", async (t) => {
  const { page, token, place } = await openKitchen(t, "revoked");
  await place("1", { details: { phone: "555 0100" } });
  await sees(page, "#orders", "555 0100");
  await call("DELETE", "fleets/revoked/restaurants/revoked/tokens");
  await sees(page, "#refusal", "Your sign-in has ended");
  assert.doesNotMatch(await page.locator("body").textContent(), /555 0100/);

  const fresh = await call("POST", "fleets/revoked/restaurants/revoked/tokens");
  await page.getByLabel("Your link").fill(`${rig.service.url}/restaurant#token=${fresh.token}`);
  await press(page, "Sign in");
  await sees(page, "#orders", "555 0100");
  await page.goto("about:blank");
  await page.goto(`${rig.service.url}/restaurant#token=${token}`);
  await sees(page, "#orders", "555 0100");
});

test("the console adds a restaurant, edits it without reopening it, and signs its tablet in and out", async (t) => {
  const { page } = await rig.open(t, rig.service.admin);
  await press(page, "Restaurants");
  await press(page, "Add restaurant");
  await page.getByRole("combobox", { name: "Where it is" }).fill("12 mill road");
  await page.getByRole("option", { name: /12.*address/ }).click();
  await call("PUT", "restaurants/taken", { name: "Buns", ...KITCHEN });
  const idField = "Id, if your own systems have one for it";
  await answer(page, "Add", { Name: MARKUP, "Minutes to make an order": "12", [idField]: "taken" });
  await sees(page, "dialog .warning", "“Buns” has the id “taken” already");
  await answer(page, "Add", { [idField]: "new/one" });
  await sees(page, "#panel", /onerror.*Mill Road.*12 min/);

  await press(page, "Sign-in code");
  await page.getByRole("img", { name: "QR code" }).waitFor();
  const { page: tablet } = await rig.visit(t, await page.locator("dialog[open] input").inputValue(), TABLET);
  await answer(page, "Done");
  await sees(tablet, "#name", MARKUP);

  await press(page, "Edit…");
  await press(tablet, "Pause");
  await sees(tablet, "#paused", "paused");
  await answer(page, "Save", { Name: "Noodles", Phone: "555 0123" });
  await sees(page, "#panel", /Noodles.*Closed.*555 0123/);
  const { prep_s, lat, lon } = await call("GET", "restaurants/new%2Fone");
  assert.deepEqual({ prep_s, lat, lon }, { prep_s: 720, ...DOOR });

  await press(page, "Sign out…");
  await answer(page, "Sign out");
  await sees(tablet, "#refusal", "Your sign-in has ended");
  await press(page, "Delete…");
  await answer(page, "Delete");
  await sees(page, "#panel .rows", "Buns");
  assert.doesNotMatch(await page.locator("#panel").textContent(), /Noodles/);
});
