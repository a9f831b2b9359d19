// Asks the service for places, by their words or by a position.

/** @import { Translate } from "../language.js" */
/** @import { FoundPlace, PlaceSource, Position } from "../types.js" */

import { english } from "../language.js";
import { isLink } from "./coordinates.js";

/** The service refuses more. */
const LONGEST_QUERY = 200;
const MOST_RESULTS = 6;

export const HOW_TO_GET_SEARCH = "To search by address, start the service with an extract: --roads FILE.osm.pbf.";

/**
 * Why some text that is no position cannot be searched for, if it cannot.
 * @param {PlaceSource} source
 * @param {string} text
 */
export function whyUnsearchable(source, text) {
  const { t, howToGetSearch = "" } = source;
  if (isLink(text)) return t("place.badLink");
  if (!source.hasSearch()) return `${t("place.giveCoordinates")} ${howToGetSearch}`.trim();
  if ([...text].length > LONGEST_QUERY) return t("place.tooLong");
  return undefined;
}

/**
 * @param {PlaceSource} source
 * @param {string} text
 * @param {Position} [near]
 * @returns {Promise<FoundPlace[]>} The best first.
 */
export async function findPlaces(source, text, { lat, lon } = source.near()) {
  if (whyUnsearchable(source, text)) return [];
  return (await source.api.get("v1/places", { q: text, lat, lon, limit: MOST_RESULTS })).places;
}

/**
 * @param {PlaceSource} source
 * @param {Position} at
 * @returns {Promise<FoundPlace | undefined>} The door that is there, or else the street.
 */
export async function placeAt(source, { lat, lon }) {
  if (!source.hasSearch()) return undefined;
  return (await source.api.get("v1/places", { lat, lon, limit: 1 })).places[0];
}

/** @type {(place: FoundPlace, t?: Translate) => string} */
export const kindOf = ({ kind }, t = english) => t(`place.kind.${kind}`);
