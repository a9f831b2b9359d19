// The finder's filters, and the query that they make.

/** @import { Answers } from "../form.js" */
/** @import { Query } from "../service/api.js" */
/** @import { FleetContext, OrderFilters } from "../types.js" */

import { h } from "../dom.js";
import { field } from "../form.js";
import { LABELS } from "../format.js";

const MOST_CHOICES = 1000;
const CLOSED_STATES = /** @type {const} */ (["completed", "failed", "cancelled", "expired"]);

/** @typedef {{id: string, name: string | null}} Named */

/**
 * @param {FleetContext} context
 * @param {OrderFilters} filters
 */
export function filterFields({ api, path, places }, { q = "", day = "", rider_id, restaurant_id, outcome }) {
  const { lat, lon } = places.near();
  const outcomes = [
    { id: "open", name: "Still open" },
    ...CLOSED_STATES.map((id) => ({ id, name: LABELS[id] })),
    { id: "review", name: "To review" },
  ];
  const text = { type: "search", value: q, maxlength: "200", autofocus: "" };
  return [
    field("Id, phone, address or note", "q", text),
    field("Day placed", "day", { type: "date", value: day, min: "2000-01-01", max: "2999-12-31" }),
    namedChoice("Rider", "rider_id", rider_id, api.list(`${path}/riders`, {}, MOST_CHOICES)),
    namedChoice("Restaurant", "restaurant_id", restaurant_id, api.list("v1/restaurants", { lat, lon }, MOST_CHOICES)),
    h("label", { class: "field" }, "Outcome", fill(h("select", { name: "outcome" }), outcomes, outcome)),
  ];
}

/**
 * A choice among things that are still being read.
 * @param {string} label
 * @param {string} name
 * @param {string | undefined} chosen
 * @param {Promise<{items: Named[]}>} reading
 */
function namedChoice(label, name, chosen, reading) {
  const select = fill(h("select", { name }), [], chosen);
  /** @type {(a: Named, b: Named) => number} */
  const byName = (a, b) => (a.name ?? a.id).localeCompare(b.name ?? b.id, undefined, { numeric: true });
  // If they cannot be read, neither can the orders, and the finder says so.
  reading.then(({ items }) => fill(select, items.sort(byName), select.value)).catch(() => {});
  return h("label", { class: "field" }, label, select);
}

/**
 * @param {HTMLSelectElement} select
 * @param {Named[]} choices
 * @param {string} [chosen] It is offered even if it is not among them.
 */
function fill(select, choices, chosen = "") {
  const unlisted = chosen && !choices.some(({ id }) => id === chosen) ? [{ id: chosen, name: null }] : [];
  const all = [{ id: "", name: "Any" }, ...unlisted, ...choices];
  select.replaceChildren(...all.map(({ id, name }) => h("option", { value: id }, name ?? id)));
  select.value = chosen;
  return select;
}

/**
 * @param {Answers} answers
 * @returns {OrderFilters}
 */
export const filtersIn = (answers) =>
  Object.fromEntries(["q", "day", "rider_id", "restaurant_id", "outcome"].map((name) => [name, answers.text(name)]));

/**
 * @param {OrderFilters} filters
 * @returns {Query}
 */
export function queryFor({ day, outcome, ...others }) {
  const byOutcome = outcome === "review" ? { review: true } : { state: outcome };
  return { ...others, ...byOutcome, ...(day && periodOf(day)), order: "newest" };
}

/**
 * From midnight to midnight in the viewer's time zone, however many hours that is.
 * @param {string} day As `yyyy-mm-dd`.
 */
function periodOf(day) {
  const [since, until] = [new Date(`${day}T00:00`), new Date(`${day}T12:00`)];
  until.setHours(24, 0, 0, 0);
  return { since: since.toISOString(), until: until.toISOString() };
}
