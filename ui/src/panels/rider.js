/** @import { FleetContext, Panel, RiderDetail, Stop } from "../types.js" */

import { riderActions } from "../actions/rider.js";
import { h } from "../dom.js";
import { facts, phoneLink } from "../facts.js";
import { age, dayAndTime, distance, LABELS, moment, position } from "../format.js";
import { noteNames } from "../rider-names.js";
import { riderPath } from "../service/api.js";
import { orderRowsReader } from "./order-rows.js";
import { buttons, link, title, warning } from "./parts.js";

const STOP_VERBS = { pickup: "Pick up ", dropoff: "Deliver ", return: "Take back " };

const CLOSED_STATES = "completed,failed,cancelled";

/**
 * @param {FleetContext} context
 * @param {string} id
 * @returns {() => Promise<Panel>}
 */
export function riderReader(context, id) {
  const readPastOrders = orderRowsReader(context, "Past orders", { rider_id: id }, CLOSED_STATES);
  return async () => {
    const { content, highlight, actions = [] } = await readRider(context, id);
    const past = await readPastOrders();
    return { content: [...content, ...past.content], highlight, actions: [...actions, ...past.actions] };
  };
}

/**
 * @param {FleetContext} context
 * @param {string} id
 * @returns {Promise<Panel>}
 */
async function readRider(context, id) {
  /** @type {RiderDetail} */
  const rider = await context.api.get(riderPath(context.path, id));
  noteNames([rider]);
  const { lat, lon, status, online, dispatch, stops = [], last_position, last_refusal: refusal } = rider;
  const at = lat != null && lon != null ? { lat, lon, riderId: id } : last_position;
  const isOnDuty = await readDuty(context, rider);
  const actions = riderActions(context, rider, isOnDuty);
  return {
    content: [
      title("Rider", rider.name ?? id),
      buttons(actions),
      warning(rider.suspended && "Suspended: this rider is offered nothing."),
      warning(status === "busy" && !isOnDuty && "Unavailable once its orders are done. It is offered no more."),
      facts({
        Id: rider.name && id,
        Phone: rider.phone && phoneLink(rider.phone),
        Status: online ? LABELS[status] : `Offline (${status})`,
        Order: dispatch && h("span", {}, link("order", dispatch.order_id), ` · ${LABELS[dispatch.state]}`),
        Stops: stops.length > 0 && h("ol", {}, ...stops.map(stopRow)),
        "Waits to hand over":
          rider.handing_over.length > 0 && h("span", {}, ...rider.handing_over.flatMap((id) => [link("order", id), " "])),
        "Shift ends": rider.available_until && moment(rider.available_until),
        "Missed offers": rider.missed_offers > 0 && `${rider.missed_offers} in a row`,
        Vehicle: rider.vehicle,
        "Carries up to": rider.max_size != null && `Size ${rider.max_size}`,
        Tags: rider.tags.join(", "),
        [online ? "Position" : "Last position"]: at ? position(at) : "Unknown",
        "Last fix": rider.age_ms != null && age(rider.age_ms),
        "Last heard": !online && rider.last_seen_at && moment(rider.last_seen_at),
        Speed: rider.speed_mps != null && `${Math.round(rider.speed_mps * 3.6)} km/h`,
        Heading: rider.heading_deg != null && `${Math.round(rider.heading_deg)}°`,
        Accuracy: rider.accuracy_m != null && `± ${distance(rider.accuracy_m)}`,
      }),
      warning(refusal && !refusal.overtaken && `A fix was refused at ${moment(refusal.at)}: ${refusal.reason}`),
    ],
    highlight: at && { at },
    actions,
  };
}

/**
 * The status of a busy or suspended rider hides the one that was chosen for it.
 * @param {FleetContext} context
 * @param {RiderDetail} rider
 * @returns {Promise<boolean>}
 */
async function readDuty({ api, path }, { id, status, suspended }) {
  if (status !== "busy" && !suspended) return status === "available";
  return (await api.get(`${riderPath(path, id)}/work`)).on_duty;
}

/** @param {Stop} stop */
const stopRow = ({ action, order_id, eta }) =>
  h(
    "li",
    {},
    STOP_VERBS[action],
    link("order", order_id),
    eta && ` · ${dayAndTime(eta)}`,
  );
