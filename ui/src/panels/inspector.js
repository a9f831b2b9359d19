// The details panel: one target at a time, read again for as long as it is open.

/** @import { Api } from "../service/api.js" */
/** @import { Highlight, Panel, Target } from "../types.js" */

import { byId, patch, say } from "../dom.js";
import { reason } from "../format.js";
import { hasStatus } from "../service/api.js";
import { poll } from "../service/poll.js";
import { readOrder } from "./order.js";
import { note } from "./parts.js";
import { newTestId, readRestaurant } from "./restaurant.js";
import { readRider } from "./rider.js";
import { readSpot } from "./spot.js";

const HINT = "Click a rider for details, a restaurant to send a test order, or any other spot for its nearest riders.";

/**
 * @param {Api} api
 * @param {string} path The fleet's.
 * @param {(highlight: Highlight | undefined, reveal: boolean) => void} mark Shows the target on the map.
 * @returns {(target: Target) => void} Opens a target.
 */
export function openInspector(api, path, mark) {
  const { signal } = api;
  const body = byId("panel");
  const field = byId("find-id", HTMLInputElement);
  /** @param {unknown} [error] */
  const complain = (error) => say(byId("panel-error"), error ? reason(error) : "");
  let opened = new AbortController();
  let act = () => {};

  /**
   * @param {Target} [target] Without one, the panel closes.
   * @param {boolean} [reveal] Whether to bring it into view.
   */
  function inspect(target, reveal = false) {
    opened.abort();
    const own = (opened = new AbortController()).signal;
    act = () => {};
    complain();
    mark(undefined, false);
    byId("close").hidden = !target;
    body.replaceChildren(note(target ? "Loading…" : HINT));
    if (!target) return;

    const read = reader(api, path, target);
    /** @type {unknown} */
    let actionError;
    let acting = false;
    const refresh = poll({ signal: own, report: (_, error) => complain(error ?? actionError) }, 1000, async () => {
      const panel = await read().catch(missing);
      if (own.aborted) return;
      patch(body, panel.content.filter((node) => node !== false));
      mark(panel.highlight, reveal);
      reveal = false;
      act = async () => {
        if (acting) return;
        acting = true;
        actionError = undefined;
        const next = await panel.act?.().catch((error) => void (actionError = error));
        acting = false;
        if (next && !own.aborted) inspect(next);
        else refresh();
      };
    });
  }

  /** @param {MouseEvent} event */
  function onClick({ target, detail: clicks }) {
    const { kind, id, act: acts } = (target instanceof Element && target.closest("button")?.dataset) || {};
    // The second half of a double click on "Send" could land on "Cancel".
    if (acts && clicks < 2) act();
    else if (kind && id) inspect(/** @type {Target} */ ({ kind, id }), true);
  }

  /** @param {SubmitEvent} event */
  function onFind(event) {
    event.preventDefault();
    const id = field.value.trim();
    if (id) inspect({ kind: "id", id }, true);
    field.value = "";
  }

  document.addEventListener("click", onClick, { signal });
  document.addEventListener("keydown", ({ key }) => key === "Escape" && inspect(), { signal });
  byId("find").addEventListener("submit", onFind, { signal });
  byId("close").addEventListener("click", () => inspect(), { signal });
  signal.addEventListener("abort", () => inspect());
  inspect();
  return inspect;
}

/**
 * @param {Api} api
 * @param {string} path
 * @param {Target} target
 * @returns {() => Promise<Panel>}
 */
function reader(api, path, target) {
  switch (target.kind) {
    case "spot":
      return () => readSpot(api, path, target.at);
    case "rider":
      return () => readRider(api, path, target.id);
    case "order":
      return () => readOrder(api, path, target.id);
    case "restaurant": {
      // With one id for each opening, pressing again after a lost answer makes no second order.
      const orderId = newTestId();
      return () => readRestaurant(api, path, target.id, orderId);
    }
    case "id":
      return () =>
        readRider(api, path, target.id)
          .catch((error) => (hasStatus(error, 404) ? readOrder(api, path, target.id) : Promise.reject(error)))
          .catch((error) => missing(error, `This fleet has no rider or order “${target.id}”.`));
  }
}

/**
 * Something that does not exist is an answer, and no failure.
 * @param {unknown} error
 * @returns {Panel}
 */
function missing(error, message = reason(error)) {
  if (!hasStatus(error, 404)) throw error;
  return { content: [note(message)] };
}
