// Placing and editing an order.

/** @import { Answers } from "../form.js" */
/** @import { Dispatch, FleetContext, FoundPlace, Position, Restaurant, Target } from "../types.js" */
/** @import { OrderDialog } from "./order-dialog.js" */

import { h } from "../dom.js";
import { ask, field, textArea, tick } from "../form.js";
import { LABELS, moment, position } from "../format.js";
import { currencyOf } from "../money.js";
import { addressField } from "../places/address-field.js";
import { PlaceField, positionIn } from "../places/place-field.js";
import { ifMissing, orderPath } from "../service/api.js";
import { doorFields, doorValues } from "./door-fields.js";
import { changes, columns, newOrderId, numberIn, riderField } from "./fields.js";
import { isOpen } from "./order-dialog.js";
import { promiseFields, promiseValues } from "./promise-fields.js";
import { liveQuote } from "./quote.js";

/** The keys of `details` that the form has fields for. Any others are kept as they are. */
const DETAILS = { address: "Address", phone: "Phone", note: "Note" };
const MOST_RESTAURANTS = 500;
const LARGEST_RADIUS_M = 200_000;
const USUAL_RADIUS_M = 10_000;

/**
 * What a new order's form starts with.
 * @typedef {object} Start
 * @property {Position & {id: string, name: string}} [restaurant]
 * @property {Position} [pickup]
 * @property {Position | FoundPlace} [dropoff]
 * @property {Partial<Dispatch>} [fields]
 */

/**
 * @param {FleetContext} context
 * @param {Start} [start]
 * @returns {Promise<Target | undefined>} The order, if it was placed.
 */
export async function placeOrder(context, { restaurant, pickup, dropoff, fields = {} } = {}) {
  const near = restaurant ?? pickup ?? dropoff ?? context.places.near();
  const { currency, proof_required } = context.fleet;
  let id = newOrderId();
  /** An order with one of these ids is this form's own, whose answer was lost. */
  const sentIds = new Set();
  /** @param {Answers} answers */
  const quoted = (answers) => ({
    ...originIn(answers),
    ...sharedValues(answers),
    rider_id: answers.text("rider_id"),
    auto_accept: answers.isTicked("auto_accept"),
  });
  const where = [
    field("Order id", "id", { value: id, required: "" }),
    ...pickupFields(context, near, restaurant, pickup),
    ...sharedFields(context, fields, dropoff),
  ];
  const how = [
    ...promiseFields(fields),
    ...doorFields({ currency, proof_required, cash_due: null, on_failure: "return", ...fields }),
    riderNeeds(fields, [
      riderField(context, "Rider (blank for the best)", near),
      tick("Assign it without asking the rider", "auto_accept"),
    ]),
  ];
  const content = [columns(where, how), liveQuote(context, quoted)];
  /** @param {Answers} answers */
  async function submit(answers) {
    id = answers.text("id") ?? id;
    const order = {
      ...quoted(answers),
      ...doorValues(answers, currency),
      details: mergeDetails(fields.details, typedDetails(answers, fields)),
      solo: fields.solo,
    };
    if (!sentIds.has(id)) await checkIsFree(context, id);
    sentIds.add(id);
    await context.api.send("PUT", orderPath(context.path, id), order);
  }
  if (!(await ask({ title: "New order", content, confirm: "Place order", submit }, context.api.signal)))
    return undefined;
  context.refreshOrders();
  return { kind: "order", id };
}

/**
 * Opens the form on a copy of an order, without its id, its times or its rider.
 * @param {FleetContext} context
 * @param {Dispatch} order
 */
export function placeAgain(context, order) {
  const { restaurant_id: id, restaurant_name: name, pickup, dropoff, details, priority, size, solo } = order;
  const { vehicle, tags, radius_m, proof_required, on_failure } = order;
  // The same number would be another sum in another currency.
  const cash_due = order.currency === context.fleet.currency ? order.cash_due : null;
  const needs = { vehicle, tags, radius_m, proof_required, on_failure, cash_due };
  const restaurant = id ? { ...pickup, id, name: name ?? id } : undefined;
  return placeOrder(context, { restaurant, pickup, fields: { dropoff, details, priority, size, solo, ...needs } });
}

/**
 * The service would take an order like an old one with the same id for its repeat, and place nothing.
 * @param {FleetContext} context
 * @param {string} id
 */
async function checkIsFree({ api, path }, id) {
  /** @type {Dispatch | undefined} */
  const other = await api.get(orderPath(path, id)).catch(ifMissing);
  if (!other) return;
  const about = `${LABELS[other.state].toLowerCase()}, placed ${moment(other.created_at)}`;
  throw new Error(`There is an order “${id}” already (${about}). Give this one a different id.`);
}

/** @type {OrderDialog} */
export const edit = {
  label: "Edit…",
  appliesTo: isOpen,
  question(order, context) {
    const currency = currencyOf(order, context.fleet);
    /** @param {Answers} answers */
    const quoted = (answers) => ({ ...editedOrigin(order, answers), ...sharedValues(answers) });
    const where = [
      !order.picked_up_at && new PlaceField(context.places, "Pickup", "pickup", order.pickup).element,
      ...sharedFields(context, order),
    ];
    const how = [...promiseFields(order), ...doorFields({ ...order, currency }), riderNeeds(order, [])];
    const content = [columns(where, how), liveQuote(context, quoted, Boolean(order.rider_id ?? order.handover))];
    /** @param {Answers} answers */
    const values = (answers) => ({
      pickup: positionIn(answers, "pickup"),
      ...sharedValues(answers),
      ...doorValues(answers, currency),
    });
    /** @type {(answers: Answers, initial: Answers) => Promise<unknown>} */
    const submit = async (answers, initial) => {
      const change = changes(values(initial), values(answers));
      const retyped = changes(typedDetails(initial, order), typedDetails(answers, order));
      // The service replaces `details` whole.
      if (Object.keys(retyped).length > 0) change.details = mergeDetails(order.details, retyped) ?? null;
      const address = orderPath(context.path, order.order_id);
      return context.api.send("PATCH", address, { ...change, if_version: order.version });
    };
    return { title: `Edit order ${order.order_id}`, content, confirm: "Save", submit };
  },
};

