// The pieces that panels are made of.

/** @import { Choice, Panel, PanelAction } from "../types.js" */

import { h } from "../dom.js";
import { riderName } from "../rider-names.js";

/** Ids often differ only at the end, so this much of a long one is never cut. */
const KEPT_END = 6;
const SHORT_ID = 12;

/**
 * @param {string} kind
 * @param {string} name
 */
export const title = (kind, name) => h("h2", {}, h("small", {}, kind), name);

/** @param {string} text */
export const note = (text) => h("p", { class: "muted" }, text);

/** @type {(text: string | false | null | undefined) => HTMLElement | false} */
export const warning = (text) => (text ? h("p", { class: "warning" }, text) : false);

/**
 * @param {string} text
 * @param {string} look
 */
export const badge = (text, look) => h("span", { class: `badge ${look}` }, text);

/**
 * An id that loses its middle if it does not fit.
 * @param {string} id
 */
export function idText(id) {
  const characters = [...id];
  const cut = characters.length > SHORT_ID ? characters.length - KEPT_END : characters.length;
  const [start, end] = [characters.slice(0, cut).join(""), characters.slice(cut).join("")];
  return h("span", { class: "id", title: id }, h("span", {}, start), end && h("span", {}, end));
}

/**
 * Opens a rider, an order or a restaurant; the inspector hears the click.
 * @param {Choice["kind"]} kind
 * @param {string} id
 * @param {string | null} [name]
 */
export const link = (kind, id, name) =>
  h("button", { class: "link", "data-kind": kind, "data-id": id, "aria-label": name ?? id }, name ?? idText(id));

/** @param {string} id */
export const riderLink = (id) => link("rider", id, riderName(id) === id ? null : riderName(id));

/**
 * A button for each action; the inspector hears the click.
 * @param {PanelAction[]} actions
 */
export function buttons(actions) {
  const each = actions.map(({ label, look = "" }) => h("button", { class: look, "data-action": label }, label));
  return h("div", { class: "actions" }, ...each);
}

/**
 * Asks which of several things was meant.
 * @param {string} heading
 * @param {Choice[]} choices
 * @returns {Panel}
 */
export function choicePanel(heading, choices) {
  const rows = choices.map(({ kind, id, label }) => {
    const parts = [h("span", { class: "muted kind" }, kind), h("span", { class: "grow" }, label)];
    return h("li", {}, h("button", { "data-kind": kind, "data-id": id }, ...parts));
  });
  return { content: [h("h3", {}, heading), h("ol", { class: "rows" }, ...rows)] };
}

/**
 * After a tap, `:hover` stays on, so only a real pointer counts.
 * @param {Element | null} element
 */
export const isPointedAt = (element) => !matchMedia("(pointer: coarse)").matches && Boolean(element?.matches(":hover"));
