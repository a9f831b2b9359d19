// The list of places under a field, which is worked with the arrow keys and Enter, or by a click.

/** @import { Translate } from "../language.js" */
/** @import { FoundPlace } from "../types.js" */

import { h } from "../dom.js";
import { kindOf } from "./lookup.js";

/**
 * @param {HTMLInputElement} input
 * @param {(place: FoundPlace) => void} choose
 * @param {Translate} t
 */
export function suggestionList(input, choose, t) {
  const id = `${input.name}-suggestions`;
  const element = h("ol", { id, class: "suggestions", role: "listbox", "aria-label": t("place.found"), hidden: "" });
  /** @type {FoundPlace[]} */
  let places = [];
  let active = 0;

  function render() {
    const isOpen = places.length > 0 && document.activeElement === input;
    element.hidden = !isOpen;
    input.setAttribute("aria-expanded", String(isOpen));
    input.setAttribute("aria-activedescendant", isOpen ? `${id}-${active}` : "");
    element.replaceChildren(...places.map(option));
  }

  /** @type {(place: FoundPlace, index: number) => HTMLElement} */
  function option(place, index) {
    const attributes = { id: `${id}-${index}`, role: "option", "aria-selected": String(index === active) };
    const row = h("li", attributes, h("span", {}, place.label), h("small", {}, kindOf(place, t)));
    row.addEventListener("click", () => choose(place));
    return row;
  }

  /** @param {FoundPlace[]} found */
  function show(found) {
    [places, active] = [found, 0];
    render();
  }

  /** @param {KeyboardEvent} event */
  function onKey(event) {
    const place = places[active];
    // While Korean or Japanese is being composed, these keys belong to the input method.
    if (!place || event.isComposing) return;
    if (event.key === "Enter") choose(place);
    else if (event.key === "Escape") show([]);
    else if (event.key === "ArrowDown") active = (active + 1) % places.length;
    else if (event.key === "ArrowUp") active = (active + places.length - 1) % places.length;
    else return;
    // Enter must not submit the form, nor Escape close it.
    event.preventDefault();
    render();
  }

  input.setAttribute("role", "combobox");
  input.setAttribute("aria-controls", id);
  input.addEventListener("keydown", onKey);
  input.addEventListener("focus", render);
  input.addEventListener("blur", render);
  // The field would lose the focus, and the list close, before the click.
  element.addEventListener("mousedown", (event) => event.preventDefault());
  render();
  return { element, show };
}
