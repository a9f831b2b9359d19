// A rider's phone, for the tests of its page.

import { PHONE, sees } from "./browser.js";
import { startProxy } from "./proxy.js";

export const ORDER = {
  pickup: { lat: 41.39, lon: 2.17 },
  dropoff: { lat: 41.4, lon: 2.18 },
  details: { address: "<b>1 Quay</b>", phone: "+34 555 0100" },
};
export const LOCATED = { geolocation: { latitude: 41.391, longitude: 2.17 }, permissions: ["geolocation"] };

/** Counts the notes that the page plays, and the screen locks that it asks for. */
export function watchDevice() {
  window.device = { notes: 0, locks: 0 };
  const { start } = OscillatorNode.prototype;
  OscillatorNode.prototype.start = function (...when) {
    window.device.notes += 1;
    start.apply(this, when);
  };
  if (!navigator.wakeLock) return;
  const request = navigator.wakeLock.request.bind(navigator.wakeLock);
  navigator.wakeLock.request = (type) => {
    window.device.locks += 1;
    return request(type);
  };
}

/** Opens the page for `ann` of a new fleet, and goes on duty. */
export async function goOnDuty(rig, t, fleetId, { url = rig.service.url, ...options }) {
  const { call, fleet } = rig.service;
  await fleet(fleetId);
  const { token } = await call("POST", `fleets/${fleetId}/riders/ann/tokens`);
  const prepare = (page) => page.addInitScript(watchDevice);
  const opened = await rig.visit(t, `${url}/rider#token=${token}`, { ...PHONE, locale: "en-GB", prepare, ...options });
  const { page } = opened;
  await page.getByRole("switch").tap();
  await page.getByRole("switch", { checked: true }).waitFor();
  const inFleet = (method, path, body) => call(method, `fleets/${fleetId}/${path}`, body);
  const give = (id, fields) => inFleet("PUT", `dispatches/${id}`, { ...ORDER, rider_id: "ann", auto_accept: true, ...fields });
  return { ...opened, token, inFleet, give };
}

export async function throughProxy(rig, t) {
  const proxy = await startProxy(rig.service.url);
  t.after(proxy.stop);
  return proxy;
}

/** It waits while the button is settling, as that is marked as disabled. */
export const tap = (page, name) => page.getByRole("button", { name, exact: true }).first().tap();

/** Touches the screen, and gives a way to move that finger and to lift it. */
export async function putFinger(page, { x, y }) {
  const screen = await page.context().newCDPSession(page);
  const touch = (type, touchPoints) => screen.send("Input.dispatchTouchEvent", { type, touchPoints });
  await touch("touchStart", [{ x, y }]);
  return { moveBy: (across) => touch("touchMove", [{ x: x + across, y }]), lift: () => touch("touchEnd", []) };
}

/** Slides the dock's knob, once that has some text. */
export async function slide(page, hasText) {
  const slider = page.locator(".slider:not([aria-disabled])", { hasText });
  await slider.waitFor();
  const { x, y, width, height } = await page.locator("#dock").boundingBox();
  const finger = await putFinger(page, { x: x + 40, y: y + height - 40 });
  for (const share of [0.3, 0.7]) await finger.moveBy(width * share);
  await finger.lift();
}

/** Waits for a notice, and presses its button. */
export async function acknowledge(page, hasText) {
  const notice = page.locator(".notice", { hasText }).first();
  await notice.getByRole("button").tap();
  await notice.waitFor({ state: "detached" });
}

/** Moves the phone to the next stop, and waits until the page knows. */
export async function rideTo(page, { lat, lon }) {
  await page.context().setGeolocation({ latitude: lat, longitude: lon });
  await sees(page, ".next .place", "You are there");
}
