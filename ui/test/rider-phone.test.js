// The rider's page on different phones: signing in and out, iPhones, old browsers and other languages.

import assert from "node:assert/strict";
import { test } from "node:test";
import { answer, assertReachable, PHONE, press, sees, setUp, until } from "./browser.js";
import { acknowledge, goOnDuty, LOCATED, ORDER, slide, tap, watchDevice } from "./rider-page.js";

const rig = setUp();

/** Makes Chromium behave as an iPhone's browser is documented to. It runs in the page. */
function imitateIphone({ standalone, version }) {
  Object.assign(navigator, { standalone });
  Object.defineProperty(navigator, "userAgent", { value: `Mozilla/5.0 (iPhone; CPU iPhone OS ${version.replace(".", "_")})` });
  delete Navigator.prototype.vibrate;
  for (const target of [window, document]) {
    const listen = target.addEventListener.bind(target);
    target.addEventListener = (type, ...rest) => type === "click" || listen(type, ...rest);
  }
  if (!standalone || version < "16.4") for (const name of ["PushManager", "Notification"]) delete window[name];
  if (version >= "16.4") return void Object.assign(navigator, { audioSession: { type: "auto" } });
  delete Navigator.prototype.wakeLock;
  for (const name of ["any", "timeout"]) delete AbortSignal[name];
  for (const name of ["toSorted", "toReversed", "with"]) delete Array.prototype[name];
  delete Object.groupBy;
  delete Promise.withResolvers;
}

function onIphone(version, { isOnHomeScreen: standalone }) {
  async function prepare(page) {
    await page.addInitScript(watchDevice);
    await page.addInitScript(imitateIphone, { standalone, version });
  }
  return { ...LOCATED, prepare };
}

test("a link that is cut short or revoked leaves a sign-in alone, and a good one takes its place", async (t) => {
  const { page, token, inFleet } = await goOnDuty(rig, t, "links", LOCATED);
  const tokenOfBob = async () => (await inFleet("POST", "riders/bob/tokens")).token;
  const revoked = await tokenOfBob();
  await inFleet("DELETE", "riders/bob/tokens");
  for (const bad of [token.slice(0, -5), token.slice(0, 30), revoked, rig.service.admin]) {
    await page.goto("about:blank");
    await page.goto(`${rig.service.url}/rider#token=${bad}`);
    await acknowledge(page, "does not work. You are still signed in as ann");
  }
  await page.goto(`${rig.service.url}/rider#token=${await tokenOfBob()}`);
  await sees(page, "#name", "bob");
  await inFleet("DELETE", "riders/bob/tokens");
  await sees(page, "#refusal", "Your sign-in has ended");

  await page.getByLabel("Your link").fill(token.slice(0, -5));
  await press(page, "Sign in");
  await sees(page, "#refusal", "it is cut short, or no longer valid");
});

test("on an iPhone's home screen, signing out warns of the food, and lasts", async (t) => {
  const { page, token, give } = await goOnDuty(rig, t, "home-screen", onIphone("18.3", { isOnHomeScreen: true }));
  await sees(page, "#sleeps", "cannot be kept awake");
  assert.equal(await page.evaluate(() => navigator.audioSession.type), "playback");
  await give(1);
  await slide(page, "Picked up");
  await sees(page, ".next h2", "Deliver");
  await tap(page, "Sign out");
  await sees(page, "dialog", "You are still carrying food: 1");
  await answer(page, "Sign out anyway");
  await sees(page, "#sign-in", "Scan the code");
  assert.ok(!(await page.evaluate(() => JSON.stringify(localStorage))).includes("Quay"));

  await page.goto("about:blank");
  await page.goto(`${rig.service.url}/rider#token=${token}`);
  await page.locator("#sign-in").waitFor();
  assert.ok(await page.locator("#shift").isHidden());
});

