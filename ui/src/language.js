// The reader's language, and its way of writing times, distances and money. A page that follows the browser's language
// takes all its words from here.

import { en } from "./languages/en.js";
import { es } from "./languages/es.js";
import { ko } from "./languages/ko.js";
import { pt } from "./languages/pt.js";
import { money } from "./money.js";
import { once } from "./once.js";
import { serviceNow } from "./service/clock.js";

/** @typedef {keyof typeof en} Key */
/** @typedef {Record<Key, string>} Words */

/** @type {Record<string, Words>} By the first part of a language tag. */
export const LANGUAGES = { en, es, ko, pt };
/** For a reader of any other language, whose clock most likely has 24 hours. */
const FALLBACK = "en-GB";
const DAY_MS = 24 * 3_600_000;

/** @param {string} tag */
const wordsOf = (tag) => Object.entries(LANGUAGES).find(([code]) => code === tag.split("-")[0]?.toLowerCase())?.[1];

/**
 * The first of a reader's tags that there are words for. Its region decides the formats.
 * @param {readonly string[]} wanted
 */
export function chooseLocale(wanted) {
  try {
    return Intl.getCanonicalLocales(wanted.find(wordsOf) ?? FALLBACK)[0] ?? FALLBACK;
  } catch {
    // A browser may pass on a system's tag that `Intl` does not take, such as `en-US@posix`.
    return FALLBACK;
  }
}

export const locale = chooseLocale(globalThis.navigator?.languages ?? []);
const words = wordsOf(locale) ?? en;

/** @typedef {(key: Key, values?: Record<string, string | number>) => string} Translate */

/**
 * Gives a text, with a value for each `{name}` in it.
 * @param {Words} texts
 * @returns {Translate}
 */
function translator(texts) {
  return (key, values = {}) => texts[key].replace(/\{(\w+)\}/g, (blank, name) => String(values[name] ?? blank));
}

export const t = translator(words);
/** For the parts that the console shares with those pages. */
export const english = translator(en);

/** Fills in the page's own elements: `data-text` names an element's text, and `data-label` its `aria-label`. */
export function translatePage() {
  document.documentElement.lang = locale;
  for (const element of document.querySelectorAll("[data-text]")) {
    element.textContent = t(/** @type {Key} */ (element.getAttribute("data-text")));
  }
  for (const element of document.querySelectorAll("[data-label]")) {
    element.setAttribute("aria-label", t(/** @type {Key} */ (element.getAttribute("data-label"))));
  }
}

/** @type {(unit: string, maximumFractionDigits?: number) => () => Intl.NumberFormat} */
const unitFormat = (unit, maximumFractionDigits = 0) =>
  once(() => new Intl.NumberFormat(locale, { style: "unit", unit, maximumFractionDigits }));

const [metres, kilometres] = [unitFormat("meter"), unitFormat("kilometer", 1)];
const [seconds, minutes, hours] = [unitFormat("second"), unitFormat("minute"), unitFormat("hour")];
const times = once(() => new Intl.DateTimeFormat(locale, { timeStyle: "short" }));
const dates = once(() => new Intl.DateTimeFormat(locale, { weekday: "short", day: "numeric", month: "short" }));
const days = once(() => new Intl.RelativeTimeFormat(locale, { numeric: "auto" }));

/** Call it once the page's first request is on its way, so that the work is done while that is awaited. */
export function prepareFormats() {
  for (const make of [times, minutes, kilometres]) make();
}

/** @param {number} length In metres. */
export const distanceText = (length) =>
  length < 995 ? metres().format(Math.round(length / 10) * 10) : kilometres().format(length / 1000);

/** @param {number} count */
export const secondsText = (count) => seconds().format(count);

/** @param {number} ms */
export function durationText(ms) {
  const total = Math.max(1, Math.round(ms / 60_000));
  if (total < 90) return minutes().format(total);
  return [hours().format(Math.floor(total / 60)), total % 60 && minutes().format(total % 60)].filter(Boolean).join(" ");
}

/** @param {string | number} time */
export const midnightBefore = (time) => new Date(time).setHours(0, 0, 0, 0);

/**
 * The time, and the day too unless it is today.
 * @param {string | number} time
 */
export function timeText(time) {
  const date = new Date(time);
  // Rounded, since a day is not 24 hours when the clocks change.
  const daysAhead = Math.round((midnightBefore(time) - midnightBefore(serviceNow())) / DAY_MS);
  if (daysAhead === 0) return times().format(date);
  const day = Math.abs(daysAhead) === 1 ? days().format(daysAhead, "day") : dates().format(date);
  return t("time.onDay", { day, time: times().format(date) });
}

/**
 * When an order is promised at its door, or "" if it is not.
 * @param {{deliver_after?: string | null, deliver_by?: string | null}} order
 */
export function windowText({ deliver_after: after, deliver_by: by }) {
  if (!after) return by ? t("time.by", { time: timeText(by) }) : "";
  if (!by) return t("time.after", { time: timeText(after) });
  const isOneDay = midnightBefore(after) === midnightBefore(by);
  return `${timeText(after)} – ${isOneDay ? times().format(new Date(by)) : timeText(by)}`;
}

/** @type {typeof windowText} */
export const promiseText = (order) => windowText(order) && t("time.promised", { window: windowText(order) });

/** @type {(minorUnits: number, currency: string | null) => string} */
export const moneyText = (minorUnits, currency) => money(minorUnits, currency, locale);
