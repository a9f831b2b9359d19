// Finding any order, open or closed, in a dialog over the console.

/** @import { FleetContext, OrderFilters } from "../types.js" */

import { button, h, say } from "../dom.js";
import { Answers, ask } from "../form.js";
import { orders as ordersText } from "../format.js";
import { latestOnly } from "../places/latest.js";
import { inPlainWords } from "../problem-words.js";
import { eraseQuestion } from "./erase.js";
import { filterFields, filtersIn, queryFor } from "./filters.js";
import { orderTable } from "./table.js";

const PAGE = 100;
const TYPING_PAUSE_MS = 250;

/**
 * @param {FleetContext} context
 * @returns {(filters?: OrderFilters) => void} Opens it. Without filters, it has those that it was left with.
 */
export function orderFinder(context) {
  /** @type {OrderFilters} */
  let lastFilters = {};
  return (filters = lastFilters) => openFinder(context, filters, (latest) => (lastFilters = latest));
}

/**
 * @param {FleetContext} context
 * @param {OrderFilters} initial
 * @param {(filters: OrderFilters) => void} onFilter
 */
function openFinder(context, initial, onFilter) {
  const { api, path } = context;
  const form = h("form", { role: "search" }, ...filterFields(context, initial));
  const table = orderTable(showTicked);
  const status = h("p", { class: "grow muted", role: "status" });
  const more = button("Show more", () => read(0));
  const erase = button("", eraseTicked, "danger");
  const close = button("Close", () => dialog.close());
  const dialog = h(
    "dialog",
    { id: "finder", "aria-label": "All orders" },
    h("div", { class: "beside" }, h("h2", { class: "grow" }, "All orders"), close),
    form,
    h("div", { class: "found" }, table.element),
    h("div", { class: "beside" }, status, more, erase),
  );
  const lookUp = latestOnly((error) => say(status, inPlainWords(error, form)));
  /** @type {string | undefined} */
  let cursor;

  /** Starts again. What was ticked goes at once, so that nothing unseen is erased. */
  function search(delayMs = 0) {
    cursor = undefined;
    table.clear();
    showTicked();
    read(delayMs);
  }

  /** @param {number} delayMs */
  function read(delayMs) {
    const filters = filtersIn(new Answers(form));
    onFilter(filters);
    more.hidden = true;
    say(status, "Searching…");
    lookUp(
      delayMs,
      async () => api.get(`${path}/dispatches`, { ...queryFor(filters), limit: PAGE, cursor }),
      ({ dispatches, next_cursor }) => {
        cursor = next_cursor;
        table.add(dispatches);
        more.hidden = !cursor;
        const found = ordersText(table.size());
        say(status, table.size() === 0 ? "No order matches." : cursor ? `The newest ${found}` : found);
      },
    );
  }

  function showTicked() {
    const { length } = table.ticked();
    say(erase, length > 0 ? `Erase ${ordersText(length)}…` : "");
  }

  async function eraseTicked() {
    await ask(eraseQuestion(context, table.ticked()), api.signal);
    context.refreshOrders();
    search();
  }

  form.addEventListener("input", () => search(TYPING_PAUSE_MS));
  form.addEventListener("submit", (event) => event.preventDefault());
  // The inspector hears the click, and opens the order.
  table.element.addEventListener("click", ({ target }) => {
    if (target instanceof Element && target.closest("button")) dialog.close();
  });
  const remove = () => dialog.remove();
  api.signal.addEventListener("abort", remove);
  dialog.addEventListener("close", () => {
    api.signal.removeEventListener("abort", remove);
    remove();
  });
  document.body.append(dialog);
  dialog.showModal();
  search();
}
