// The console's fields for times, numbers and riders.

/** @import { Child } from "../dom.js" */
/** @import { Answers } from "../form.js" */
/** @import { FleetContext, Position, Rider } from "../types.js" */

import { h } from "../dom.js";
import { field } from "../form.js";
import { distance } from "../format.js";
import { riderName } from "../rider-names.js";

const SUGGESTED_RIDERS = 20;
const SUGGEST_WITHIN_M = 50_000;

/**
 * @param {string} label
 * @param {string} name
 * @param {string | null} [time]
 */
export const timeField = (label, name, time) => field(label, name, { type: "datetime-local", value: localTime(time) });

/**
 * As `datetime-local` spells it.
 * @param {string | null} [time]
 */
function localTime(time) {
  if (!time) return "";
  const date = new Date(time);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, "yyyy-mm-ddThh:mm".length);
}

/**
 * @param {Answers} answers
 * @param {string} name
 */
export function timeIn(answers, name) {
  const text = answers.text(name);
  return text && new Date(text).toISOString();
}

/**
 * @param {string} label
 * @param {string} name
 * @param {number | null | undefined} size
 * @param {string} placeholder What a blank means.
 */
export const sizeField = (label, name, size, placeholder) =>
  field(label, name, { type: "number", min: "0", max: "1000000000", value: String(size ?? ""), placeholder });

/**
 * @param {Answers} answers
 * @param {string} name
 */
export function numberIn(answers, name) {
  const text = answers.text(name);
  return text === undefined ? undefined : Number(text);
}

/** @param {...Child} fields */
export const sideBySide = (...fields) => h("div", { class: "side-by-side" }, ...fields);

/**
 * Groups of fields, beside each other if the screen is wide enough.
 * @param {...Child[]} groups
 */
export const columns = (...groups) =>
  h("div", { class: "columns" }, ...groups.map((fields) => h("div", { class: "fields" }, ...fields)));

/**
 * Any rider's id, with the nearest available ones suggested.
 * @param {FleetContext} context
 * @param {string} label
 * @param {Position} near
 * @param {Record<string, string>} [attributes]
 * @param {string[]} [leftOut] Riders who are not to be suggested.
 */
export function riderField({ api, path }, label, { lat, lon }, attributes = {}, leftOut = []) {
  const suggestions = h("datalist", { id: "suggested-riders" });
  /** @param {Rider} rider */
  const option = ({ id, distance_m }) => h("option", { value: id }, `${riderName(id)}, ${distance(distance_m)} away`);
  /** @param {Rider} rider */
  const isSuggested = ({ id }) => !leftOut.includes(id);
  api
    .get(`${path}/nearest`, { lat, lon, limit: SUGGESTED_RIDERS, radius_m: SUGGEST_WITHIN_M })
    .then(({ riders }) => suggestions.append(...riders.filter(isSuggested).map(option)))
    // The id can still be typed.
    .catch(() => {});
  return h("div", {}, field(label, "rider_id", { list: suggestions.id, ...attributes }), suggestions);
}

/**
 * What a `PATCH` needs: the fields that the user changed, so that nothing is rounded or put back by a stale form.
 * @param {Record<string, unknown>} before The form's values when it opened.
 * @param {Record<string, unknown>} after
 */
export function changes(before, after) {
  const changed = Object.entries(after).filter(
    ([name, value]) => JSON.stringify(value) !== JSON.stringify(before[name]),
  );
  return Object.fromEntries(changed.map(([name, value]) => [name, value ?? null]));
}

/** Short enough to say over the phone. The service refuses one that is taken. */
export function newOrderId() {
  // crypto.randomUUID is missing over plain HTTP, which a pilot on a local network may well use.
  const bytes = [...crypto.getRandomValues(new Uint8Array(4))];
  return bytes.map((byte) => byte.toString(16).padStart(2, "0")).join("");
}
