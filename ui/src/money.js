// Cash, which the service counts in whole minor units: 1250 is €12.50, and ₩1,250.

/** @import { Dispatch, Fleet } from "./types.js" */

/**
 * The service's units are those of ISO 4217. For these currencies, whose coins are out of use, some browsers' `Intl`
 * counts no digits, which would make an amount a hundred times too large.
 * @type {Record<string, number>}
 */
const ISO_DIGITS = {
  AFN: 2, ALL: 2, COP: 2, HUF: 2, IDR: 2, IQD: 3, IRR: 2, KPW: 2, LAK: 2,
  LBP: 2, MGA: 2, MMK: 2, PKR: 2, RSD: 2, SLL: 2, SOS: 2, SYP: 2, YER: 2,
};

/**
 * How many digits follow the decimal point.
 * @param {string | null} currency A fleet that names none counts in whole numbers.
 */
function digitsOf(currency) {
  if (!currency) return 0;
  const format = new Intl.NumberFormat("en", { style: "currency", currency });
  return ISO_DIGITS[currency] ?? format.resolvedOptions().maximumFractionDigits ?? 0;
}

/**
 * @param {number} minorUnits
 * @param {string | null} currency
 * @param {string} [locale]
 */
export function money(minorUnits, currency, locale = "en") {
  const digits = digitsOf(currency);
  const fraction = { minimumFractionDigits: digits, maximumFractionDigits: digits };
  const format = new Intl.NumberFormat(locale, currency ? { style: "currency", currency, ...fraction } : {});
  return format.format(minorUnits / 10 ** digits);
}

/**
 * An amount as it would be typed.
 * @param {number} minorUnits
 * @param {string | null} currency
 */
export function moneyAsTyped(minorUnits, currency) {
  const digits = digitsOf(currency);
  return (minorUnits / 10 ** digits).toFixed(digits);
}

/**
 * Reads a typed amount, with a decimal point or a decimal comma. It throws rather than round or guess.
 * @param {string | undefined} text
 * @param {string | null} currency
 * @returns {number | undefined} Minor units, unless it is blank.
 */
export function parseMoney(text, currency) {
  if (text === undefined) return undefined;
  const digits = digitsOf(currency);
  const [, whole, fraction = ""] = text.match(/^(\d{1,12})(?:[.,](\d*))?$/) ?? [];
  if (whole === undefined || fraction.length > digits) {
    throw new Error(`“${text}” is not an amount. Write it like ${moneyAsTyped(12_500, currency)}.`);
  }
  return Number(whole + fraction.padEnd(digits, "0"));
}

/**
 * @param {string} label
 * @param {string | null} currency
 */
export const withCurrency = (label, currency) => (currency ? `${label} (${currency})` : label);

/**
 * An order with no cash names no currency, and any cash that it is given is in its fleet's.
 * @param {Partial<Dispatch>} order
 * @param {Pick<Fleet, "currency">} fleet
 */
export const currencyOf = (order, fleet) => order.currency ?? (order.cash_due == null ? fleet.currency : null);
