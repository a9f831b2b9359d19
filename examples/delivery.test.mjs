// Runs the two examples against a throwaway service.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { startService } from "../ui/test/service.js";

const EXPECTED = [
  "dispatch.searching",
  "dispatch.offered ann",
  "dispatch.assigned ann",
  "dispatch.picked_up ann",
  "dispatch.completed ann",
  "ann is at 37.57, 126.985",
];

/** Starts a service, and gives the means to run the examples against it. */
async function setUp(t) {
  const service = await startService();
  t.after(service.stop);

  async function run(token, program, ...args) {
    const env = { NEARHAND_URL: service.url, NEARHAND_TOKEN: token };
    const options = { cwd: new URL(".", import.meta.url), env, signal: t.signal };
    return (await promisify(execFile)(program, args, options)).stdout.trim();
  }
  const staffToken = service.token("--role", "dispatcher");
  const backend = (...args) => run(staffToken, "backend/.venv/bin/python", "backend/backend.py", ...args);
  return { service, run, backend };
}

test("the back end and the rider take an order from placement to delivery", { timeout: 120_000 }, async (t) => {
  const { run, backend } = await setUp(t);
  const riderToken = await backend("token", "ann");
  const [printed] = await Promise.all([
    backend("order", "1001"),
    run(riderToken, process.execPath, "rider/generated/rider.js", "ann"),
  ]);
  assert.deepEqual(printed.split(/\s*\n/), EXPECTED);
});

test("the back end stops following an order whose delivery has failed", { timeout: 120_000 }, async (t) => {
  const { service, backend } = await setUp(t);
  const inFleet = (method, path, body) => service.call(method, `fleets/default/${path}`, body);
  const report = (verb, body) => inFleet("POST", `dispatches/1002/${verb}`, { rider_id: "ann", ...body });
  await inFleet("POST", "riders/ann/location", { lat: 37.5665, lon: 126.978 });

  async function failIt() {
    while ((await inFleet("GET", "dispatches")).dispatches.length === 0) await sleep(50, null, { signal: t.signal });
    await report("assign");
    await report("pickup");
    await report("fail", { cause: "nobody_there" });
    await report("return");
  }
  const ending = { stdout: /dispatch\.returning ann\s+dispatch\.failed ann/, stderr: /the order was not delivered/ };
  await Promise.all([assert.rejects(backend("order", "1002"), ending), failIt()]);
});

test("a checkout takes an order only if it can be delivered, and promises its time", { timeout: 120_000 }, async (t) => {
  const { service, run, backend } = await setUp(t);
  await assert.rejects(backend("checkout", "1003"), { stderr: /we cannot deliver: no_rider/ });

  const riderToken = await backend("token", "ann");
  await service.call("POST", "fleets/default/riders/ann/location", { lat: 37.5665, lon: 126.978 });
  const [printed] = await Promise.all([
    backend("checkout", "1003"),
    run(riderToken, process.execPath, "rider/generated/rider.js", "ann"),
  ]);
  const order = await service.call("GET", "fleets/default/dispatches/1003");
  assert.equal(order.state, "completed");
  assert.equal(Date.parse(printed.match(/promised by (.*)/)[1]), Date.parse(order.deliver_by));
});
