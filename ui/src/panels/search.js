// What the search box finds: a position, a rider or an order by its id, or else places.

/** @import { FleetContext, FoundPlace, Panel } from "../types.js" */

import { h } from "../dom.js";
import { isLink, parsePosition } from "../places/coordinates.js";
import { findPlaces, HOW_TO_GET_SEARCH, kindOf, whyUnsearchable } from "../places/lookup.js";
import { ifMissing } from "../service/api.js";
import { orderReader } from "./order.js";
import { choicePanel, note } from "./parts.js";
import { readRider } from "./rider.js";
import { spotReader } from "./spot.js";

/** The service refuses any other. */
const MOST_ID_BYTES = 128;
/** @param {string} text */
const canBeId = (text) => !text.includes(",") && new TextEncoder().encode(text).length <= MOST_ID_BYTES;

/**
 * @param {FleetContext} context
 * @param {string} text
 * @returns {() => Promise<Panel>}
 */
export function searchReader(context, text) {
  const at = parsePosition(text);
  const readPlace = at ? spotReader(context, at) : placesReader(context, text);
  if (!canBeId(text) || isLink(text)) return readPlace;
  const readOrder = orderReader(context, text);
  return async () => {
    const [rider, order] = await Promise.all([readRider(context, text).catch(ifMissing), readOrder().catch(ifMissing)]);
    if (!rider || !order) return rider ?? order ?? readPlace();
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
function placesReader({ places: source }, text) {
  /** @type {FoundPlace[] | undefined} */
  let found;
  return async () => {
    found ??= await findPlaces(source, text);
    const [best] = found;
    if (best) {
      const content = [h("h3", {}, "Places"), h("ol", { class: "rows" }, ...found.map(row))];
      return { content, highlight: { at: best, isAddress: true } };
    }
    if (isLink(text)) return { content: [note(whyUnsearchable(source, text) ?? "")] };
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
