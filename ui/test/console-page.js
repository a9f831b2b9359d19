// The console, opened on a fleet of one test's own.

import { find, sees } from "./browser.js";

export const PLACES = { pickup: { lat: 45.46, lon: 9.19 }, dropoff: { lat: 45.47, lon: 9.2 } };

/** Gives a function that opens the console on a new fleet, in which `ann` is between the pickup and the door. */
export const fleetOpener =
  (rig) =>
  async (t, id, settings = {}, options = {}) => {
    const { call, fleet } = rig.service;
    const token = await fleet(id, { ann: { lat: 45.465, lon: 9.19 } });
    await call("PATCH", `fleets/${id}`, settings);
    const { page } = await rig.open(t, token, options);
    const inFleet = (method, path, body) => call(method, `fleets/${id}/${path}`, body);
    const place = (orderId, fields) => inFleet("PUT", `dispatches/${orderId}`, { ...PLACES, ...fields });
    const give = (fields) => place("1", { ...fields, rider_id: "ann", auto_accept: true });
    return { page, inFleet, place, give, order: (orderId = "1") => inFleet("GET", `dispatches/${orderId}`) };
  };

/** Opens order 1, and waits for it to show this state. */
export async function openOrder(page, state) {
  await find(page, "1");
  await sees(page, "#panel", `${state} since`);
}

export const fieldOf = (page, label) => page.locator("dialog[open]").getByLabel(label, { exact: true });

export const typed = (page, label) => fieldOf(page, label).inputValue();

export const inMinutes = (minutes) => new Date(Date.now() + minutes * 60_000).toISOString();
