// Reads one period's report from the service, to show or to download.

/** @import { FleetContext } from "../types.js" */
/** @import { Period } from "./period.js" */

import { h, say } from "../dom.js";
import { sentence } from "../format.js";
import { unreachable } from "../service/api.js";
import { stepsOf, total } from "./figures.js";
import { charts, totals } from "./overview.js";
import { periodName, periodQuery, timeZone } from "./period.js";
import { MOST_ROWS, restaurantTable, riderTable, stepTable } from "./tables.js";

/** @typedef {"rider" | "restaurant" | "hour"} Grouping */

/** The browser needs the file for a moment after the click. */
const KEEP_FILE_MS = 60_000;

/** @type {(period: Period, by: Grouping) => Record<string, string>} */
const queryFor = (period, by) => ({ by, ...periodQuery(period), tz: timeZone() });

/**
 * @param {FleetContext} context
 * @param {Period} period
 */
export async function loadContent(context, period) {
  const { api, path, fleet } = context;
  const [{ hours }, { restaurants }, { riders }] = await Promise.all([
    api.get(`${path}/report`, queryFor(period, "hour")),
    api.get(`${path}/report`, queryFor(period, "restaurant")),
    // One more than is shown tells that there are more.
    api.get(`${path}/report`, { ...queryFor(period, "rider"), limit: MOST_ROWS + 1 }),
  ]);
  const unit = period.span === "day" ? "Hour" : "Day";

  /** @type {(heading: string, by: Grouping, table: HTMLElement) => HTMLElement} */
  function section(heading, by, table) {
    const failure = h("p", { class: "warning", role: "alert", hidden: "" });
    const button = h("button", { type: "button" }, `Download ${by}s as CSV`);
    button.addEventListener("click", () => {
      say(failure, "");
      download(context, period, by).catch((error) => say(failure, sentence(error)));
    });
    const bar = h("div", { class: "beside" }, h("h3", {}, heading), button);
    return h("section", { "aria-label": heading }, bar, failure, table);
  }

  return [
    totals(total(hours), fleet.currency),
    charts(hours, period.span, restaurants),
    section("Riders", "rider", riderTable(riders, fleet.currency)),
    section("Restaurants", "restaurant", restaurantTable(restaurants, fleet.currency)),
    section(`${unit}s`, "hour", stepTable(stepsOf(hours, period.span), unit)),
    h("p", { class: "muted" }, "An order counts when it closed. Files give metres, seconds, and cash in minor units."),
  ];
}

/**
 * A plain link would not carry the token.
 * @param {FleetContext} context
 * @param {Period} period
 * @param {Grouping} by
 */
async function download({ api, path, fleet }, period, by) {
  const query = new URLSearchParams({ ...queryFor(period, by), format: "csv" });
  const response = await api.open(`${path}/report?${query}`, { signal: api.signal });
  if (response.headers.has("Link")) throw new Error("There are too many rows for one file. Choose a shorter period.");
  const href = URL.createObjectURL(await response.blob().catch(unreachable));
  h("a", { href, download: `${fleet.id}-${by}s-${periodName(period)}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_FILE_MS);
}
