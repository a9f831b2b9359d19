// Tells a tap that was meant from one that was aimed at whatever was there a moment before.

import { byId } from "../dom.js";

const SETTLE_MS = 1000;

/** @param {AbortSignal} signal */
export function guardTaps(signal) {
  /** @type {Map<string, number>} When each button came to be where it is, by `placeOf`. */
  let placedAt = new Map();
  let uncoveredAt = -Infinity;

  /** Call it when the buttons have been drawn. */
  function notePlaces() {
    // On a screen that had no buttons, a finger was aimed at no other.
    const now = placedAt.size > 0 ? performance.now() : -Infinity;
    const places = [...byId("work").querySelectorAll("button")].map(placeOf);
    placedAt = new Map(places.map((place) => [place, placedAt.get(place) ?? now]));
  }

  // A notice that comes or goes moves the cards below it.
  const notices = new ResizeObserver(notePlaces);
  notices.observe(byId("notices"));
  signal.addEventListener("abort", () => notices.disconnect());

  return {
    notePlaces,
    /** Call it when a dialog closes: a second tap on its button would land on the one beneath. */
    noteUncovered: () => void (uncoveredAt = performance.now()),
    /** @param {HTMLButtonElement} button */
    isMeant(button) {
      notePlaces();
      const stillSince = Math.max(uncoveredAt, placedAt.get(placeOf(button)) ?? Infinity);
      return performance.now() - stillSince >= SETTLE_MS;
    },
  };
}

/**
 * What a button does and where it is, whatever the scrolling.
 * @param {HTMLButtonElement} button
 */
const placeOf = ({ dataset, offsetTop, offsetLeft }) => JSON.stringify([{ ...dataset }, offsetTop, offsetLeft]);
