// How long each page takes from its address to its content, in a small fleet and in one ten times the size.
// The pages for phones are also timed on a slow phone with a slow connection.

import { launchChromium, PHONE } from "../test/browser.js";
import { startService } from "../test/service.js";

const SIZES = [
  { riders: 1_000, orders: 100 },
  { riders: 10_000, orders: 1_000 },
];
const TRIES = 5;
/** What Lighthouse calls a mid-tier phone on slow 4G. */
const SLOW_4G = { offline: false, latency: 150, downloadThroughput: 1.6e6 / 8, uploadThroughput: 750e3 / 8 };
const SLOW_CPU = { rate: 4 };
const LAPTOP = { viewport: { width: 1360, height: 800 } };

/** @param {number} number Scattered over about 11 km square. */
const place = (number) => ({ lat: 52.3 + ((number * 7919) % 10_007) / 1e5, lon: 4.8 + ((number * 104_729) % 16_001) / 1e5 });

/**
 * Makes a fleet in which every order has a rider, and gives each page's address and what shows that it is ready.
 * @param {Awaited<ReturnType<typeof startService>>} service
 * @param {{riders: number, orders: number}} size
 */
async function prepare({ url, call, fleet }, { riders, orders }) {
  const name = `of${riders}`;
  const inFleet = (method, path, body) => call(method, `fleets/${name}/${path}`, body);
  const positions = Array.from({ length: riders }, (_, number) => [`rider${number}`, place(number)]);
  const staffToken = await fleet(name, Object.fromEntries(positions));
  for (let number = 0; number < orders; number += 1) {
    const stops = { pickup: place(number + riders), dropoff: place(number + 2 * riders) };
    await inFleet("PUT", `dispatches/${number}`, { ...stops, rider_id: `rider${number}`, auto_accept: true });
  }
  const { token } = await inFleet("POST", "riders/rider0/tokens");
  const { path } = await inFleet("POST", "dispatches/0/link");
  const phones = [
    { page: "the rider's page", address: `${url}/rider#token=${token}`, device: PHONE, content: ["#dock", "Picked up"] },
    { page: "the customer's link", address: url + path, device: PHONE, content: ["#eta", "min"] },
  ];
  return [
    { page: "the console", address: `${url}/#token=${staffToken}`, device: LAPTOP, content: ["#orders", "rider"] },
    ...phones,
    ...phones.map((visit) => ({ ...visit, page: `${visit.page}, slowed`, prepare: slowDown })),
  ];
}

/** @param {import("playwright-core").Page} tab */
async function slowDown(tab) {
  const devTools = await tab.context().newCDPSession(tab);
  await devTools.send("Network.enable");
  await devTools.send("Network.emulateNetworkConditions", SLOW_4G);
  await devTools.send("Emulation.setCPUThrottlingRate", SLOW_CPU);
}

/** It runs in the page, since watching from outside would take a share of the slowed processor. */
function noteWhenShown([selector, text]) {
  const { document, MutationObserver } = globalThis;
  globalThis.shown = new Promise((resolve) => {
    const observer = new MutationObserver(() => {
      if (!document.querySelector(selector)?.textContent.includes(text)) return;
      observer.disconnect();
      globalThis.requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
    });
    observer.observe(document, { childList: true, subtree: true });
  });
}

/**
 * Each try is a first visit, with nothing cached.
 * @param {import("playwright-core").Browser} browser
 * @param {{address: string, device: object, content: string[], prepare?: typeof slowDown}} visit
 */
async function medianMs(browser, { address, device, content, prepare }) {
  const times = [];
  while (times.length < TRIES) {
    const tab = await browser.newPage(device);
    await prepare?.(tab);
    await tab.addInitScript(noteWhenShown, content);
    await tab.goto(address, { waitUntil: "commit" });
    times.push(await tab.evaluate(() => globalThis.shown));
    await tab.close();
  }
  return times.sort((a, b) => a - b)[Math.floor(TRIES / 2)];
}

const service = await startService();
const browser = await launchChromium();
try {
  for (const size of SIZES) {
    console.log(`${size.riders} riders and ${size.orders} open orders`);
    for (const visit of await prepare(service, size)) {
      console.log(`  ${visit.page}: ${(await medianMs(browser, visit)).toFixed(0)} ms`);
    }
  }
} finally {
  await Promise.all([browser.close(), service.stop()]);
}