/**
 * Where a new order comes from.
 * @param {Answers} answers
 */
function originIn(answers) {
  const restaurant_id = answers.text("restaurant_id");
  if (restaurant_id) return { restaurant_id };
  const pickup = positionIn(answers, "pickup");
  if (!pickup) throw new Error("Choose a restaurant, or give a pickup.");
  return { pickup };
}

/**
 * For its quote, an order is still its restaurant's, with that one's delivery zones, until its pickup is moved.
 * @param {Dispatch} order
 * @param {Answers} answers
 */
function editedOrigin({ restaurant_id, pickup }, answers) {
  const typed = positionIn(answers, "pickup") ?? pickup;
  return restaurant_id && position(typed) === position(pickup) ? { restaurant_id } : { pickup: typed };
}

/**
 * A choice of open restaurants, and a position for when none is chosen.
 * @param {FleetContext} context
 * @param {Position} near
 * @param {Start["restaurant"]} [chosen]
 * @param {Position} [pickup]
 */
function pickupFields(context, near, chosen, pickup) {
  /** @param {Pick<Restaurant, "id" | "name">} restaurant */
  const option = ({ id, name }) => h("option", { value: id }, name);
  const select = h("select", { name: "restaurant_id" }, chosen && option(chosen), h("option", { value: "" }, "None"));
  const place = new PlaceField(context.places, "Pickup", "pickup", pickup).element;
  const showPlace = () => (place.hidden = Boolean(select.value));
  select.addEventListener("change", showPlace);
  showPlace();
  context.api
    .list("v1/restaurants", { lat: near.lat, lon: near.lon, radius_m: LARGEST_RADIUS_M }, MOST_RESTAURANTS)
    .then(({ items }) => {
      const others = items.filter(({ id, open }) => open && id !== chosen?.id);
      select.append(...others.sort((a, b) => a.name.localeCompare(b.name)).map(option));
    })
    // A position can still be given, and the banner tells of a lost connection.
    .catch(() => {});
  return [h("label", { class: "field" }, "Restaurant", select), place];
}

/**
 * @param {FleetContext} context
 * @param {Partial<Dispatch>} order
 * @param {Position | FoundPlace} [to] Where a new order goes, if that is known.
 */
function sharedFields({ places }, order, to) {
  const dropoff = new PlaceField(places, "Drop-off", "dropoff", order.dropoff);
  const details = editableDetails(order).map(([name, label]) => {
    const text = String(order.details?.[name] ?? "");
    if (name === "note") return textArea(label, name, text);
    // A field of one line would run the lines together.
    const value = text.replace(/\s*\n\s*/g, ", ");
    return name === "address" ? addressField(places, dropoff, label, name, value) : field(label, name, { value });
  });
  if (to && "label" in to) dropoff.choose(to);
  else if (to) dropoff.moveTo(to);
  return [dropoff.element, ...details];
}

/**
 * @param {Partial<Dispatch>} order
 * @param {Node[]} riderFields
 */
function riderNeeds(order, riderFields) {
  const needs = [
    ...riderFields,
    field("Vehicle", "vehicle", { value: order.vehicle ?? "" }),
    field("Tags, with commas between", "tags", { value: order.tags?.join(", ") ?? "" }),
    field("Search radius in metres", "radius_m", {
      type: "number",
      step: "any",
      value: String(order.radius_m ?? ""),
      placeholder: String(USUAL_RADIUS_M),
    }),
  ];
  return h("details", {}, h("summary", {}, "Which rider"), h("div", { class: "fields" }, ...needs));
}

/** @param {Answers} answers */
function sharedValues(answers) {
  return {
    dropoff: positionIn(answers, "dropoff"),
    ...promiseValues(answers),
    vehicle: answers.text("vehicle"),
    tags: answers.list("tags"),
    radius_m: numberIn(answers, "radius_m") ?? USUAL_RADIUS_M,
  };
}

/**
 * @param {Answers} answers
 * @param {Partial<Dispatch>} order
 */
const typedDetails = (answers, order) =>
  Object.fromEntries(editableDetails(order).map(([name]) => [name, answers.text(name)]));

/**
 * @param {Dispatch["details"]} details
 * @param {Record<string, unknown>} typed A blank removes its key.
 * @returns {Dispatch["details"]} `undefined` if none is left.
 */
function mergeDetails(details, typed) {
  const merged = { ...details };
  for (const [name, value] of Object.entries(typed)) {
    if (value) merged[name] = value;
    else delete merged[name];
  }
  return Object.keys(merged).length > 0 ? merged : undefined;
}

/**
 * A back end may have put more than text under one of these keys, which a text field would flatten.
 * @param {Partial<Dispatch>} order
 */
const editableDetails = ({ details }) =>
  Object.entries(DETAILS).filter(([name]) => typeof (details?.[name] ?? "") === "string");
