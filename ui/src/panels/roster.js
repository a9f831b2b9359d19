// Every rider of the fleet, by name.

/** @import { FleetContext, Panel, PanelAction, RiderDetail } from "../types.js" */

import { addRider } from "../actions/rider.js";
import { h } from "../dom.js";
import { count, LABELS } from "../format.js";
import { noteNames } from "../rider-names.js";
import { buttons, idText, note } from "./parts.js";

const MOST_LISTED = 1000;
const READ_EVERY_MS = 5000;

const byName = new Intl.Collator(undefined, { numeric: true }).compare;

/**
 * @param {FleetContext} context
 * @returns {() => Promise<Panel>}
 */
export function rosterReader(context) {
  /** @type {PanelAction[]} */
  const actions = [{ label: "Add rider", run: () => addRider(context) }];
  return async () => {
    /** @type {{items: RiderDetail[], more: boolean}} */
    const { items: riders, more } = await context.api.list(`${context.path}/riders`, {}, MOST_LISTED);
    const [online, offline] = [true, false].map((isOnline) => riders.filter((rider) => rider.online === isOnline));
    const content = [
      h("h2", {}, "Riders"),
      buttons(actions),
      riders.length === 0 && note("There are none yet."),
      more && note(`These are the first ${count(MOST_LISTED)} by id. Search for any other by name, phone or id.`),
      ...riderRows("Online", online),
      ...riderRows("Offline", offline),
    ];
    return { content, actions, restMs: READ_EVERY_MS };
  };
}

/**
 * A heading and a list, or nothing if there are no riders.
 * @param {string} heading
 * @param {RiderDetail[]} [riders]
 */
export function riderRows(heading, riders = []) {
  if (riders.length === 0) return [];
  noteNames(riders);
  const sorted = [...riders].sort((a, b) => byName(a.name ?? a.id, b.name ?? b.id));
  return [h("h3", {}, `${heading} · ${count(riders.length)}`), h("ol", { class: "rows" }, ...sorted.map(row))];
}

/**
 * The inspector hears the click.
 * @param {RiderDetail} rider
 */
function row({ id, name, vehicle, online, status, suspended }) {
  const button = h(
    "button",
    { "data-kind": "rider", "data-id": id },
    h("i", { class: `key ${online ? status : "offline"}` }),
    idText(name ?? id),
    h("span", { class: "grow muted" }, vehicle),
    h("small", {}, suspended ? "Suspended" : online || status === "busy" ? LABELS[status] : ""),
  );
  return h("li", {}, button);
}
