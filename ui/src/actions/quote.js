// The order form's quote, which follows what is typed.

/** @import { Answers } from "../form.js" */
/** @import { Verdict } from "../quote-box.js" */
/** @import { FleetContext, Quote, QuoteReason } from "../types.js" */

import { dayAndTime, distance } from "../format.js";
import { inPlainWords } from "../problem-words.js";
import { quoteBox } from "../quote-box.js";
import { tooEarlyForRider } from "./promise-fields.js";

/** @type {Record<QuoteReason, string>} */
const REASONS = {
  restaurant_closed: "The restaurant is closed. It takes only orders for over an hour from now.",
  outside_service_area: "The pickup is outside the fleet's service area.",
  outside_delivery_zones: "The drop-off is outside the restaurant's delivery zones.",
  no_route: "No road leads from the pickup to the drop-off.",
  no_rider: "No rider can take it at present. If you place it, it waits for one.",
  too_late: "It would miss its deadline.",
};

const WORDS = { label: "Quote", notYet: "Give a pickup and a drop-off to see when it would arrive." };

/** @typedef {{rider_id?: string, ready_at?: string, deliver_after?: string}} QuotedOrder */

/**
 * @param {FleetContext} context
 * @param {(answers: Answers) => QuotedOrder} orderIn The body to quote. It throws while the form has no pickup.
 * @param {boolean} [isHeld] Whether a rider has the order already.
 */
export function liveQuote({ api, path }, orderIn, isHeld = false) {
  return quoteBox(WORDS, orderIn, (order, form) => {
    /** @type {(error: unknown) => Verdict} */
    const refusal = (error) => ({ look: "bad", lines: ["No quote.", inPlainWords(error, form)] });
    /** @type {(quote: Quote) => Verdict} */
    const judge = (quote) => {
      const tooEarly = (isHeld || order.rider_id) && tooEarlyForRider(order);
      if (tooEarly) return { look: "bad", lines: [tooEarly] };
      return isHeld ? verdictOnHeldOrder(quote) : verdictOnNewOrder(quote);
    };
    return api.send("POST", `${path}/quote`, order).then(judge, refusal);
  });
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
