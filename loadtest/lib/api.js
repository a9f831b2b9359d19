// Requests to the service on loopback.

import { sleep } from "k6";
import http from "k6/http";

import { SMOKE, setting } from "./settings.js";
import { ADMIN } from "./tokens.js";

const ORIGIN = `http://127.0.0.1:${setting("NEARHAND_PORT", 8080)}`;
const RETRIES = 10;
const PATIENCE_MS = 60_000;

/**
 * @typedef {object} Call
 * @property {string} [name] Groups the request's timings. A request without one is not measured.
 * @property {string} [token] The admin's, unless given.
 * @property {object} [body]
 */

/**
 * Throws unless the answer is a success.
 *
 * @param {string} method
 * @param {string} path
 * @param {Call} [call]
 */
export function send(method, path, { name, token = ADMIN, body } = {}) {
  const headers = { Authorization: `Bearer ${token}`, "Content-Type": "application/json" };
  const params = { headers, tags: { name: name ?? "unmeasured" } };
  for (let retries = 0; ; retries++) {
    const response = http.request(method, ORIGIN + path, body ? JSON.stringify(body) : null, params);
    if (response.status >= 200 && response.status < 300) return response;
    // A 503 says that the service is slow, which only a measured request may hold against it.
    if (response.status !== 503 || (name && !SMOKE) || retries === RETRIES) {
      throw new Error(`${method} ${path}: ${response.status} ${response.body ?? response.error}`);
    }
    sleep(Number(response.headers["Retry-After"] ?? 1));
  }
}

/**
 * Polls until `look` finds something, and returns that.
 *
 * @template T
 * @param {string} what
 * @param {() => T} look
 * @returns {T}
 */
export function waitFor(what, look) {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; sleep(0.05)) {
    const found = look();
    if (found) return found;
  }
  throw new Error(`gave up waiting for ${what}`);
}
