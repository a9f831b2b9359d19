/** @import { Api } from "../service/api.js" */
/** @import { Panel, RiderDetail } from "../types.js" */

import { h } from "../dom.js";
import { age, distance, LABELS, moment, position } from "../format.js";
import { segment } from "../service/api.js";
import { facts, link, title } from "./parts.js";

/**
 * @param {Api} api
 * @param {string} path The fleet's.
 * @param {string} id
 * @returns {Promise<Panel>}
 */
export async function readRider(api, path, id) {
  /** @type {RiderDetail} */
  const rider = await api.get(`${path}/riders/${segment(id)}`);
  const { lat, lon, status, online, dispatch, last_refusal: refusal } = rider;
  const at = lat != null && lon != null ? { lat, lon, riderId: id } : undefined;
  return {
    content: [
      title("Rider", id),
      facts({
        Status: online ? LABELS[status] : `Offline (${status})`,
        Order: dispatch && h("span", {}, link("order", dispatch.order_id), ` · ${LABELS[dispatch.state]}`),
        Vehicle: rider.vehicle,
        Tags: rider.tags.join(", "),
        Position: at ? position(at) : "Unknown",
        "Last fix": rider.age_ms != null && age(rider.age_ms),
        "Last heard": !online && rider.last_seen_at && moment(rider.last_seen_at),
        Speed: rider.speed_mps != null && `${Math.round(rider.speed_mps * 3.6)} km/h`,
        Heading: rider.heading_deg != null && `${Math.round(rider.heading_deg)}°`,
        Accuracy: rider.accuracy_m != null && `± ${distance(rider.accuracy_m)}`,
      }),
      refusal ? h("p", { class: "warning" }, `A fix was refused at ${moment(refusal.at)}: ${refusal.reason}`) : false,
    ],
    highlight: at && { at },
  };
}
