// Runs the two examples against a throwaway service.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { test } from "node:test";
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

test("the back end and the rider take an order from placement to delivery", { timeout: 120_000 }, async (t) => {
  const service = await startService();
  t.after(service.stop);

  async function run(token, program, ...args) {
    const env = { NEARHAND_URL: service.url, NEARHAND_TOKEN: token };
    const options = { cwd: new URL(".", import.meta.url), env, signal: t.signal };
    return (await promisify(execFile)(program, args, options)).stdout.trim();
  }
  const staffToken = service.token("--role", "dispatcher");
  const backend = (...args) => run(staffToken, "backend/.venv/bin/python", "backend/backend.py", ...args);

  const riderToken = await backend("token", "ann");
  const [printed] = await Promise.all([
    backend("order", "1001"),
    run(riderToken, process.execPath, "rider/generated/rider.js", "ann"),
  ]);
  assert.deepEqual(printed.split(/\s*\n/), EXPECTED);
});
