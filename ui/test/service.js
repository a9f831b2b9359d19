// A Nearhand of the tests' own: the real binary, with a throwaway directory and a port that the system chooses.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const binary = process.env.NEARHAND_BIN ?? fileURLToPath(new URL("../../target/debug/nearhand", import.meta.url));
// A developer's own NEARHAND_DATABASE must not receive the tests' data.
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("NEARHAND_")));

export async function startService(...flags) {
  const directory = mkdtempSync(join(tmpdir(), "nearhand-map-"));
  const child = spawn(binary, ["serve", "--listen", "127.0.0.1:0", "--data-dir", directory, ...flags], { env });
  const stop = async () => {
    if (child.exitCode === null && child.signalCode === null && child.kill()) await once(child, "exit");
    rmSync(directory, { recursive: true, force: true });
  };
  let log = "";
  const url = await new Promise((resolve, reject) => {
    const read = (chunk) => {
      log += chunk;
      const found = log.match(/listening on (http:\/\/127\.0\.0\.1:\d+)\D/);
      if (found) resolve(found[1]);
    };
    child.stdout.on("data", read);
    child.stderr.on("data", read);
    child.on("error", (cause) => reject(new Error(`cannot run ${binary}: build it, or set NEARHAND_BIN`, { cause })));
    child.on("exit", () => reject(new Error(`the service stopped:\n${log}`)));
    setTimeout(() => reject(new Error(`the service did not start:\n${log}`)), 60_000).unref();
  }).catch(async (error) => {
    await stop();
    throw error;
  });

  const token = (...claims) =>
    execFileSync(binary, ["token", "--data-dir", directory, ...claims], { env })
      .toString()
      .trim();
  const admin = token("--role", "admin");

  async function call(method, path, body) {
    const headers = { Authorization: `Bearer ${admin}`, "Content-Type": "application/json" };
    const response = await fetch(`${url}/v1/${path}`, { method, headers, body: JSON.stringify(body) });
    const text = await response.text();
    assert.ok(response.ok, `${method} ${path}: ${response.status} ${text}`);
    return text && JSON.parse(text);
  }

  /** Makes a fleet of riders, given as `{id: {lat, lon}}`, and gives a token for it alone. */
  async function fleet(id, riders = {}) {
    await call("PUT", `fleets/${id}`, { stale_after_s: 3600, offer_ttl_s: 600, matching: "nearest" });
    const locations = Object.entries(riders).map(([rider_id, at]) => ({ rider_id, ...at }));
    if (locations.length > 0) await call("POST", `fleets/${id}/locations`, { locations });
    return token("--role", "dispatcher", "--fleet", id);
  }

  return { url, admin, token, call, fleet, stop };
}
