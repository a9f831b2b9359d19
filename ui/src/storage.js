/**
 * What the page remembers, apart from other pages of the same host. A browser may deny storage, which costs only the
 * memory.
 * @param {"sessionStorage" | "localStorage"} kind The first lasts until the tab closes.
 */
export function memory(kind) {
  /** @param {string} name */
  const key = (name) => `nearhand:${location.pathname}:${name}`;
  return {
    /** @param {string | null} storageKey As a `storage` event gives it. */
    owns: (storageKey) => Boolean(storageKey?.startsWith(key(""))),
    /**
     * @param {string} name
     * @returns {any} `null` if there is no such value.
     */
    get(name) {
      try {
        return JSON.parse(globalThis[kind].getItem(key(name)) ?? "null");
      } catch {
        return null;
      }
    },
    /**
     * @param {string} name
     * @param {unknown} value `null` forgets it.
     * @returns {boolean} Whether the browser had room, and allowed it.
     */
    set(name, value) {
      try {
        if (value === null) globalThis[kind].removeItem(key(name));
        else globalThis[kind].setItem(key(name), JSON.stringify(value));
        return true;
      } catch {
        return false;
      }
    },
  };
}
