// A rider's phone, for the tests of its page.

import { PHONE, sees, until } from "./browser.js";

export const ORDER = {
  pickup: { lat: 41.39, lon: 2.17 },
  dropoff: { lat: 41.4, lon: 2.18 },
  details: { address: "<b>1 Quay</b>", phone: "+34 555 0100" },
};
export const LOCATED = { geolocation: { latitude: 41.391, longitude: 2.17 }, permissions: ["geolocation"] };

/** Counts the notes that the page plays, and the screen locks that it asks for. */
function watchDevice() {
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
  const opened = await rig.visit(t, `${url}/rider#token=${token}`, { ...PHONE, prepare, ...options });
  await sees(opened.page, "#work", "You are off duty");
  await opened.page.getByRole("switch").click();
  return { ...opened, inFleet: (method, path, body) => call(method, `fleets/${fleetId}/${path}`, body) };
}

/** The page ignores a tap on a button that has only just moved, so this taps until the button has gone. */
export async function tap(page, name) {
  const button = page.getByRole("button", { name, exact: true });
  await button.first().waitFor();
  await until(`“${name}” to take`, async () => {
    const [left] = await button.evaluateAll((buttons) => [buttons.length, buttons[0]?.click()]);
    return left === 0 || (await page.locator("dialog[open]").count());
  });
}
