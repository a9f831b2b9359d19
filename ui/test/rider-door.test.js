// The rider's page at the customer's door: arrival, proof, cash, and nobody there.

import assert from "node:assert/strict";
import { test } from "node:test";
import { answer, assertReachable, press, sees, setUp, until } from "./browser.js";
import { acknowledge, goOnDuty, LOCATED, ORDER, rideTo, slide, tap, throughProxy } from "./rider-page.js";

const rig = setUp();
const MIB = 1024 * 1024;
const ALL_PROOFS = ["code", "photo", "signature"];

/** Opens the page for a rider who has taken order 1 to its door. */
async function carry(t, fleetId, fields = {}, options = {}) {
  const opened = await goOnDuty(rig, t, fleetId, { ...LOCATED, ...options });
  const { page, inFleet } = opened;
  await sees(page, "#tracking", "Position shared");
  await rig.service.call("PATCH", `fleets/${fleetId}`, { currency: "EUR", max_orders: 2 });
  await opened.give(1, fields);
  await acknowledge(page, "You have been given order 1");
  await slide(page, "Picked up");
  await sees(page, ".next h2", "Deliver");
  await until("the pickup", async () => (await inFleet("GET", "dispatches/1")).state === "picked_up");
  await rideTo(page, ORDER.dropoff);
  const order = () => inFleet("GET", "dispatches/1");
  const reaches = (state) => until(state, () => order().then((latest) => latest.state === state && latest));
  return { ...opened, order, reaches };
}

/** Gives the page a camera's photo of seeded noise, which no JPEG makes small. */
async function takePhoto(page) {
  const size = await page.getByLabel("Take a photo").evaluate(async (input) => {
    const canvas = new OffscreenCanvas(2400, 1800);
    const pixels = new ImageData(canvas.width, canvas.height);
    const words = new Uint32Array(pixels.data.buffer);
    for (let at = 0, seed = 1; at < words.length; at++) {
      seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
      words[at] = (seed >>> 8) | 0xff000000;
    }
    canvas.getContext("2d").putImageData(pixels, 0, 0);
    const photo = await canvas.convertToBlob({ type: "image/jpeg", quality: 0.9 });
    const chosen = new DataTransfer();
    chosen.items.add(new File([photo], "door.jpg"));
    input.files = chosen.files;
    input.dispatchEvent(new Event("change"));
    return photo.size;
  });
  assert.ok(size > MIB);
  await page.getByAltText("Your photo").waitFor();
}

/** Draws across the pad with a finger, which must not scroll the page instead. */
async function sign(page) {
  const pad = page.getByRole("img", { name: "Signature pad" });
  await pad.evaluate((canvas) => canvas.scrollIntoView({ block: "center" }));
  await pad.tap({ trial: true });
  const box = await pad.boundingBox();
  const screen = await page.context().newCDPSession(page);
  const touch = (type, touchPoints) => screen.send("Input.dispatchTouchEvent", { type, touchPoints });
  const point = (step) => ({ x: box.x + 30 + step * 30, y: box.y + (step % 2 ? 25 : box.height - 25) });
  await touch("touchStart", [point(0)]);
  for (let step = 1; step < 9; step++) await touch("touchMove", [point(step)]);
  await touch("touchEnd", []);
  assert.deepEqual(await pad.boundingBox(), box);
}

/** A stored picture's size, and the share of it that is dark. */
async function storedPicture(page, fleetId, name) {
  const headers = { Authorization: `Bearer ${rig.service.admin}` };
  const response = await fetch(`${rig.service.url}/v1/fleets/${fleetId}/dispatches/1/proof/${name}`, { headers });
  assert.equal(response.status, 200);
  const base64 = Buffer.from(await response.arrayBuffer()).toString("base64");
  return page.evaluate(async (base64) => {
    const bytes = Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0));
    const picture = await createImageBitmap(new Blob([bytes]));
    const { width, height } = picture;
    const pen = new OffscreenCanvas(width, height).getContext("2d");
    pen.drawImage(picture, 0, 0);
    const dark = pen.getImageData(0, 0, width, height).data.filter((value, at) => at % 4 === 0 && value < 60);
    return { width, height, dark: dark.length / (width * height) };
  }, base64);
}

const otherThan = (code) => (code === "0000" ? "0001" : "0000");
const typed = (page, label) => page.getByLabel(label, { exact: true }).inputValue();

