/** @import { Api } from "../service/api.js" */
/** @import { Frame } from "../service/frames.js" */
/** @import { FleetEvent } from "../types.js" */

import { byId, h } from "../dom.js";
import { CAUSES, clock, count } from "../format.js";
import { segment } from "../service/api.js";
import { Backlog } from "./backlog.js";
import { stepName } from "./order-words.js";
import { link } from "./parts.js";

const ROWS = 100;
const REPAINT_MS = 500;
/** The rate is taken over this many repaints. */
const RATE_WINDOW = 10;

/** @type {Record<string, string>} */
const WORDS = { online: "Online", offline: "Offline", entered: "Entered", exited: "Left", gap: "Gap" };

/**
 * Lists events. However fast they come, the page changes twice a second.
 * @param {Api} api
 * @returns {(frames: Frame[]) => void} Takes events.
 */
export function openFeed(api) {
  const { signal } = api;
  const zoneName = zoneNames(api);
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
 * Looks each zone up once, since an event gives only its id.
 * @param {Api} api
 * @returns {(id: string) => Promise<string>}
 */
function zoneNames(api) {
  /** @type {Map<string, Promise<string>>} */
  const names = new Map();
  /** @param {string} id */
  const lookUp = async (id) => (await api.get(`v1/zones/${segment(id)}`)).name;
  return (id) => {
    const name = names.get(id) ?? lookUp(id).catch(() => id);
    names.set(id, name);
    return name;
  };
}

/**
 * @param {Frame} frame
 * @param {(id: string) => Promise<string>} zoneName
 */
function row({ type, data }, zoneName) {
  /** @type {FleetEvent} */
  const event = JSON.parse(data);
  const { at, order_id, zone_id, cause } = event;
  const name = type.slice(type.indexOf(".") + 1);
  const rider = event.rider_id ?? event.previous_rider_id;
  const remark = h("span", { class: "grow muted" }, name === "gap" && "Some events were missed", cause && CAUSES[cause]);
  if (zone_id) zoneName(zone_id).then((zone) => remark.append(zone));
  return h(
    "li",
    {},
    h("time", {}, clock(at ?? Date.now())),
    h("b", { class: `state ${name}` }, WORDS[name] ?? stepName(name, event)),
    order_id && link("order", order_id),
    rider && link("rider", rider),
    remark,
  );
}
