/** A search waits this long for the next key. */
export const TYPING_PAUSE_MS = 150;

/**
 * Makes a runner of lookups that drops each one's outcome once another has been asked for.
 * @param {(error: unknown) => void} onFailure
 */
export function latestOnly(onFailure) {
  let latest = 0;
  /**
   * @template T
   * @param {number} delayMs
   * @param {() => Promise<T>} look
   * @param {(found: T) => void} use
   */
  return async (delayMs, look, use) => {
    const own = ++latest;
    if (delayMs > 0) await new Promise((resolve) => setTimeout(resolve, delayMs));
    if (own !== latest) return;
    try {
      const found = await look();
      if (own === latest) use(found);
    } catch (error) {
      if (own === latest) onFailure(error);
    }
  };
}
