// A day, a week or a month, by the viewer's clock. A day may thus have 23 or 25 hours.

/** @typedef {"day" | "week" | "month"} Span */
/** @typedef {{span: Span, since: Date, until: Date}} Period */

const days = new Intl.DateTimeFormat("en-GB", { weekday: "short", day: "numeric", month: "long", year: "numeric" });
const months = new Intl.DateTimeFormat("en-GB", { month: "long", year: "numeric" });

export const timeZone = () => Intl.DateTimeFormat().resolvedOptions().timeZone;

/**
 * As a date field spells it.
 * @param {Date} date
 */
export const isoDay = (date) =>
  [date.getFullYear(), date.getMonth() + 1, date.getDate()].map((part) => String(part).padStart(2, "0")).join("-");

/**
 * The period that holds a day. A week begins on Monday.
 * @param {string} day As `isoDay` gives it.
 * @param {Span} span
 * @returns {Period}
 */
export function periodOf(day, span) {
  const noon = new Date(`${day}T12:00`);
  const [year, month, date] = [noon.getFullYear(), noon.getMonth(), noon.getDate()];
  if (span === "month") return { span, since: new Date(year, month, 1), until: new Date(year, month + 1, 1) };
  const daysSinceMonday = (noon.getDay() + 6) % 7;
  const [first, length] = span === "week" ? [date - daysSinceMonday, 7] : [date, 1];
  return { span, since: new Date(year, month, first), until: new Date(year, month, first + length) };
}

/** @param {Period} period */
export const dayBefore = ({ since }) => isoDay(new Date(since.getTime() - 1));

/** @param {Period} period */
export const dayAfter = ({ until }) => isoDay(until);

/** @param {Period} period */
const lastMoment = ({ until }) => new Date(until.getTime() - 1);

/** @param {Period} period */
export const periodTitle = (period) =>
  (period.span === "month" ? months : days).formatRange(period.since, lastMoment(period));

/**
 * For a file's name.
 * @param {Period} period
 */
export const periodName = (period) => [...new Set([period.since, lastMoment(period)].map(isoDay))].join("-to-");

/** @param {Period} period */
export const periodQuery = ({ since, until }) => ({ since: since.toISOString(), until: until.toISOString() });
