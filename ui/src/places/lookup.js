// Asks the service for places, by their words or by a position.

/** @import { FoundPlace, PlaceSource, Position } from "../types.js" */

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
  if (isLink(text)) return "This link holds no position. Open it, and copy the full address that it leads to.";
  if (!source.hasSearch()) return `Give latitude and longitude, like 51.5072, -0.1276. ${HOW_TO_GET_SEARCH}`;
  if ([...text].length > LONGEST_QUERY) return "This is too long for an address.";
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

/** @param {FoundPlace} place */
export const kindOf = ({ kind }) => ({ address: "address", street: "street only", place: "place" })[kind];
