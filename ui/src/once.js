/**
 * Makes something when it is first used. An `Intl` formatter takes a slow phone tens of milliseconds to make.
 * @template T
 * @param {() => T} make
 */
export function once(make) {
  /** @type {T | undefined} */
  let made;
  return () => (made ??= make());
}
