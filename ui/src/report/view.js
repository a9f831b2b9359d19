// The report's dialog, and the choice of its period.

/** @import { FleetContext } from "../types.js" */
/** @import { Span } from "./period.js" */

import { h } from "../dom.js";
import { sentence } from "../format.js";
import { latestOnly } from "../places/latest.js";
import { loadContent } from "./content.js";
import { dayAfter, dayBefore, isoDay, periodOf, periodTitle, timeZone } from "./period.js";

/** @type {Record<Span, string>} */
const SPANS = { day: "Day", week: "Week", month: "Month" };
/** A year that is still being typed, such as 0020, is then not asked for. */
const FIRST_DAY = "2000-01-01";

/** @param {FleetContext} context */
export function openReport(context) {
  const day = h("input", { type: "date", "aria-label": "Day", min: FIRST_DAY, max: "9998-12-31", required: "" });
  const spans = Object.entries(SPANS).map(([value, label]) => h("option", { value }, label));
  const span = h("select", { "aria-label": "Period" }, ...spans);
  const earlier = h("button", { type: "button", "aria-label": "Earlier" }, "‹");
  const later = h("button", { type: "button", "aria-label": "Later" }, "›");
  const close = h("button", { type: "button" }, "Close");
  const heading = h("h2", {});
  const content = h("div", { class: "report-content" });
  const controls = h("div", { class: "beside" }, earlier, day, later, span);
  const bar = h("div", { class: "report-bar" }, heading, controls, close);
  const dialog = h("dialog", { id: "report", "aria-label": "Report" }, bar, content);

  let period = periodOf(isoDay(new Date()), "day");
  const load = latestOnly(showFailure);

  /** The last period's figures go at once, so that none is read or downloaded as this one's. */
  function show() {
    if (!day.validity.valid) return;
    period = periodOf(day.value, /** @type {Span} */ (span.value));
    heading.replaceChildren(periodTitle(period), h("small", {}, `${context.fleet.id}, in ${timeZone()} time`));
    content.replaceChildren(h("p", { class: "muted", role: "status" }, "Loading…"));
    load(
      0,
      () => loadContent(context, period),
      (loaded) => content.replaceChildren(...loaded),
    );
  }

  /** @param {unknown} error */
  function showFailure(error) {
    const again = h("button", { type: "button" }, "Try again");
    again.addEventListener("click", show);
    content.replaceChildren(h("p", { class: "warning", role: "alert" }, sentence(error)), h("div", {}, again));
  }

  /** @param {string} chosen */
  function showDay(chosen) {
    day.value = chosen;
    show();
  }

  const { signal } = context.api;
  const dismiss = () => dialog.close();
  signal.addEventListener("abort", dismiss);
  close.addEventListener("click", dismiss);
  dialog.addEventListener("close", () => {
    signal.removeEventListener("abort", dismiss);
    dialog.remove();
  });
  earlier.addEventListener("click", () => showDay(dayBefore(period)));
  later.addEventListener("click", () => showDay(dayAfter(period)));
  controls.addEventListener("change", show);
  document.body.append(dialog);
  dialog.showModal();
  showDay(isoDay(period.since));
}