test("only an iPhone's manifest leaves the address alone, with its token", async (t) => {
  const startOf = (page) =>
    page.evaluate(async () => {
      const { href } = document.querySelector("link[rel=manifest]");
      const { start_url } = await (await fetch(href)).json();
      return start_url ? new URL(start_url, href).href : location.href;
    });
  const { page, token } = await goOnDuty(rig, t, "safari", onIphone("18.4", { isOnHomeScreen: false }));
  await sees(page, "#push", "Add to Home Screen");
  assert.equal(await startOf(page), `${rig.service.url}/rider#token=${token}`);
  const android = await rig.visit(t, `${rig.service.url}/rider#token=${token}`, PHONE);
  assert.equal(await startOf(android.page), `${rig.service.url}/rider`);
});

test("the oldest iPhone sounds an offer after one tap, warns that it may sleep, and takes the order", async (t) => {
  const { page, inFleet, give } = await goOnDuty(rig, t, "oldest", onIphone("15.4", { isOnHomeScreen: false }));
  await sees(page, "#sleeps", "cannot be kept awake");
  await page.reload();
  await sees(page, "#muted", "Tap anywhere");
  await page.locator(".idle").tap();
  await page.locator("#muted").waitFor({ state: "detached" });
  await give(1, { auto_accept: false });
  await until("a sound", () => page.evaluate(() => window.device.notes > 0));
  await tap(page, "Accept");
  assert.equal(await page.getByRole("link", { name: "Navigate" }).getAttribute("href"), "maps://?daddr=41.39,2.17");
  await slide(page, "Picked up");
  await until("the pickup", async () => (await inFleet("GET", "dispatches/1")).state === "picked_up");
});

test("an older browser is told so, by both pages", async (t) => {
  const prepare = (page) => page.addInitScript(() => delete AbortSignal.prototype.throwIfAborted);
  for (const path of ["rider", "follow"]) {
    const { page } = await rig.visit(t, `${rig.service.url}/${path}`, { ...PHONE, locale: "pt-BR", prepare });
    await page.locator("#too-old").evaluate((message) => message.getAnimations().forEach((delay) => delay.finish()));
    await sees(page, "#too-old", "antigo demais");
  }
});

test("the switch shows what the service holds, even while the rider is busy", async (t) => {
  const { page, inFleet, give } = await goOnDuty(rig, t, "switch", LOCATED);
  await give(1);
  await inFleet("PATCH", "riders/ann", { status: "unavailable" });
  await page.reload();
  await page.getByRole("switch", { name: "Off duty", checked: false }).waitFor();
  await inFleet("PATCH", "riders/ann", { status: "available", suspended: true });
  await page.reload();
  await page.getByRole("switch", { name: "Paused", checked: false }).waitFor();
});

test("an offer and a stop fit a small phone in each language, with its own money and distances", async (t) => {
  const { token, give } = await goOnDuty(rig, t, "languages", LOCATED);
  await rig.service.call("PATCH", "fleets/languages", { currency: "EUR", max_orders: 2 });
  await give("A", { cash_due: 1250 });
  await give("B", { auto_accept: false, dropoff: { ...ORDER.dropoff, lat: 41.4001 } });
  const expected = {
    "en-US": /Collect €12\.50.*1\.4 km north-east.*Accept.*Picked up/s,
    "ko-KR": /€12\.50 받기.*북동쪽 1\.4km.*수락.*픽업 완료/s,
    "es-ES": /Cobrar 12,50\s€.*1,4 km al noreste.*Aceptar.*Recogido/s,
    "pt-BR": /Cobrar €\s12,50.*1,4 km a nordeste.*Aceitar.*Retirado/s,
  };
  const overflows = (element) => element.scrollWidth > element.clientWidth || element.scrollHeight > element.clientHeight;
  for (const [locale, text] of Object.entries(expected)) {
    const phone = { ...PHONE, ...LOCATED, locale, viewport: { width: 320, height: 520 } };
    const { page } = await rig.visit(t, `${rig.service.url}/rider#token=${token}`, phone);
    await sees(page, "#shift", text);
    await assertReachable(page, ["#duty", ".offer .primary", ".slider"]);
    for (const control of await page.locator(".controls > *, .answers button").all()) {
      assert.ok(!(await control.evaluate(overflows)), await control.textContent());
    }
    await page.close();
  }
});
