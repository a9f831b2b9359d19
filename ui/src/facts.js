/** @import { Child } from "./dom.js" */

import { h } from "./dom.js";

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
  const isPhone = /phone|mobile|tel/i.test(name) && /^\+?[\d ().-]{5,}$/.test(text);
  return isPhone ? h("a", { href: `tel:${text.replace(/[^\d+]/g, "")}` }, text) : text;
}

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
