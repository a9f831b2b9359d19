// The details panel: one target at a time, read again for as long as it is open.

/** @import { FleetContext, Highlight, Panel, PanelAction, Target } from "../types.js" */

import { byId, patch, say } from "../dom.js";
import { showTab } from "../layout.js";
import { inPlainWords } from "../problem-words.js";
import { hasStatus, isRefusal } from "../service/api.js";
import { poll } from "../service/poll.js";
import { orderReader } from "./order.js";
import { choicePanel, isPointedAt, note } from "./parts.js";
import { restaurantListReader } from "./restaurant-list.js";
import { restaurantReader } from "./restaurant.js";
import { riderReader } from "./rider.js";
import { rosterReader } from "./roster.js";
import { searchReader } from "./search.js";
import { spotReader } from "./spot.js";

const HINT = "Click an order, a rider or a restaurant for its details, or any other spot for its nearest riders.";

/**
 * @param {FleetContext} context
 * @param {(highlight: Highlight | undefined, reveal: boolean) => void} mark Shows the target on the map.
 * @returns {(target: Target, reveal?: boolean) => void} Opens a target.
 */
export function openInspector(context, mark) {
  const { signal } = context.api;
  const body = byId("panel");
  const field = byId("find-id", HTMLInputElement);
  /** @param {unknown} [error] */
  const complain = (error) => say(byId("panel-error"), error ? inPlainWords(error) : "");
  let opened = new AbortController();
  /** @type {(label: string) => void} */
  let act = () => {};

  /**
   * @param {Target} [target] Without one, the panel closes.
   * @param {boolean} [reveal] Whether to bring it into view.
   */
  function inspect(target, reveal = false) {
    opened.abort();
    opened = new AbortController();
    act = () => {};
    complain();
    mark(undefined, false);
    byId("close").hidden = !target;
    body.replaceChildren(note(target ? "Loading…" : HINT));
    showTab(target ? "inspector" : "board");
    if (target) keepReading(reader(context, target), opened, reveal);
  }

  /**
   * @param {() => Promise<Panel>} read
   * @param {AbortController} reading
   * @param {boolean} reveal
   */
  function keepReading(read, reading, reveal) {
    /** @type {PanelAction[]} */
    let actions = [];
    /** @type {unknown} */
    let actionError;
    let restsUntil = 0;
    /**
     * The labels of the actions under way. One cannot be doubled, but a slow answer must not swallow the next.
     * @type {Set<string>}
     */
    const underWay = new Set();

    const refresh = poll(
      { signal: reading.signal, report: (_, error) => complain(error ?? actionError) },
      1000,
      async () => {
        if (Date.now() < restsUntil) return;
        const panel = await read().catch(explainRefusal);
        restsUntil = Date.now() + (panel.restMs ?? 0);
        // A list that moves under the pointer can be neither read nor clicked.
        if (reading.signal.aborted || [...body.querySelectorAll(".rows")].some(isPointedAt)) return;
        patch(
          body,
          panel.content.filter((node) => node !== false),
        );
        mark(panel.highlight, reveal);
        reveal = false;
        actions = panel.actions ?? [];
        if (panel.isFinal) reading.abort();
      },
    );

    act = async (label) => {
      if (underWay.has(label)) return;
      underWay.add(label);
      actionError = undefined;
      const action = actions.find((action) => action.label === label);
      const next = await action?.run().catch((error) => void (actionError = error));
      underWay.delete(label);
      restsUntil = 0;
      context.refreshOrders();
      if (next && !reading.signal.aborted) inspect(next, true);
      else refresh();
    };
  }

  /** @param {MouseEvent} event */
  function onClick({ target, detail: clicks }) {
    const { kind, id, action, place, list } = (target instanceof Element && target.closest("button")?.dataset) || {};
    // The second half of a double click could land on the button that has replaced the first.
    if (action && clicks < 2) act(action);
    else if (kind && id) inspect(/** @type {Target} */ ({ kind, id }), true);
    else if (list) inspect(/** @type {Target} */ ({ kind: list }));
    else if (place) inspect({ kind: "spot", at: JSON.parse(place) }, true);
  }

  /** @param {SubmitEvent} event */
  function onFind(event) {
    event.preventDefault();
    const text = field.value.trim();
    if (text) inspect({ kind: "search", text }, true);
    field.value = "";
  }

  /** @param {KeyboardEvent} event */
  function onKey({ key }) {
    if (key === "Escape" && !document.querySelector("dialog[open]")) inspect();
  }

  document.addEventListener("click", onClick, { signal });
  document.addEventListener("keydown", onKey, { signal });
  byId("find").addEventListener("submit", onFind, { signal });
  byId("close").addEventListener("click", () => inspect(), { signal });
  signal.addEventListener("abort", () => inspect());
  inspect();
  return inspect;
}

/**
 * @param {FleetContext} context
 * @param {Target} target
 * @returns {() => Promise<Panel>}
 */
function reader(context, target) {
  switch (target.kind) {
    case "spot":
      return spotReader(context, target.at);
    case "rider":
      return riderReader(context, target.id);
    case "order":
      return orderReader(context, target.id);
    case "restaurant":
      return restaurantReader(context, target.id);
    case "restaurants":
      return restaurantListReader(context);
    case "search":
      return searchReader(context, target.text);
    case "roster":
      return rosterReader(context);
    case "choices":
      return async () => ({ ...choicePanel("At this spot", target.choices), isFinal: true });
  }
}

/**
 * A refusal is an answer, and no failure. What does not exist may come to, but what is invalid stays so.
 * @param {unknown} error
 * @returns {Panel}
 */
function explainRefusal(error) {
  if (!isRefusal(error)) throw error;
  return { content: [note(inPlainWords(error))], isFinal: !hasStatus(error, 404) };
}
