// What the rider has typed, taken and drawn at a door, kept until the service has taken the report that it is for.
// A phone that is short of memory reloads the page on coming back from its camera.

/** @import { Picture } from "../types.js" */

import { memory } from "../storage.js";

/** As long as a dispatcher can reopen the order, and hand it to this rider again. */
const KEPT_FOR_MS = 24 * 3_600_000;

/**
 * By the name of its field. A picture is a `data:` URL.
 * @typedef {Partial<Record<string, string>>} Draft
 */

export class Drafts {
  #memory = memory("localStorage");
  /** @type {Map<string, {draft: Draft, savedAt: number}>} By order. */
  #entries;

  /** @param {string} name Under which they outlast a reload. */
  constructor(name) {
    this.name = name;
    this.#entries = new Map(this.#memory.get(name) ?? []);
    this.#save();
  }

  /**
   * @param {string} orderId
   * @returns {Draft}
   */
  of(orderId) {
    return this.#entries.get(orderId)?.draft ?? {};
  }

  /**
   * @param {string} orderId
   * @param {Draft} fields
   * @returns {boolean} Whether they would outlast a reload.
   */
  update(orderId, fields) {
    this.#entries.set(orderId, { draft: { ...this.of(orderId), ...fields }, savedAt: Date.now() });
    return this.#save();
  }

  /** @param {string} orderId */
  forget(orderId) {
    this.#entries.delete(orderId);
    this.#save();
  }

  forgetAll() {
    this.#entries.clear();
    this.#save();
  }

  /**
   * @param {string} orderId
   * @param {Picture} picture
   */
  pictureFile(orderId, picture) {
    // The page's policy does not let it fetch a `data:` URL.
    const [, type, base64] = this.of(orderId)[picture]?.match(/^data:(.+?);base64,(.+)$/) ?? [];
    if (!base64) return undefined;
    return new Blob([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))], { type });
  }

  #save() {
    for (const [orderId, { savedAt }] of this.#entries) {
      if (Date.now() - savedAt > KEPT_FOR_MS) this.#entries.delete(orderId);
    }
    return this.#memory.set(this.name, [...this.#entries]);
  }
}
