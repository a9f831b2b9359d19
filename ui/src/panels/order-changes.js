// What has changed in an order, in words: for its timeline, and for a dialog that the change has overtaken.

/** @import { Changes, Dispatch, OnFailure, State } from "../types.js" */

import { asText, sentenceCase } from "../facts.js";
import { dayAndTime, distance, LABELS, moment, position, proofList } from "../format.js";
import { money } from "../money.js";

/** @type {Record<OnFailure, string>} */
export const ON_FAILURE = { return: "Take it back to the pickup", discard: "Do not take it back" };

/** @typedef {{label: string, show: (value: any, currency: string | null) => string}} Field */

/** @type {Partial<Record<string, Field>>} */
const FIELDS = {
  state: { label: "State", show: (/** @type {State} */ state) => LABELS[state] },
  rider_id: { label: "Rider", show: asText },
  pickup: { label: "Pickup", show: position },
  dropoff: { label: "Drop-off", show: position },
  ready_at: { label: "Ready", show: moment },
  deliver_after: { label: "Deliver after", show: dayAndTime },
  deliver_by: { label: "Deliver by", show: dayAndTime },
  priority: { label: "Priority", show: asText },
  size: { label: "Size", show: asText },
  vehicle: { label: "Vehicle", show: asText },
  tags: { label: "Tags", show: asText },
  radius_m: { label: "Search radius", show: distance },
  proof_required: { label: "Proof", show: proofList },
  cash_due: { label: "Cash due", show: money },
  on_failure: { label: "If it fails", show: (/** @type {OnFailure} */ value) => ON_FAILURE[value] },
  code: { label: "Code", show: asText },
  review: { label: "To review", show: (review) => sentenceCase(asText(review)) },
};

/**
 * @param {Dispatch} before
 * @param {Dispatch} after
 */
export const orderChanges = (before, after) => differences(before, after, [...Object.keys(FIELDS), "details"]);

/**
 * A line for each field, and for each key of `details`.
 * @param {Changes} changes
 * @param {string | null} currency
 */
export function changeLines({ details, ...others }, currency) {
  /** @type {(name: string, change: Changes[string], field?: Field) => string} */
  function line(name, { from, to }, { label, show } = { label: sentenceCase(name), show: quoted }) {
    const [was, is] = [from, to].map((value) => (value != null && show(value, currency)) || "none");
    return `${label}: ${was} → ${is}`;
  }
  const [oldDetails, newDetails] = [details?.from ?? {}, details?.to ?? {}];
  const changedDetails = differences(oldDetails, newDetails, Object.keys({ ...oldDetails, ...newDetails }));
  return [
    ...Object.entries(others).map(([name, change]) => line(name, change, FIELDS[name])),
    ...Object.entries(changedDetails).map(([name, change]) => line(name, change)),
  ];
}

/** @param {unknown} value */
const quoted = (value) => `“${asText(value)}”`;

/**
 * @param {Record<string, unknown>} before
 * @param {Record<string, unknown>} after
 * @param {string[]} names
 * @returns {Changes}
 */
function differences(before, after, names) {
  const changed = names.filter((name) => JSON.stringify(before[name] ?? null) !== JSON.stringify(after[name] ?? null));
  return Object.fromEntries(changed.map((name) => [name, { from: before[name], to: after[name] }]));
}