test("a rider delivers with a code, a photo, a signature, a note and cash", async (t) => {
  const { page, order, reaches } = await carry(t, "proof", { proof_required: ALL_PROOFS, cash_due: 1250 });
  await sees(page, ".next", /Collect €12\.50.*Code, Photo, Signature/);
  const { code } = await order();

  await slide(page, "Delivered");
  await assertReachable(page, ["dialog footer .primary"]);
  await press(page, "All €12.50");
  await answer(page, "Confirm delivery", { "The customer's code": otherThan(code), "Note (optional)": "Side gate" });
  await sees(page, "dialog .warning", "needs a photo");
  const notPicture = { name: "door.jpg", mimeType: "image/jpeg", buffer: Buffer.from("no picture") };
  await page.getByLabel("Take a photo").setInputFiles(notPicture);
  await sees(page, "dialog .warning", "not a picture");
  await takePhoto(page);
  await sign(page);
  await press(page, "Clear");
  await press(page, "Confirm delivery");
  await sees(page, "dialog .warning", "needs the customer's signature");
  await sign(page);
  await press(page, "Confirm delivery");
  await sees(page, "dialog .warning", "The code is wrong");
  assert.equal((await order()).code_tries_left, 4);

  await answer(page, "Confirm delivery", { "The customer's code": code });
  const { proof, cash_collected } = await reaches("completed");
  assert.deepEqual([proof.code, proof.note, cash_collected], [true, "Side gate", 1250]);
  const photo = await storedPicture(page, "proof", "photo");
  assert.ok(photo.width <= 1280 && photo.width / photo.height === 4 / 3);
  const { dark } = await storedPicture(page, "proof", "signature");
  assert.ok(dark > 0.01 && dark < 0.2, `${dark} of the signature is ink`);
  await sees(page, "#work", "Waiting for an offer");
  assert.equal(await page.locator("#notices").textContent(), "");
  await until("no picture to stay", () => page.evaluate(() => !JSON.stringify(localStorage).includes("data:image")));
});

test("a delivery pressed in a dead spot outlasts a reload, with its photo, its time and its place", async (t) => {
  const proxy = await throughProxy(rig, t);
  const options = { url: proxy.url };
  const { page, inFleet, reaches } = await carry(t, "dead-spot", { proof_required: ["photo"] }, options);
  await slide(page, "Delivered");
  await takePhoto(page);
  // As a phone does on coming back from its camera.
  await page.reload();
  await sees(page, "#tracking", "Position shared");
  await slide(page, "Delivered");
  await page.getByAltText("Your photo").waitFor();
  proxy.cut();
  await press(page, "Confirm delivery");
  await sees(page, "#trouble", "will be sent when it is back");
  const pressedBy = Date.now();

  await page.context().setGeolocation(LOCATED.geolocation);
  await inFleet("POST", "riders/ann/location", ORDER.pickup);
  await page.route("**/v1/**", (route) => route.abort());
  proxy.mend();
  await page.reload();
  await sees(page, "#trouble", "will be sent when it is back");
  const sending = page.waitForRequest(/complete$/);
  await page.unroute("**/v1/**");
  assert.ok(Date.parse((await sending).postDataJSON().at) <= pressedBy);
  const { proof, review } = await reaches("completed");
  assert.deepEqual([proof.photo, Math.round(proof.distance_m), review], [true, 0, []]);
});

test("a code that proves wrong after a dead spot is told through a reload, and nothing entered is lost", async (t) => {
  const proxy = await throughProxy(rig, t);
  const needs = { proof_required: ["code", "signature"], cash_due: 900 };
  const { page, order, reaches } = await carry(t, "late-refusal", needs, { url: proxy.url });
  const { code } = await order();
  proxy.cut();
  await slide(page, "Delivered");
  await sign(page);
  await answer(page, "Confirm delivery", { "The customer's code": otherThan(code), "Cash collected (EUR)": "8,5" });
  await sees(page, "#trouble", "The code is not checked until then");
  proxy.mend();
  await sees(page, "#notices", /Order 1: “Delivered” did not count.*code.*€8\.50/);
  await until("the dispatcher to hear", async () => (await order()).attention.includes("press_refused"));

  await page.reload();
  await sees(page, "#notices", "did not count");
  await slide(page, "Delivered");
  assert.equal(await typed(page, "Cash collected (EUR)"), "8,5");
  await answer(page, "Confirm delivery", { "The customer's code": code });
  const { proof, cash_collected } = await reaches("completed");
  assert.deepEqual([proof.signature, cash_collected], [true, 850]);
});

test("a delivery of an order that was cancelled meanwhile is told to the rider and the dispatcher", async (t) => {
  const proxy = await throughProxy(rig, t);
  const { page, inFleet } = await carry(t, "overtaken", {}, { url: proxy.url });
  proxy.cut();
  await tap(page, "Deliver with a note or photo");
  await answer(page, "Confirm delivery", { "Note (optional)": "With the porter" });
  await inFleet("POST", "dispatches/1/cancel");
  proxy.mend();
  await acknowledge(page, /did not count.*“With the porter”.*dispatcher is being told/);
  await acknowledge(page, "Order 1 was cancelled");
  assert.deepEqual((await inFleet("GET", "dispatches/1")).review, ["press_refused"]);

  const dispatcher = await rig.open(t, rig.service.token("--role", "dispatcher", "--fleet", "overtaken"));
  await dispatcher.page.locator("#review-list button", { hasText: "press was refused" }).click();
  await sees(dispatcher.page, "li", /“Delivered” was refused by ann at .*“With the porter”/);
});

