// The address that the rider reads, kept in step with the place that the rider is sent to.

/** @import { FoundPlace, PlaceSource, Position } from "../types.js" */
/** @import { PlaceField } from "./place-field.js" */

import { button, h } from "../dom.js";
import { distance } from "../format.js";
import { metresBetween } from "../map/geometry.js";
import { latestOnly, TYPING_PAUSE_MS } from "./latest.js";
import { findPlaces } from "./lookup.js";

/** How far a pin may be from what an address names. A street's position is only its middle. */
const AGREES_WITHIN_M = { address: 100, place: 300, street: 1500 };

/**
 * It is filled in from the drop-off until somebody writes in it. From then on it warns if the two disagree.
 * @param {PlaceSource} source
 * @param {PlaceField} dropoff
 * @param {string} label
 * @param {string} name
 * @param {string} value
 */
export function addressField(source, dropoff, label, name, value) {
  const { t } = source;
  const input = h("input", { name, value, autocomplete: "off" });
  const advice = h("div", { class: "address-advice", role: "status" });
  // The form can be sent without the check.
  const lookUp = latestOnly(() => advice.replaceChildren());
  let filledIn = "";

  function fillIn() {
    input.value = dropoff.addressText();
    // A number that was typed must outlast moving the pin to its door.
    filledIn = input.value === dropoff.place?.label ? input.value : "";
    check();
  }

  function check() {
    const text = input.value.trim();
    const isWritten = text !== "" && text !== filledIn;
    lookUp(
      isWritten ? TYPING_PAUSE_MS : 0,
      async () => (isWritten ? findPlaces(source, text, dropoff.at) : []),
      ([best]) => advice.replaceChildren(...(best && isNamedIn(text, best) ? advise(best) : [])),
    );
  }

  /** @param {FoundPlace} named */
  function advise(named) {
    const useIt = button(t(dropoff.at ? "place.moveDropoff" : "place.makeDropoff"), () => dropoff.choose(named));
    if (!dropoff.at) return [h("p", { class: "muted" }, t("place.mapHas", { place: named.label })), useIt];
    if (agrees(named, dropoff.at, dropoff.place)) return [];
    const gap = distance(metresBetween(named, dropoff.at));
    const warning = h("p", { class: "warning" }, t("place.disagree", { place: named.label, distance: gap }));
    return dropoff.place ? [warning, useIt, button(t("place.useAddress"), fillIn)] : [warning, useIt];
  }

  dropoff.onChange = () => (["", filledIn].includes(input.value.trim()) ? fillIn() : check());
  input.addEventListener("input", check);
  check();
  return h("div", {}, h("label", { class: "field" }, label, input), advice);
}

/**
 * @param {FoundPlace} named
 * @param {Position} pin
 * @param {FoundPlace} [atPin]
 */
function agrees(named, pin, atPin) {
  const isOnThatStreet = named.kind === "street" && Boolean(atPin?.label.includes(named.label));
  return isOnThatStreet || metresBetween(named, pin) <= AGREES_WITHIN_M[named.kind];
}

/**
 * Any words find something, and "ring twice" must raise no alarm about a shop called The Ring.
 * @param {string} text
 * @param {FoundPlace} found
 */
function isNamedIn(text, { kind, label }) {
  const [name = ""] = label.toLowerCase().split(",");
  return kind === "address" || (kind === "street" && /\d/.test(text)) || text.toLowerCase().startsWith(name);
}
