/** @import { Frame } from "../service/frames.js" */
/** @import { FleetEvent, State } from "../types.js" */

import { byId, h } from "../dom.js";
import { clock, count, LABELS } from "../format.js";
import { Backlog } from "./backlog.js";
import { link } from "./parts.js";

const ROWS = 100;
const REPAINT_MS = 500;
/** The rate is taken over this many repaints. */
const RATE_WINDOW = 10;

/** @type {Record<string, string>} */
const WORDS = { online: "Online", offline: "Offline", entered: "Entered", exited: "Left", gap: "Gap" };

/**
 * Lists events. However fast they come, the page changes twice a second.
 * @param {AbortSignal} signal
 * @param {(id: string) => string} zoneName
 * @returns {(frames: Frame[]) => void} Takes events.
 */
export function openFeed(signal, zoneName) {
  const list = byId("feed");
  const filters = [...byId("events").querySelectorAll("input")];
  const backlog = new Backlog(ROWS);
  /** @type {WeakMap<Frame, HTMLElement>} */
  const built = new WeakMap();
  /** @type {number[]} */
  const tallies = [];
  let pointedAt = false;

  function show() {
    const families = filters.filter((filter) => filter.checked).map((filter) => filter.value);
    const rows = backlog.latest([...families, "stream"]).map((frame) => {
      const element = built.get(frame) ?? row(frame, zoneName);
      built.set(frame, element);
      return element;
    });
    // Rows that stay are not moved, since that would take the keyboard's focus from them.
    for (const old of [...list.children]) if (!rows.some((kept) => kept === old)) old.remove();
    rows.forEach((element, index) => element.isConnected || list.insertBefore(element, list.children[index] ?? null));
  }

  const timer = setInterval(() => {
    if (document.hidden) return;
    if (tallies.push(backlog.received) > RATE_WINDOW + 1) tallies.shift();
    const rate = ((backlog.received - (tallies[0] ?? 0)) * 1000) / (RATE_WINDOW * REPAINT_MS);
    // A list that moves can be neither read nor clicked.
    const isHeld = pointedAt || list.scrollTop > 0;
    byId("rate").textContent = isHeld ? "held" : rate >= 1 ? `${count(Math.round(rate))}/s` : "";
    if (!isHeld) show();
  }, REPAINT_MS);

  list.addEventListener("pointerenter", () => (pointedAt = true), { signal });
  list.addEventListener("pointerleave", () => (pointedAt = false), { signal });
  byId("events").addEventListener("change", show, { signal });
  signal.addEventListener("abort", () => {
    clearInterval(timer);
    list.replaceChildren();
    byId("rate").textContent = "";
  });
  return (frames) => backlog.add(frames);
}

/**
 * @param {Frame} frame
 * @param {(id: string) => string} zoneName
 */
function row({ type, data }, zoneName) {
  /** @type {FleetEvent} */
  const { at, order_id, rider_id, zone_id } = JSON.parse(data);
  const name = type.slice(type.indexOf(".") + 1);
  const remark = name === "gap" ? "Some events were missed" : zone_id && zoneName(zone_id);
  return h(
    "li",
    {},
    h("time", {}, clock(at ?? Date.now())),
    h("b", { class: name }, WORDS[name] ?? LABELS[/** @type {State} */ (name)] ?? name),
    order_id && link("order", order_id),
    rider_id && link("rider", rider_id),
    remark && h("span", { class: "grow muted" }, remark),
  );
}
