// What every script takes from the environment.

/** A short, small run that judges the answers and not their speed. */
export const SMOKE = __ENV.SMOKE === "1";

/**
 * @param {string} name The environment variable.
 * @param {number} usual
 * @param {number} [small] The default in a smoke run.
 * @returns {number}
 */
export function setting(name, usual, small = usual) {
  if (!__ENV[name]) return SMOKE ? small : usual;
  const value = Number(__ENV[name]);
  if (!(Number.isFinite(value) && value >= 0)) throw new Error(`${name} must be 0 or more, not "${__ENV[name]}"`);
  return value;
}

export const DURATION_S = setting("DURATION_S", 30, 2);
export const RIDERS = setting("RIDERS", 100_000, 400);
export const AVAILABLE = setting("AVAILABLE", 1, 0.5);
export const VUS = setting("VUS", 64, 4);
