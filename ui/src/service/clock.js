// The service's time, and when it last answered. A phone's clock may be minutes out, and an offer lasts seconds.

/** `Date` has whole seconds, so a smaller difference is noise. */
const LEAST_SKEW_MS = 2000;

let skewMs = 0;
let answeredAt = 0;

/** @param {Response} response A successful one. */
export function noteAnswer(response) {
  answeredAt = Date.now();
  const difference = Date.parse(response.headers.get("Date") ?? "") + 500 - answeredAt;
  if (!Number.isNaN(difference)) skewMs = Math.abs(difference) > LEAST_SKEW_MS ? difference : 0;
}

export const serviceNow = () => Date.now() + skewMs;

/** By the browser's clock, or 0 if it never has. */
export const lastAnswerAt = () => answeredAt;

/**
 * Negative once it has passed.
 * @param {string} time
 */
export const msUntil = (time) => Date.parse(time) - serviceNow();
