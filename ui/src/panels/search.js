// What the search box finds: a position, a rider or an order by its id, or else all that has the text in it.

/** @import { FleetContext, FoundPlace, Panel, RiderDetail } from "../types.js" */

import { h } from "../dom.js";
import { isLink, parsePosition } from "../places/coordinates.js";
import { findPlaces, HOW_TO_GET_SEARCH, kindOf, whyUnsearchable } from "../places/lookup.js";
import { ifMissing } from "../service/api.js";
import { orderRowsReader } from "./order-rows.js";
import { orderReader } from "./order.js";
import { choicePanel, note } from "./parts.js";
import { riderReader } from "./rider.js";
import { riderRows } from "./roster.js";
import { spotReader } from "./spot.js";

/** The service refuses any other. */
const MOST_ID_BYTES = 128;
const LONGEST_TEXT = 200;
const MOST_RIDERS = 10;
/** One that is written in two groups would also pass for a latitude and a longitude. */
const PHONE_NUMBER = /^[\d\s()+-]+$/;

/** @param {string} text */
const canBeId = (text) => !text.includes(",") && new TextEncoder().encode(text).length <= MOST_ID_BYTES;

/**
 * @param {FleetContext} context
 * @param {string} text
 * @returns {() => Promise<Panel>}
 */
export function searchReader(context, text) {
  const at = PHONE_NUMBER.test(text) ? null : parsePosition(text);
  const readOthers = at ? spotReader(context, at) : matchesReader(context, text);
  if (!canBeId(text) || isLink(text)) return readOthers;
  const [readRider, readOrder] = [riderReader(context, text), orderReader(context, text)];
  return async () => {
    const [rider, order] = await Promise.all([readRider().catch(ifMissing), readOrder().catch(ifMissing)]);
    if (!rider || !order) return rider ?? order ?? readOthers();
    return choicePanel("Two have this id", [
      { kind: "rider", id: text, label: text },
      { kind: "order", id: text, label: text },
    ]);
  };
}

/**
 * @param {FleetContext} context
 * @param {string} text
 * @returns {() => Promise<Panel>}
 */
function matchesReader(context, text) {
  const { api, path, places: source } = context;
  const readOrders = orderRowsReader(context, "Orders", { q: text });
  /** @type {[FoundPlace[], {riders: RiderDetail[]}] | undefined} */
  let found;
  return async () => {
    if (isLink(text)) return { content: [note(whyUnsearchable(source, text) ?? "")] };
    if ([...text].length > LONGEST_TEXT) return { content: [note("This is too long to search for.")], isFinal: true };
    found ??= await Promise.all([findPlaces(source, text), api.get(`${path}/riders`, { q: text, limit: MOST_RIDERS })]);
    const [places, { riders }] = found;
    const orders = await readOrders();
    const content = [...orders.content, ...riderRows("Riders", riders)];
    const [best] = places;
    // The map stays where it is for someone who may be looking for an order.
    const highlight = best && content.length === 0 ? { at: best, isAddress: true } : undefined;
    if (best) content.push(h("h3", {}, "Places"), h("ol", { class: "rows" }, ...places.map(row)));
    if (content.length > 0) return { content, highlight, actions: orders.actions };
    const aboutPlaces = source.hasSearch() ? "The map has no such place." : HOW_TO_GET_SEARCH;
    return { content: [note(`This fleet has no rider or order “${text}”.`), note(aboutPlaces)] };
  };
}

/**
 * The inspector hears the click.
 * @param {FoundPlace} place
 */
function row(place) {
  const parts = [h("span", { class: "grow", title: place.label }, place.label), h("small", {}, kindOf(place))];
  return h("li", {}, h("button", { "data-place": JSON.stringify(place) }, ...parts));
}
