/** @import { Api } from "../service/api.js" */
/** @import { Frame } from "../service/frames.js" */
/** @import { FleetEvent } from "../types.js" */

import { byId, h } from "../dom.js";
import { CAUSES, clock, count, dayOf } from "../format.js";
import { riderName } from "../rider-names.js";
import { segment } from "../service/api.js";
import { Backlog } from "./backlog.js";
import { attentionText, stepName, withoutClearingOnClose } from "./order-words.js";
import { link, riderLink } from "./parts.js";

const ROWS = 100;
const GAP = "stream.gap";
const REPAINT_MS = 500;
/** The rate is taken over this many repaints. */
const RATE_WINDOW = 10;

/** @type {Record<string, string>} */
const WORDS = { online: "Online", offline: "Offline", entered: "Entered", exited: "Left", gap: "Gap" };

/** @param {FleetEvent} event */
const riderOf = (event) => event.rider_id ?? event.previous_rider_id;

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
  /** @type {WeakMap<Frame, FleetEvent & {element: HTMLElement, riderName: string}>} */
  const built = new WeakMap();
  /** @type {number[]} */
  let tallies = [];
  let pointedAt = false;
  const tickedFamilies = () => filters.filter((filter) => filter.checked).map((filter) => filter.value);

  /** @param {Frame} frame */
  function entryFor(frame) {
    const known = built.get(frame);
    // A rider's name may be learnt after its event.
    if (known && known.riderName === riderName(riderOf(known))) return known;
    /** @type {FleetEvent} */
    const event = { ...JSON.parse(frame.data), type: frame.type };
    const entry = { ...event, element: row(event, zoneName), riderName: riderName(riderOf(event)) };
    built.set(frame, entry);
    return entry;
  }

  function show() {
    const entries = backlog.latest([...tickedFamilies(), "stream"]).map(entryFor);
    // Each event of an erased order leaves a gap, and one row says it for all that adjoin.
    const rows = withoutClearingOnClose(entries)
      .filter(({ type }, index, all) => type !== GAP || all[index + 1]?.type !== GAP)
      .map(({ element }) => element);
    // Rows that stay are not moved, since that would take the keyboard's focus from them.
    for (const old of [...list.children]) if (!rows.some((kept) => kept === old)) old.remove();
    rows.forEach((element, index) => element.isConnected || list.insertBefore(element, list.children[index] ?? null));
  }

  const timer = setInterval(() => {
    if (document.hidden) return;
    const received = backlog.received(tickedFamilies());
    // The first to come are old ones, all at once, so the count starts after them.
    if (received > 0 && tallies.push(received) > RATE_WINDOW + 1) tallies.shift();
    const rate = ((received - (tallies[0] ?? 0)) * 1000) / (RATE_WINDOW * REPAINT_MS);
    // A list that moves can be neither read nor clicked.
    const isHeld = pointedAt || list.scrollTop > 0;
    byId("rate").textContent = isHeld ? "held" : rate >= 1 ? `${count(Math.round(rate))}/s` : "";
    if (!isHeld) show();
  }, REPAINT_MS);

  list.addEventListener("pointerenter", () => (pointedAt = true), { signal });
  list.addEventListener("pointerleave", () => (pointedAt = false), { signal });
  function onFilter() {
    tallies = [];
    show();
  }
  byId("events").addEventListener("change", onFilter, { signal });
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
 * @param {FleetEvent} event
 * @param {(id: string) => Promise<string>} zoneName
 */
function row(event, zoneName) {
  const { type, at, order_id, zone_id, cause, attention } = event;
  const name = type.slice(type.indexOf(".") + 1);
  const rider = riderOf(event);
  const remarks = [
    type === GAP && "Some events were missed or erased",
    cause && CAUSES[cause],
    attention && attentionText(attention),
  ];
  const remark = h("span", { class: "grow muted" }, ...remarks);
  if (zone_id) zoneName(zone_id).then((zone) => remark.append(zone));
  return h(
    "li",
    {},
    h("time", {}, at ? `${dayOf(at)} ${clock(at)}`.trim() : clock(Date.now())),
    h("b", { class: `state ${name}` }, WORDS[name] ?? stepName(name, event)),
    order_id && link("order", order_id),
    rider && riderLink(rider),
    remark,
  );
}
