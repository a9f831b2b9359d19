// Chromium, and ways to read a page as a person does: by its words and its pixels.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after, before } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";
import { startService } from "./service.js";

const PATIENCE_MS = 30_000;
/** A name for the test's own service, which the browser does not trust as it does 127.0.0.1. */
export const PLAIN_HOST = "nearhand.test";
export const PHONE = { viewport: { width: 375, height: 553 }, hasTouch: true, isMobile: true };

function findChromium() {
  const directories = (process.env.PATH ?? "").split(delimiter);
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const found =
    process.env.CHROMIUM ?? names.flatMap((name) => directories.map((at) => join(at, name))).find(existsSync);
  assert.ok(found, "install Chromium, or set CHROMIUM to its path");
  return found;
}

export function launchChromium() {
  const args = [
    "--disable-gpu",
    "--disable-quic",
    "--no-proxy-server",
    `--host-resolver-rules=MAP ${PLAIN_HOST} 127.0.0.1`,
  ];
  return chromium.launch({ executablePath: findChromium(), args });
}

/** Gives a test file one service and one browser. Tests keep apart by each having a fleet in a place of its own. */
export function setUp(...flags) {
  let browser;
  const rig = {
    /** Opens a page. The test fails if it throws or breaks its content security policy. */
    async visit(t, address, { prepare, ...options } = {}) {
      const page = await browser.newPage({ viewport: { width: 1360, height: 800 }, ...options });
      page.setDefaultTimeout(PATIENCE_MS);
      const faults = [];
      const requests = [];
      page.on("pageerror", (error) => faults.push(error.stack));
      page.on("console", (line) => /Content Security Policy|integrity/.test(line.text()) && faults.push(line.text()));
      page.on("request", (request) => requests.push(request.url()));
      t.after(async () => {
        await page.close();
        assert.deepEqual(faults, []);
      });
      await prepare?.(page);
      await page.goto(address);
      return { page, requests };
    },

    /** Opens the console. */
    async open(t, token, { url = rig.service.url, ...options } = {}) {
      let isStreaming = false;
      const isStream = (response) => response.ok() && response.url().includes("/events?");
      const prepare = (page) => page.on("response", (response) => (isStreaming ||= isStream(response)));
      const opened = await rig.visit(t, `${url}/${token ? `#token=${token}` : ""}`, { prepare, ...options });
      if (token) await until("the event stream", () => isStreaming);
      return opened;
    },
  };
  before(async () => {
    rig.service = await startService(...flags);
    browser = await launchChromium();
  });
  after(() => Promise.all([browser?.close(), rig.service?.stop()]));
  return rig;
}

/** Waits for an element to show some text. */
export const sees = (page, selector, hasText) => page.locator(selector, { hasText }).first().waitFor();

export async function until(what, check) {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(50)) {
    const value = await check();
    if (value) return value;
  }
  assert.fail(`gave up waiting for ${what}`);
}

/** Waits for a colour of the palette to be on a canvas, and gives the middle and width of all that has it. */
export const painted = (page, name, selector = "canvas.scene") =>
  until(`something ${name}`, () => page.evaluate(findColour, [name, selector]));

function findColour([name, selector]) {
  const canvas = document.querySelector(selector);
  if (!canvas?.width) return null;
  const hex = getComputedStyle(canvas).getPropertyValue(`--${name}`).trim();
  const [red, green, blue] = [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  const [xs, ys] = [[], []];
  for (let at = 0; at < data.length; at += 4) {
    if (data[at + 3] < 200) continue;
    if (Math.abs(data[at] - red) + Math.abs(data[at + 1] - green) + Math.abs(data[at + 2] - blue) > 6) continue;
    xs.push((at / 4) % canvas.width);
    ys.push(Math.floor(at / 4 / canvas.width));
  }
  if (xs.length === 0) return null;
  const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;
  const { left, top } = canvas.getBoundingClientRect();
  return { x: left + mean(xs), y: top + mean(ys), width: Math.max(...xs) - Math.min(...xs) };
}

export async function clickOn(page, name) {
  const { x, y } = await painted(page, name);
  await page.mouse.click(x, y);
}

export async function find(page, id) {
  await page.getByRole("searchbox").fill(id);
  await page.keyboard.press("Enter");
}

/** Presses the button with just this name, on the page or inside a part of it. */
export const press = (within, name) => within.getByRole("button", { name, exact: true }).first().click();

/** Fills the open dialog's fields by their labels, and submits it. */
export async function answer(page, button, fields = {}) {
  const dialog = page.locator("dialog[open]");
  for (const [label, value] of Object.entries(fields)) await dialog.getByLabel(label, { exact: true }).fill(value);
  await press(dialog, button);
}

/** Fails unless each element is wholly on the screen, with nothing over its middle. */
export async function assertReachable(page, selectors) {
  const isReachable = (element) => {
    const { left, top, right, bottom, width } = element.getBoundingClientRect();
    const isOnScreen = width > 0 && left >= 0 && top >= 0 && right <= innerWidth + 1 && bottom <= innerHeight + 1;
    return isOnScreen && element.contains(document.elementFromPoint((left + right) / 2, (top + bottom) / 2));
  };
  for (const selector of selectors) {
    const size = JSON.stringify(page.viewportSize());
    await until(`${selector} to be reachable at ${size}`, () => page.locator(selector).first().evaluate(isReachable));
  }
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), page.viewportSize().width);
}

/** A headless browser's tabs are always visible. */
export const setHidden = (page, value) =>
  page.evaluate((value) => {
    Object.defineProperty(document, "hidden", { value, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
  }, value);
