// The order form's quote, which follows what is typed.

/** @import { Child } from "../dom.js" */
/** @import { FleetContext, Quote, QuoteReason } from "../types.js" */

import { h, patch } from "../dom.js";
import { Answers } from "../form.js";
import { dayAndTime, distance } from "../format.js";
import { inPlainWords } from "../problem-words.js";
import { poll } from "../service/poll.js";
import { tooEarlyForRider } from "./promise-fields.js";

/** The form is read rather than listened to, since a click on the map changes a field without any event. */
const READ_FORM_EVERY_MS = 250;
/** Riders move and orders come while the form is open. */
const QUOTE_LASTS_MS = 10_000;

/** @type {Record<QuoteReason, string>} */
const REASONS = {
  restaurant_closed: "The restaurant is closed. It takes only orders for over an hour from now.",
  outside_service_area: "The pickup is outside the fleet's service area.",
  outside_delivery_zones: "The drop-off is outside the restaurant's delivery zones.",
  no_route: "No road leads from the pickup to the drop-off.",
  no_rider: "No rider can take it at present. If you place it, it waits for one.",
  too_late: "It would miss its deadline.",
};

/** @typedef {{look: "blank" | "good" | "bad", lines: Child[]}} Verdict */

/** @type {Verdict} */
const NOT_YET = { look: "blank", lines: ["Give a pickup and a drop-off to see when it would arrive."] };

/** @typedef {{rider_id?: string, ready_at?: string, deliver_after?: string}} QuotedOrder */

/**
 * @param {FleetContext} context
 * @param {(answers: Answers) => QuotedOrder} orderIn The body to quote. It throws while the form has no pickup.
 * @param {boolean} [isHeld] Whether a rider has the order already.
 */
export function liveQuote({ api, path }, orderIn, isHeld = false) {
  const element = h("div", { class: "quote", role: "status", "aria-label": "Quote" });
  const closed = new AbortController();
  let asked = { body: "", at: 0 };

  /** @param {Verdict} verdict */
  function show({ look, lines }) {
    element.dataset.look = look;
    const paragraphs = lines.filter(Boolean).map((line) => h("p", {}, line));
    patch(element, paragraphs);
  }

  async function requote() {
    const form = element.isConnected && element.closest("form");
    if (!form) return closed.abort();
    const order = attempt(() => orderIn(new Answers(form)));
    const body = JSON.stringify(order ?? null);
    if (body === asked.body && Date.now() - asked.at < QUOTE_LASTS_MS) return;
    // Until the answer comes, the time on show is that of another order, and must not be promised.
    if (body !== asked.body) element.setAttribute("aria-busy", "true");
    asked = { body, at: Date.now() };
    /** @type {(error: unknown) => Verdict} */
    const refusal = (error) => ({ look: "bad", lines: ["No quote.", inPlainWords(error, form)] });
    /** @type {(quote: Quote) => Verdict} */
    const judge = (quote) => {
      const tooEarly = order && (isHeld || order.rider_id) && tooEarlyForRider(order);
      if (tooEarly) return { look: "bad", lines: [tooEarly] };
      return isHeld ? verdictOnHeldOrder(quote) : verdictOnNewOrder(quote);
    };
    show(order ? await api.send("POST", `${path}/quote`, order).then(judge, refusal) : NOT_YET);
    element.removeAttribute("aria-busy");
  }

  show(NOT_YET);
  // By then the form is on the page.
  setTimeout(() => poll({ signal: closed.signal, report() {} }, READ_FORM_EVERY_MS, requote, READ_FORM_EVERY_MS));
  return element;
}

/** @param {() => QuotedOrder} read */
function attempt(read) {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** @param {Quote} quote */
const distanceText = ({ delivery_m }) => delivery_m != null && `${distance(delivery_m)} to the door`;

/**
 * @param {Quote} quote
 * @returns {Verdict}
 */
function verdictOnNewOrder(quote) {
  const { reason, pickup_eta, dropoff_eta, dropoff_by } = quote;
  const figures = [
    dropoff_eta && `Likeliest ${dayAndTime(dropoff_eta)}`,
    dropoff_eta && pickup_eta && `pickup ${dayAndTime(pickup_eta)}`,
    distanceText(quote),
  ];
  const details = figures.filter(Boolean).join(" · ");
  if (reason) return { look: "bad", lines: [REASONS[reason] ?? "It cannot be delivered.", details] };
  if (dropoff_by) return { look: "good", lines: [`Promise it by ${dayAndTime(dropoff_by)}`, details] };
  const pickup = pickup_eta && `Pickup at about ${dayAndTime(pickup_eta)}`;
  return { look: "good", lines: [pickup, "Give a drop-off to see when it would arrive."] };
}

/**
 * A quote is for one more order, so its times do not hold for an order that has its rider already.
 * @param {Quote} quote
 * @returns {Verdict}
 */
function verdictOnHeldOrder(quote) {
  const { reason } = quote;
  if (reason === "no_route" || reason === "outside_delivery_zones" || reason === "outside_service_area") {
    return { look: "bad", lines: [REASONS[reason]] };
  }
  return { look: "blank", lines: [distanceText(quote), "It has a rider. Its ETA is worked out again when you save."] };
}
