// Adding and editing restaurants, and signing their tablets in and out.

/** @import { Answers, Question } from "../form.js" */
/** @import { FleetContext, PanelAction, Restaurant, Target } from "../types.js" */

import { ask, field, paragraph } from "../form.js";
import { PlaceField, positionIn } from "../places/place-field.js";
import { hasStatus, restaurantPath, segment } from "../service/api.js";
import { claimsOf } from "../token.js";
import { changes, newOrderId, numberIn, sideBySide } from "./fields.js";
import { showRestaurantCode } from "./share.js";

/** A tablet stays in its kitchen, and must not be signed out in the middle of an evening each month. */
const TOKEN_TTL_S = 365 * 24 * 3600;
const LONGEST_PREP_MINUTES = 24 * 60;

/**
 * What the service would allow. All fleets share restaurants, so a token that is confined to one may do little.
 * @param {FleetContext} context
 */
export function powersOverRestaurants({ api }) {
  const { role, fleet } = claimsOf(api.token);
  return { mayOpen: !fleet, mayEdit: !fleet && role === "admin" };
}

/**
 * Changes a restaurant, and then the map.
 * @type {(context: FleetContext, method: string, id: string, body?: object) => Promise<void>}
 */
async function write({ api, refreshRestaurants }, method, id, body) {
  await api.send(method, restaurantPath(id), body);
  refreshRestaurants();
}

/**
 * @param {FleetContext} context
 * @returns {Promise<Target | undefined>} The restaurant, if it was added.
 */
export async function addRestaurant(context) {
  const { api } = context;
  // One id for the form, so that pressing again after a lost answer makes no second restaurant.
  const madeUpId = newOrderId();
  let id = "";
  /** @type {Set<string>} */
  const sentIds = new Set();
  /** @param {Answers} answers */
  async function submit(answers) {
    id = answers.text("id") ?? madeUpId;
    const address = restaurantPath(id);
    const values = restaurantValues(answers);
    const holder = await api.get(address).catch((error) => (hasStatus(error, 404) ? null : Promise.reject(error)));
    if (holder && !sentIds.has(id)) throw new Error(`“${holder.name}” has the id “${id}” already.`);
    sentIds.add(id);
    await write(context, "PUT", id, values);
  }
  const content = [...restaurantFields(context), field("Id, if your own systems have one for it", "id")];
  const isAdded = await ask({ title: "Add a restaurant", content, confirm: "Add", submit }, api.signal);
  return isAdded ? { kind: "restaurant", id } : undefined;
}

/**
 * @param {FleetContext} context
 * @param {Restaurant} restaurant
 * @returns {PanelAction[]}
 */
export function restaurantActions(context, restaurant) {
  const { api, path } = context;
  const { id, name, open } = restaurant;
  const tokens = `${path}/restaurants/${segment(id)}/tokens`;
  /** @param {Question} question */
  const confirm = (question) => ask({ isDestructive: true, ...question }, api.signal);

  const edit = async () => void (await ask(editQuestion(context, restaurant), api.signal));
  const setOpen = () => write(context, "PATCH", id, { open: !open });
  async function showCode() {
    const { token } = await api.send("POST", tokens, { ttl_s: TOKEN_TTL_S });
    await showRestaurantCode(api, name, token);
  }
  async function revoke() {
    const content = [paragraph("Its tablets stop working until they are given a new code. Its orders go on.")];
    const submit = () => api.send("DELETE", tokens);
    await confirm({ title: `Sign ${name} out everywhere?`, content, confirm: "Sign out", submit });
  }
  /** @type {PanelAction["run"]} */
  async function remove() {
    const content = [paragraph("It leaves every fleet's map, and its tablets are signed out. Its orders go on.")];
    const submit = () => write(context, "DELETE", id);
    const isDeleted = await confirm({ title: `Delete ${name}?`, content, confirm: "Delete", submit });
    return isDeleted ? { kind: "restaurants" } : undefined;
  }

  const { mayOpen, mayEdit } = powersOverRestaurants(context);
  return [
    mayEdit && { label: "Edit…", run: edit },
    mayOpen && { label: open ? "Set closed" : "Set open", run: setOpen },
    mayOpen && { label: "Sign-in code", run: showCode },
    { label: "Sign out…", look: "danger", run: revoke },
    mayEdit && { label: "Delete…", look: "danger", run: remove },
  ].filter((action) => action !== false);
}

/**
 * @param {FleetContext} context
 * @param {Restaurant} restaurant
 * @returns {Question}
 */
function editQuestion(context, restaurant) {
  const { api } = context;
  const address = restaurantPath(restaurant.id);
  return {
    title: `Edit ${restaurant.name}`,
    content: restaurantFields(context, restaurant),
    confirm: "Save",
    async submit(answers, initial) {
      const change = changes(restaurantValues(initial), restaurantValues(answers));
      // The service replaces a restaurant whole, and it may have paused itself since the form opened.
      await write(context, "PUT", restaurant.id, { ...(await api.get(address)), ...change });
    },
  };
}

/**
 * @param {FleetContext} context
 * @param {Restaurant} [restaurant]
 */
function restaurantFields({ places }, restaurant) {
  const { name = "", address = "", phone = "", prep_s } = restaurant ?? {};
  const place = new PlaceField(places, "Where it is", "place", restaurant);
  place.input.required = true;
  const addressField = field("Address, as riders read it", "address", { value: address, maxlength: "500" });
  const addressInput = /** @type {HTMLInputElement} */ (addressField.querySelector("input"));
  let filledIn = "";
  place.onChange = () => {
    if (addressInput.value !== filledIn) return;
    addressInput.value = place.addressText();
    // A number that was typed must outlast moving the pin to its door.
    filledIn = addressInput.value === place.place?.label ? addressInput.value : "";
  };
  const minutes = { type: "number", min: "0", max: String(LONGEST_PREP_MINUTES), step: "any" };
  return [
    field("Name", "name", { value: name, required: "", pattern: ".*\\S.*", maxlength: "256" }),
    place.element,
    addressField,
    sideBySide(
      field("Phone", "phone", { value: phone, maxlength: "100" }),
      field("Minutes to make an order", "prep_s", { ...minutes, value: prep_s == null ? "" : String(prep_s / 60) }),
    ),
  ];
}

/** @param {Answers} answers */
function restaurantValues(answers) {
  const minutes = numberIn(answers, "prep_s");
  return {
    name: answers.text("name"),
    ...positionIn(answers, "place"),
    address: answers.text("address"),
    phone: answers.text("phone"),
    prep_s: minutes === undefined ? undefined : Math.round(minutes * 60),
  };
}
