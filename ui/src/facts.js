/** @import { Child } from "./dom.js" */

import { h } from "./dom.js";

const PHONE_WORD = /phone|^(mobile|tel|cell|tel[eé]fono|telefone|m[oó]vil|celular)$|전화|연락처|휴대폰/i;

/**
 * A table of the facts that have a value.
 * @param {Record<string, Child> | [string, Child][]} values
 */
export function facts(values) {
  const known = (Array.isArray(values) ? values : Object.entries(values)).filter(([, value]) => value);
  return h("dl", { class: "facts" }, ...known.flatMap(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]));
}

/**
 * An order's `details`, which may be any JSON. A phone number can be tapped.
 * @param {Record<string, unknown> | undefined} details
 */
export function detailFacts(details) {
  const entries = Object.entries(details ?? {}).filter(([, value]) => value !== null);
  /** @type {[string, Child][]} */
  const rows = entries.map(([name, value]) => [sentenceCase(name), detailValue(name, value)]);
  return rows.length > 0 && facts(rows);
}

/** @param {string} name */
export const sentenceCase = (name) => name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");

/**
 * @param {string} name
 * @param {unknown} value
 * @returns {Child}
 */
function detailValue(name, value) {
  const text = asText(value);
  return namesAPhone(name) ? phoneLink(text) : text;
}

/**
 * It goes by whole words, since `hotel` has a `tel` in it, and `automobile` a `mobile`.
 * @param {string} name
 */
export function namesAPhone(name) {
  const words = name.replace(/([a-z])([A-Z])/g, "$1 $2").split(/[^\p{L}]+/u);
  return words.some((word) => PHONE_WORD.test(word));
}

/**
 * A link that calls it, if it is a number.
 * @param {string} text
 */
export const phoneLink = (text) =>
  /^\+?[\d ().-]{5,}$/.test(text) ? h("a", { href: `tel:${text.replace(/[^\d+]/g, "")}` }, text) : text;

/**
 * @param {unknown} value
 * @returns {string}
 */
export function asText(value) {
  if (Array.isArray(value)) return value.map(asText).join("; ");
  if (typeof value !== "object" || value === null) return String(value ?? "");
  return Object.entries(value)
    .map(([name, inner]) => `${name}: ${asText(inner)}`)
    .join(", ");
}

/**
 * A bar of steps, lit up to the one that has been reached.
 * @param {string[]} names
 * @param {number} reached
 */
export function stepBar(names, reached) {
  const steps = names.map((name, index) => h("li", index <= reached ? { class: "reached" } : {}, name));
  return h("ol", { class: "steps", "aria-hidden": "true" }, ...steps);
}
