/** @typedef {Record<string, string | number | boolean | number[] | undefined>} Query */

import { noteAnswer } from "./clock.js";

const TIMEOUT_MS = 10_000;
/** A picture takes far longer than that over a weak signal. */
const UPLOAD_TIMEOUT_MS = 60_000;

/** A failed request. `status` is 0 when nothing answered. */
export class Problem extends Error {
  /**
   * @param {number} status
   * @param {string} detail
   * @param {string} [code] The service's name for it.
   * @param {{field: string, message: string}[]} [fields] What is wrong with each field of the request.
   */
  constructor(status, detail, code, fields = []) {
    super(detail);
    this.status = status;
    this.code = code;
    this.fields = fields;
  }
}

/**
 * @param {unknown} error
 * @param {number} status
 */
export const hasStatus = (error, status) => error instanceof Problem && error.status === status;

/**
 * @param {unknown} error
 * @param {string} code
 */
export const hasCode = (error, code) => error instanceof Problem && error.code === code;

/**
 * Whether the service said no, so that asking again would not help.
 * @param {unknown} error
 */
export const isRefusal = (error) => [400, 403, 404, 409, 413, 422].some((status) => hasStatus(error, status));

/**
 * For `catch`: what does not exist becomes `undefined`.
 * @param {unknown} error
 */
export function ifMissing(error) {
  if (!hasStatus(error, 404)) throw error;
  return undefined;
}

export const NO_ANSWER = new Problem(0, "The service is not answering.");

/**
 * An id as one segment of a path.
 * @param {string} id
 */
export function segment(id) {
  // Escaped or not, a browser resolves these, and the request would reach another route.
  if (id === "." || id === "..") throw new Problem(400, `A browser cannot ask for the id “${id}”.`);
  return encodeURIComponent(id);
}

/** @type {(fleetPath: string, id: string) => string} */
export const orderPath = (fleetPath, id) => `${fleetPath}/dispatches/${segment(id)}`;

/** @type {(fleetPath: string, id: string) => string} */
export const riderPath = (fleetPath, id) => `${fleetPath}/riders/${segment(id)}`;

/** @param {string} id */
export const restaurantPath = (id) => `v1/restaurants/${segment(id)}`;

/** The service, as one token sees it. Paths are relative, so that a proxy may add a prefix. */
export class Api {
  /**
   * @param {string} token
   * @param {AbortSignal} signal Ends every request.
   * @param {(problem: Problem) => void} onRefused Hears when the token is no good.
   */
  constructor(token, signal, onRefused) {
    this.token = token;
    this.signal = signal;
    this.onRefused = onRefused;
  }

  /**
   * @param {string} path
   * @param {Query} [query]
   */
  get(path, query = {}) {
    const search = new URLSearchParams();
    for (const [name, value] of Object.entries(query)) if (value !== undefined) search.set(name, String(value));
    return this.send("GET", `${path}?${search}`);
  }

  /**
   * Follows a list's pages, to its end or until there are `most` items.
   * @param {string} path Its last segment is the name of the list.
   * @param {Query} query
   * @param {number} most
   * @returns {Promise<{items: any[], more: boolean}>}
   */
  async list(path, query, most) {
    const items = [];
    let cursor;
    do {
      const page = await this.get(path, { ...query, limit: Math.min(1000, most - items.length), cursor });
      items.push(...page[path.slice(path.lastIndexOf("/") + 1)]);
      cursor = page.next_cursor;
    } while (cursor && items.length < most);
    return { items, more: Boolean(cursor) };
  }

  /**
   * @param {string} method
   * @param {string} path
   * @param {object} [body] A `Blob` goes as it is, and anything else as JSON.
   * @returns {Promise<any>}
   */
  async send(method, path, body) {
    const isFile = body instanceof Blob;
    const request = new AbortController();
    const abort = () => request.abort();
    const timer = setTimeout(abort, isFile ? UPLOAD_TIMEOUT_MS : TIMEOUT_MS);
    this.signal.addEventListener("abort", abort);
    try {
      this.signal.throwIfAborted();
      const headers = body && { "Content-Type": isFile ? body.type : "application/json" };
      const content = isFile ? body : JSON.stringify(body);
      const response = await this.open(path, { method, headers, body: content, signal: request.signal });
      return response.status === 204 ? undefined : await response.json().catch(unreachable);
    } finally {
      clearTimeout(timer);
      this.signal.removeEventListener("abort", abort);
    }
  }

  /**
   * A successful response, with its body still to come.
   * @param {string} path
   * @param {RequestInit} init
   */
  async open(path, init) {
    const headers = { ...init.headers, Authorization: `Bearer ${this.token}` };
    const response = await fetch(path, { ...init, headers, cache: "no-store" }).catch(unreachable);
    if (response.ok) {
      noteAnswer(response);
      return response;
    }
    // A proxy's error page is not JSON.
    const body = await response.json().catch(() => null);
    const detail = body?.detail ?? `The service answered ${response.status}.`;
    const problem = new Problem(response.status, detail, body?.code, body?.errors);
    if (response.status === 401 && !this.signal.aborted) this.onRefused(problem);
    throw problem;
  }
}

/** @returns {never} */
export function unreachable() {
  throw NO_ANSWER;
}
