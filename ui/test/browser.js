// Chromium, and ways to read the map as a person does: by its words and its pixels.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after, before } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";
import { startService } from "./service.js";

const PATIENCE_MS = 30_000;

function findChromium() {
  const directories = (process.env.PATH ?? "").split(delimiter);
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const found = process.env.CHROMIUM ?? names.flatMap((name) => directories.map((at) => join(at, name))).find(existsSync);
  assert.ok(found, "install Chromium, or set CHROMIUM to its path");
  return found;
}

/** Gives a test file one service and one browser. Tests keep apart by each having a fleet in a place of its own. */
export function setUp(...flags) {
  let browser;
  const rig = {
    /** Opens the map. The test fails if the page throws or breaks its content security policy. */
    async open(t, token, { url = rig.service.url, ...options } = {}) {
      const page = await browser.newPage({ viewport: { width: 1200, height: 760 }, ...options });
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
      let isStreaming = false;
      page.on("response", (response) => (isStreaming ||= response.url().endsWith("/events")));
      await page.goto(`${url}/${token ? `#token=${token}` : ""}`);
      // The feed starts from when its stream opens, so a test must cause no event sooner.
      if (token) await until("the event stream", () => isStreaming);
      return { page, requests };
    },
  };
  before(async () => {
    rig.service = await startService(...flags);
    browser = await chromium.launch({ executablePath: findChromium(), args: ["--disable-gpu", "--disable-quic"] });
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

/** Waits for a colour of the palette to be on the canvas, and gives the middle and width of all that has it. */
export const painted = (page, name) => until(`something ${name}`, () => page.evaluate(findColour, name));

function findColour(name) {
  const canvas = document.querySelector("canvas.scene");
  if (!canvas) return null;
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
