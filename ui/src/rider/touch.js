// Tells a press that was meant from one that was not.
//
// Nothing is redrawn while a finger is down. A button that has just appeared or moved takes no tap for a moment, since
// the finger was aimed at whatever was there before. What ends a stop takes a slide, which no stray tap can make, so
// that one needs no pause after the rider's own press, and two bags at one counter take two quick slides.

import { byId } from "../dom.js";

/** @typedef {"tap" | "slide" | "key"} Gesture `key` is a keyboard's or a screen reader's press of a slider. */
/** @typedef {"press" | "other"} Cause What a redrawing is for. */

const SETTLE_MS = 800;
/** A click follows the finger's lifting by a moment. */
const CLICK_WITHIN_MS = 60;
/** A palm or a raindrop must not hold an offer back. */
const LONGEST_HOLD_MS = 3000;
/** Of the slider's width. */
const SLIDE_SHARE = 0.5;

/**
 * @param {HTMLElement} screen
 * @param {{onPress: (button: DOMStringMap, gesture: Gesture) => void, redraw: () => void}} listener
 * @param {AbortSignal} signal
 */
export function watchTouches(screen, { onPress, redraw }, signal) {
  /** @type {Map<string, number> | undefined} When each button came to be where it is, by `placeOf`. */
  let placedAt;
  let uncoveredAt = -Infinity;
  let heldUntil = 0;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let timer;

  /** @param {number} ms */
  function redrawIn(ms) {
    clearTimeout(timer);
    timer = setTimeout(redraw, ms + 1);
  }

  /** @param {number} ms */
  function holdFor(ms) {
    heldUntil = performance.now() + ms;
    redrawIn(ms);
  }

  /** @param {PointerEvent} event */
  function onDown(event) {
    holdFor(LONGEST_HOLD_MS);
    const button = buttonAt(event);
    if (button && isSlider(button)) followSlide(button, event, () => onPress(button.dataset, "slide"));
  }

  /** @param {MouseEvent} event */
  function onClick(event) {
    const button = buttonAt(event);
    if (button && !isSlider(button)) onPress(button.dataset, "tap");
    else if (button && event.detail === 0) onPress(button.dataset, "key");
  }

  preventFlings(byId("dock"), signal);
  screen.addEventListener("pointerdown", onDown, { signal });
  screen.addEventListener("click", onClick, { signal });
  for (const type of ["pointerup", "pointercancel"]) addEventListener(type, () => holdFor(CLICK_WITHIN_MS), { signal });

  return {
    isHeld: () => performance.now() < heldUntil,
    /** Call it when a dialog closes: a second tap on its button would land on the one beneath. */
    noteUncovered: () => void (uncoveredAt = performance.now()),
    /**
     * Call it when the buttons have been drawn.
     * @param {Cause} cause
     */
    settle(cause) {
      const [now, known] = [performance.now(), placedAt];
      placedAt = new Map();
      for (const button of screen.querySelectorAll("button[data-verb]")) {
        if (!(button instanceof HTMLButtonElement)) continue;
        const place = placeOf(button);
        const isExpected = !known || (cause === "press" && isSlider(button));
        const since = known?.get(place) ?? (isExpected ? -Infinity : now);
        placedAt.set(place, since);
        const isSettling = now - (isSlider(button) ? since : Math.max(since, uncoveredAt)) < SETTLE_MS;
        if (isSettling) button.setAttribute("aria-disabled", "true");
        else button.removeAttribute("aria-disabled");
        if (isSettling) redrawIn(SETTLE_MS / 4);
      }
    },
  };
}

/**
 * Chromium takes a quick drag for a fling, even where nothing can scroll, and drops the next tap as the one that stops it.
 * @param {HTMLElement} area
 * @param {AbortSignal} [signal]
 */
export function preventFlings(area, signal) {
  area.addEventListener("touchmove", (event) => event.preventDefault(), { passive: false, signal });
}

/** @param {Element} button */
const isSlider = (button) => button.classList.contains("slider");

/**
 * The button that takes a press there, if one does.
 * @param {Event} event
 */
function buttonAt({ target }) {
  const button = target instanceof Element ? target.closest("button[data-verb]:not([aria-disabled])") : null;
  return button instanceof HTMLButtonElement ? button : null;
}

/**
 * What a button does and where it is, whatever the scrolling.
 * @param {HTMLButtonElement} button
 */
const placeOf = ({ dataset, offsetTop, offsetLeft }) => JSON.stringify([{ ...dataset }, offsetTop, offsetLeft]);

/**
 * Moves the knob with a finger until that lifts.
 * @param {HTMLButtonElement} slider
 * @param {PointerEvent} start
 * @param {() => void} onSlid
 */
function followSlide(slider, start, onSlid) {
  if (!start.isPrimary) return;
  const gesture = new AbortController();
  const { signal } = gesture;
  // On the dock, since a slider whose own attributes changed would be replaced at the next redrawing.
  const dock = byId("dock");
  const needed = slider.offsetWidth * SLIDE_SHARE;
  const slid = (/** @type {PointerEvent} */ { clientX }) => Math.max(0, clientX - start.clientX);

  /** @param {PointerEvent} event */
  function onMove(event) {
    if (event.pointerId !== start.pointerId) return;
    dock.style.setProperty("--slid", `${Math.min(slid(event), slider.offsetWidth - slider.offsetHeight)}px`);
    dock.dataset.slide = slid(event) >= needed ? "enough" : "moving";
  }

  /** @param {PointerEvent} event */
  function onEnd(event) {
    if (event.pointerId !== start.pointerId) return;
    gesture.abort();
    dock.style.removeProperty("--slid");
    // If another stop has taken its place, the slide was not meant for that one.
    const isDone = event.type === "pointerup" && slid(event) >= needed && slider.isConnected;
    dock.dataset.slide = isDone ? "" : "short";
    if (isDone) onSlid();
  }

  dock.dataset.slide = "moving";
  addEventListener("pointermove", onMove, { signal });
  addEventListener("pointerup", onEnd, { signal });
  addEventListener("pointercancel", onEnd, { signal });
}