test("with nobody there the food goes back, even in a dead spot", async (t) => {
  const proxy = await throughProxy(rig, t);
  const { page, reaches } = await carry(t, "nobody", {}, { url: proxy.url });
  proxy.cut();
  await tap(page, "Could not deliver");
  await page.getByLabel("Nobody there").check();
  await answer(page, "Not delivered", { "What happened (optional)": "Rang twice" });
  await sees(page, ".next h2", "Take back to the pickup");
  assert.equal(await page.getByRole("link", { name: "Navigate" }).getAttribute("href"), "geo:41.39,2.17?q=41.39,2.17");
  proxy.mend();
  const { failure } = await reaches("returning");
  assert.deepEqual([failure.cause, failure.reason], ["nobody_there", "Rang twice"]);
  await sees(page, ".next", "Nobody there");
  assert.ok(await page.locator("#notices").isHidden());
  await rideTo(page, ORDER.pickup);
  await slide(page, "Food returned");
  await reaches("failed");
});

test("on a shared trip, one order goes back while the other is delivered", async (t) => {
  const { page, inFleet, reaches } = await carry(t, "shared");
  const farther = { ...ORDER, dropoff: { lat: 41.4005, lon: 2.1805 }, cash_due: 0, rider_id: "ann", auto_accept: true };
  await inFleet("PUT", "dispatches/2", farther);
  await inFleet("POST", "dispatches/2/pickup");
  await sees(page, "#work", /Stop 1.*Deliver1.*Stop 2.*Deliver2/);
  await tap(page, "Could not deliver");
  await page.getByLabel("Wrong address").check();
  await press(page, "Not delivered");
  await reaches("returning");
  await sees(page, "#work", /Stop 1.*Deliver2.*Stop 2.*Take back/);
  await slide(page, "Delivered");
  await rideTo(page, ORDER.pickup);
  await slide(page, "Food returned");
  await reaches("failed");
  assert.equal((await inFleet("GET", "dispatches/2")).state, "completed");
});

test("after five wrong codes the rider is sent to the dispatcher", async (t) => {
  const { page, order } = await carry(t, "locked", { proof_required: ["code"] });
  const { code } = await order();
  const wrongCodes = ["0001", "0002", "0003", "0004", "0005", "0006"].filter((guess) => guess !== code).slice(0, 5);
  await slide(page, "Delivered");
  for (const [index, wrong] of wrongCodes.entries()) {
    await answer(page, "Confirm delivery", { "The customer's code": wrong });
    await sees(page, "dialog .warning", index < 4 ? `Tries left: ${4 - index}` : "Ask your dispatcher");
  }
  await press(page, "Back");
  await sees(page, ".next", "Too many wrong codes");
});

test("an order that is not to go back closes at the door", async (t) => {
  const { page, reaches } = await carry(t, "discard", { on_failure: "discard" });
  await tap(page, "Could not deliver");
  await sees(page, "dialog", "You need not take it back");
  await page.getByLabel("Damaged").check();
  await takePhoto(page);
  await press(page, "Not delivered");
  assert.equal((await reaches("failed")).proof.photo, true);
  await sees(page, "#work", "Waiting for an offer");
});

test("a rider is told to turn back, to try again, and to wait for the rider who takes over", async (t) => {
  const { page, inFleet } = await carry(t, "told");
  await inFleet("POST", "dispatches/1/fail", { cause: "cancelled" });
  await sees(page, "#notices", "Do not deliver order 1");
  await inFleet("POST", "dispatches/1/retry");
  await sees(page, "#notices", "Try again to deliver order 1");
  await sees(page, ".next h2", "Deliver");

  await inFleet("POST", "riders/bob/location", ORDER.pickup);
  await inFleet("PATCH", "riders/bob", { name: "Bob B" });
  await inFleet("POST", "dispatches/1/assign", { rider_id: "bob" });
  await sees(page, "#work", /Wait to hand it over1Bob B is coming/);
  await sees(page, "#notices", /Order 1 goes to another rider. Wait where you are/);
  await page.getByRole("switch").click();
  await page.getByRole("switch", { checked: false }).waitFor();
  await sees(page, "#tracking", "Position shared");
  await inFleet("POST", "dispatches/1/pickup", { rider_id: "bob" });
  await sees(page, "#work", "You are off duty");
  await sees(page, "#notices", "You need wait no longer");
});

test("an answer that a tunnel has delayed does not accept a later offer", async (t) => {
  const proxy = await throughProxy(rig, t);
  const { page, inFleet } = await goOnDuty(rig, t, "late-answer", { ...LOCATED, url: proxy.url });
  await sees(page, "#tracking", "Position shared");
  await inFleet("POST", "riders/bob/location", { lat: 42, lon: 3 });
  await inFleet("PUT", "dispatches/1", { ...ORDER, rider_id: "ann" });
  await sees(page, "#offer", "New offer");
  proxy.cut();
  await tap(page, "Accept");
  await inFleet("POST", "dispatches/1/assign", { rider_id: "bob", ask: true });
  await inFleet("POST", "dispatches/1/assign", { rider_id: "ann", ask: true });
  proxy.mend();
  await sees(page, "#notices", "That offer has gone");
  assert.equal((await inFleet("GET", "dispatches/1")).state, "offered");
  await tap(page, "Accept");
  await sees(page, ".next h2", "Pick up");
});
