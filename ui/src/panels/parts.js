// The pieces that panels are made of.

/** @import { Child } from "../dom.js" */

import { h } from "../dom.js";

/**
 * @param {string} kind
 * @param {string} name
 */
export const title = (kind, name) => h("h2", {}, h("small", {}, kind), name);

/** @param {string} text */
export const note = (text) => h("p", { class: "muted" }, text);

/**
 * Opens a rider or an order; the inspector hears the click.
 * @param {"rider" | "order" | "restaurant"} kind
 * @param {string} id
 */
export const link = (kind, id) => h("button", { class: "link", "data-kind": kind, "data-id": id, title: id }, id);

/**
 * The button that runs a panel's `act`.
 * @param {string} label
 * @param {"primary" | ""} look
 */
export const action = (label, look) => h("button", { class: look, "data-act": label }, label);

/**
 * A table of the facts that have a value.
 * @param {Record<string, Child>} values
 */
export function facts(values) {
  const known = Object.entries(values).filter(([, value]) => value);
  return h("dl", { class: "facts" }, ...known.flatMap(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]));
}
