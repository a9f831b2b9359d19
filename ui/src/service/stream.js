/** @import { Api } from "./api.js" */
/** @import { Frame } from "./frames.js" */
/** @import { Supervisor } from "./poll.js" */

import { unreachable } from "./api.js";
import { FrameReader } from "./frames.js";
import { poll } from "./poll.js";

/** The service writes every 10 s, so a longer silence is a dead connection. */
const SILENCE_MS = 25_000;
const RECONNECT_MS = 500;

/**
 * Follows an event stream, resuming where it broke off. It uses fetch, to keep the token out of the address.
 * @param {Api} api
 * @param {string} path
 * @param {Supervisor} supervisor
 * @param {(frames: Frame[]) => void} deliver
 */
export function follow(api, path, supervisor, deliver) {
  let lastId = "";

  async function listen() {
    const connection = new AbortController();
    const { signal } = connection;
    const hangUp = () => connection.abort();
    supervisor.signal.addEventListener("abort", hangUp, { signal });
    document.addEventListener("visibilitychange", hangUp, { signal });
    let silent = false;
    const watch = () => setTimeout(() => ((silent = true), hangUp()), SILENCE_MS);
    let watchdog = watch();
    try {
      const response = await api.open(path, { signal, headers: lastId ? { "Last-Event-ID": lastId } : {} });
      const chunks = (response.body ?? unreachable()).pipeThrough(new TextDecoderStream()).getReader();
      const frames = new FrameReader(lastId);
      supervisor.report(listen);
      for (;;) {
        const { done, value } = await chunks.read().catch(unreachable);
        if (done || signal.aborted) return;
        clearTimeout(watchdog);
        watchdog = watch();
        deliver(frames.read(value));
        lastId = frames.lastId;
      }
    } catch (error) {
      if (silent || !signal.aborted) throw error;
    } finally {
      clearTimeout(watchdog);
      hangUp();
    }
  }

  poll(supervisor, RECONNECT_MS, listen, RECONNECT_MS);
}
