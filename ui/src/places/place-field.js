// A form's field for a place: an address, coordinates, a map link, or a click on the page's map.
// It needs only a `PlaceSource` and places.css, so any page can use it.

/** @import { Answers } from "../form.js" */
/** @import { Translate } from "../language.js" */
/** @import { FoundPlace, PlaceSource, Position } from "../types.js" */

import { h, say } from "../dom.js";
import { position, reason } from "../format.js";
import { english } from "../language.js";
import { parsePosition } from "./coordinates.js";
import { latestOnly, TYPING_PAUSE_MS } from "./latest.js";
import { findPlaces, placeAt, whyUnsearchable } from "./lookup.js";
import { suggestionList } from "./suggestions.js";
import { thumbnail } from "./thumbnail.js";

export class PlaceField {
  /** @type {Position | undefined} */
  at;
  /** @type {FoundPlace | undefined} What the map has there. */
  place;
  /** Hears when the user has changed `at`, and again when `place` is known. */
  onChange = () => {};

  /**
   * @param {PlaceSource} source
   * @param {string} label
   * @param {string} name
   * @param {Position | null} [at]
   */
  constructor(source, label, name, at) {
    this.source = source;
    const placeholder = source.t(source.hasSearch() ? "place.hint" : "place.hintWithoutSearch");
    this.input = h("input", { name, placeholder, autocomplete: "off", spellcheck: "false", "aria-label": label });
    this.input.value = at ? position(at) : "";
    /** The place that the text stands for. It is in the form, so that it is kept wherever the answers are. */
    this.chosen = h("input", { name: `${name}_chosen`, type: "hidden" });
    this.status = h("p", { class: "muted", role: "status" });
    /** @param {FoundPlace} place */
    const chooseForText = (place) => this.choose({ ...place, typed: this.input.value.trim() });
    this.suggestions = suggestionList(this.input, chooseForText, source.t);
    this.picture = thumbnail(source, (clicked) => this.moveTo(clicked));
    this.lookUp = latestOnly((error) => say(this.status, reason(error)));
    const row = h("div", { class: "beside" }, this.input, this.#pickButton(), this.suggestions.element);
    this.element = h("div", { class: "field place-field" }, label, row, this.chosen, this.picture.element, this.status);

    this.input.addEventListener("input", () => this.#read(() => this.onChange()));
    this.input.addEventListener("keydown", (event) => {
      // The list may not have come yet, and the form is not ready without a choice from it.
      if (event.key === "Enter" && this.input.value.trim() && !this.at) event.preventDefault();
    });
    this.#read(() => {});
  }

  /** The place in words. What was typed stands for a street, since it has the number that the map lacks. */
  addressText() {
    const hasOwnNumber = this.place?.kind === "street" && this.place.typed && /\d/.test(this.place.typed);
    return (hasOwnNumber ? this.place?.typed : this.place?.label) ?? "";
  }

  /** @param {FoundPlace} place */
  choose(place) {
    this.input.value = place.label;
    this.chosen.value = JSON.stringify(place);
    this.#read(() => this.onChange());
  }

  /** @param {Position} at */
  moveTo(at) {
    this.input.value = position(at);
    this.#read(() => this.onChange());
  }

  /** @param {() => void} tell */
  #read(tell) {
    const text = this.input.value.trim();
    this.place = chosenPlace(this.chosen.value, text);
    const at = this.place ?? parsePosition(text) ?? undefined;
    this.at = at && { lat: at.lat, lon: at.lon };
    this.suggestions.show([]);
    this.picture.show(this.at);
    say(this.status, this.#describe(text));
    tell();
    if (text && !at) return this.#search(text);
    const known = this.place;
    this.lookUp(
      0,
      async () => known ?? (at && placeAt(this.source, at)),
      (place) => {
        if (!place || known) return;
        this.place = place;
        say(this.status, this.source.t(place.kind === "street" ? "place.on" : "place.at", { place: place.label }));
        tell();
      },
    );
  }

  /** @param {string} text */
  #describe(text) {
    if (this.place?.kind === "street") return this.source.t("place.streetOnly");
    if (this.at) return position(this.at);
    if (text) return whyUnsearchable(this.source, text) ?? this.source.t("place.searching");
    return this.source.hasSearch() ? "" : (this.source.howToGetSearch ?? "");
  }

  /** @param {string} text */
  #search(text) {
    this.lookUp(
      TYPING_PAUSE_MS,
      () => findPlaces(this.source, text),
      (places) => {
        this.suggestions.show(places);
        const outcome = this.source.t(places.length > 0 ? "place.choose" : "place.none");
        say(this.status, whyUnsearchable(this.source, text) ?? outcome);
      },
    );
  }

  #pickButton() {
    const { pick } = this.source;
    if (!pick) return undefined;
    const button = h("button", { type: "button" }, "Pick on map");
    button.addEventListener("click", async () => {
      const dialog = button.closest("dialog");
      dialog?.close();
      const picked = await pick(this.at);
      if (dialog?.isConnected) dialog.showModal();
      if (picked) this.moveTo(picked);
    });
    return button;
  }
}

/**
 * The position that a `PlaceField` holds, or `undefined` if it is blank. Text alone is never taken for its best match.
 * @param {Answers} answers
 * @param {string} name
 * @param {Translate} [t]
 * @returns {Position | undefined}
 */
export function positionIn(answers, name, t = english) {
  const text = answers.text(name);
  if (text === undefined) return undefined;
  const at = chosenPlace(answers.text(`${name}_chosen`), text) ?? parsePosition(text);
  if (!at) throw new Error(t("place.unchosen", { text }));
  return { lat: at.lat, lon: at.lon };
}

/**
 * @param {string | undefined} json
 * @param {string} text A choice lapses when its text is edited.
 * @returns {FoundPlace | undefined}
 */
function chosenPlace(json, text) {
  const place = json ? JSON.parse(json) : undefined;
  return place?.label === text ? place : undefined;
}
