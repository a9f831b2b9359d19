// How long each page takes from its address to its content, in a small fleet and in one ten times the size.

import { launchChromium, PHONE, sees } from "../test/browser.js";
import { startService } from "../test/service.js";

const SIZES = [
  { riders: 1_000, orders: 100 },
  { riders: 10_000, orders: 1_000 },
];
const TRIES = 5;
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
  return [
    { page: "the console", address: `${url}/#token=${staffToken}`, device: LAPTOP, content: ["#orders", "rider"] },
    { page: "the rider's page", address: `${url}/rider#token=${token}`, device: PHONE, content: ["#work", "Picked up"] },
    { page: "the customer's link", address: url + path, device: PHONE, content: ["#eta", "min"] },
  ];
}

/**
 * Each try is a first visit, with nothing cached.
 * @param {import("playwright-core").Browser} browser
 * @param {{address: string, device: object, content: string[]}} visit
 */
async function medianMs(browser, { address, device, content }) {
  const times = [];
  while (times.length < TRIES) {
    const tab = await browser.newPage(device);
    const started = performance.now();
    await tab.goto(address);
    await sees(tab, ...content);
    times.push(performance.now() - started);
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
