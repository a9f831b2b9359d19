// A fleet's settings, in the words and the order of the form. Their limits and defaults are left to the service.

import { PROOFS } from "../format.js";

/**
 * @typedef {object} Setting
 * @property {string} label
 * @property {"whole" | "decimal" | "text" | "box" | "one" | "several"} kind
 * @property {Record<string, string>} [options] For `one` and `several`: labels, by value.
 * @property {string} [blank] What it means to have none, if it may.
 * @property {string} [hint]
 */

/** @type {Record<string, Record<string, Setting>>} By heading, and then by the service's name. */
export const GROUPS = {
  "Trips and the door": {
    max_orders: { label: "Orders a rider may hold at once", kind: "whole" },
    max_detour_s: { label: "Longest delay from sharing a trip (s)", kind: "whole" },
    currency: { label: "Currency of cash", kind: "text", blank: "None", hint: "Three letters, such as EUR." },
    proof_required: { label: "Proof that new orders ask for", kind: "several", options: PROOFS },
    arrival_radius_m: { label: "A rider has arrived within (m)", kind: "decimal" },
  },
  "Offers and waiting": {
    offer_ttl_s: { label: "Time to accept an offer (s)", kind: "whole" },
    reoffer_after_s: { label: "Ask again after a missed offer (s)", kind: "whole" },
    attention_after_s: { label: "Flag an order that waits or is late by (s)", kind: "whole" },
    search_timeout_s: { label: "Give up finding a rider after (s)", kind: "whole" },
    release_after_s: {
      label: "Take an order from an offline rider after (s)",
      kind: "whole",
      blank: "Never",
      hint: "Only before it is picked up.",
    },
    matching: {
      label: "Matching",
      kind: "one",
      options: { optimal: "All waiting orders together", nearest: "The oldest order takes the nearest rider" },
    },
  },
  Estimates: {
    profile: {
      label: "Riders with no vehicle go by",
      kind: "one",
      options: { bicycle: "Bicycle", scooter: "Scooter", car: "Car", foot: "Foot" },
    },
    speed_mps: { label: "Fixed speed as the crow flies (m/s)", kind: "decimal", blank: "Learnt from deliveries" },
    handover_s: { label: "Fixed time to hand over at a stop (s)", kind: "whole", blank: "Learnt from deliveries" },
  },
  Positions: {
    stale_after_s: {
      label: "A silent rider is offline after (s)",
      kind: "whole",
      hint: "Tracker apps need about 90.",
    },
    trails: {
      label: "Record where riders go",
      kind: "one",
      options: { orders: "While they hold an order", always: "Always", off: "Never, so no distance is counted" },
    },
    service_area: {
      label: "Service area",
      kind: "box",
      blank: "Anywhere",
      hint: "West, south, east, north. Pickups and free riders outside it are refused.",
    },
    max_accuracy_m: { label: "A fix moves its rider if accurate to (m)", kind: "decimal" },
    max_fix_age_s: { label: "Coarser fixes keep a rider online for (s)", kind: "whole" },
  },
};
