// The closed orders that still need a person. Each stays until someone clears it.

/** @import { Api } from "../service/api.js" */
/** @import { Supervisor } from "../service/poll.js" */
/** @import { Dispatch } from "../types.js" */

import { byId, h, say } from "../dom.js";
import { CAUSES, count, LABELS, moment } from "../format.js";
import { riderName } from "../rider-names.js";
import { poll } from "../service/poll.js";
import { MOST_ROWS, orderList } from "./order-list.js";
import { reviewText } from "./order-words.js";
import { idText } from "./parts.js";

const READ_EVERY_MS = 5000;
/** On a smaller screen the list starts folded, to leave room for the open orders. */
const ROOMY_SCREEN = "(min-width: 901px) and (min-height: 501px)";

/**
 * @param {Api} api
 * @param {string} path The fleet's.
 * @param {Supervisor} supervisor
 * @returns {() => void} Asks for a fresh reading.
 */
export function openReview(api, path, supervisor) {
  const { signal } = supervisor;
  const [section, list, fold] = [byId("review"), byId("review-list"), byId("review-switch")];
  const showRows = orderList(list, row, signal);
  /** @param {boolean} isOpen */
  const setOpen = (isOpen) => fold.setAttribute("aria-expanded", String(isOpen));

  setOpen(matchMedia(ROOMY_SCREEN).matches);
  fold.addEventListener("click", () => setOpen(fold.getAttribute("aria-expanded") !== "true"), { signal });
  signal.addEventListener("abort", () => {
    list.replaceChildren();
    section.hidden = true;
  });
  return poll(supervisor, READ_EVERY_MS, async () => {
    const { items, more } = await api.list(`${path}/dispatches`, { review: true, order: "newest" }, MOST_ROWS);
    if (signal.aborted) return;
    showRows(items);
    say(byId("review-count"), `${count(items.length)}${more ? "+" : ""}`);
    section.hidden = !list.hasChildNodes();
  });
}

/**
 * @param {Dispatch} order
 * @param {boolean} isListed
 */
function row(order, isListed) {
  const { order_id, state, rider_id, restaurant_name, closed_at, failure } = order;
  const why = [reviewText(order), failure && CAUSES[failure.cause]].filter(Boolean).join(" · ");
  const closedAt = closed_at && h("time", {}, moment(closed_at));
  const button = h(
    "button",
    { "data-kind": "order", "data-id": order_id },
    h("span", { class: "pair" }, h("b", { class: "grow" }, idText(order_id)), closedAt),
    h(
      "span",
      { class: "pair" },
      h("span", { class: `state ${state}` }, LABELS[state]),
      h("span", { class: "grow muted" }, [riderName(rider_id), restaurant_name].filter(Boolean).join(" · ")),
    ),
    h("small", {}, isListed ? why : "Cleared"),
  );
  return h("li", {}, button);
}
