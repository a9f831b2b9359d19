/** @typedef {{signal: AbortSignal, report: (source: object, error?: unknown) => void}} Supervisor */

const RETRY_MS = 2000;
/** Keeps a burst of pans and zooms from becoming a burst of requests. */
const SHORTEST_REST_MS = 150;

/**
 * Runs `task` now and then again after each rest, never twice at once and never in a hidden tab.
 * @param {Supervisor} supervisor Ends the polling, and hears how each run went.
 * @param {number} restMs
 * @param {() => Promise<unknown>} task
 * @param {number} [longestRestMs] A slow run earns a rest as long as itself, up to this.
 * @returns {() => void} Asks for a run without waiting out the rest.
 */
export function poll({ signal, report }, restMs, task, longestRestMs = 5000) {
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let timer;
  let running = false;
  let wanted = false;

  async function run() {
    if (signal.aborted || document.hidden) return;
    running = true;
    wanted = false;
    const started = performance.now();
    let failure;
    try {
      await task();
    } catch (error) {
      failure = error;
    }
    running = false;
    if (signal.aborted) return;
    report(task, failure);
    const rest = failure ? RETRY_MS : Math.max(restMs, Math.min(performance.now() - started, longestRestMs));
    timer = setTimeout(run, wanted ? SHORTEST_REST_MS : rest);
  }

  function refresh() {
    wanted = true;
    if (running) return;
    clearTimeout(timer);
    timer = setTimeout(run, SHORTEST_REST_MS);
  }

  document.addEventListener("visibilitychange", refresh, { signal });
  run();
  return refresh;
}
