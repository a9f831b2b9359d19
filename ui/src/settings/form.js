// The form for a fleet's settings.

/** @import { Answers } from "../form.js" */
/** @import { Box, FleetContext } from "../types.js" */
/** @import { Setting } from "./groups.js" */

import { changes } from "../actions/fields.js";
import { h } from "../dom.js";
import { ask, field, paragraph, tick } from "../form.js";
import { sentence } from "../format.js";
import { claimsOf } from "../token.js";
import { GROUPS } from "./groups.js";

const SETTINGS = Object.values(GROUPS).flatMap((group) => Object.entries(group));

/**
 * Sends only what was changed, so that a colleague's change to another setting stays.
 * @param {FleetContext} context
 * @param {() => Box} mapView
 */
export async function editSettings(context, mapView) {
  const { api, path } = context;
  const title = `Settings of ${context.fleet.id}`;
  let fleet;
  try {
    fleet = await api.get(path);
  } catch (error) {
    return ask({ title, content: [paragraph(sentence(error))] }, api.signal);
  }
  const isAdmin = claimsOf(api.token)?.role === "admin";
  const groups = Object.entries(GROUPS).map(([heading, settings], index) => {
    const inputs = Object.entries(settings).map(([name, setting]) => inputFor(name, setting, fleet[name], mapView));
    const fields = h("fieldset", { class: "fields", ...(!isAdmin && { disabled: "" }) }, ...inputs);
    return h("details", index === 0 ? { open: "" } : {}, h("summary", {}, heading), fields);
  });

  if (!isAdmin) {
    const command = h("code", {}, "nearhand token --role admin");
    return ask({ title, content: [h("p", {}, "To change these, sign in with ", command, "."), ...groups] }, api.signal);
  }
  /** @type {(answers: Answers, initial: Answers) => Promise<void>} */
  async function submit(answers, initial) {
    context.fleet = await api.send("PATCH", path, changes(valuesIn(initial), valuesIn(answers)));
  }
  const note = h("p", { class: "muted" }, "Changes apply at once. Empty a field to bring back its default.");
  return ask({ title, content: [note, ...groups], confirm: "Save", submit }, api.signal);
}

/**
 * @param {string} name
 * @param {Setting} setting
 * @param {any} value
 * @param {() => Box} mapView
 */
function inputFor(name, { label, kind, options = {}, blank = "Default", hint }, value, mapView) {
  const choices = Object.entries(options);
  if (kind === "one") {
    const items = choices.map(([own, text]) => new Option(text, own, own === value, own === value));
    return h("label", { class: "field" }, label, h("select", { name, "aria-label": label }, ...items));
  }
  if (kind === "several") {
    const ticks = choices.map(([own, text]) =>
      tick(text, `${name}.${own}`, value.includes(own) ? { checked: "" } : {}),
    );
    return h("fieldset", {}, h("legend", {}, label), h("div", { class: "beside" }, ...ticks));
  }
  const asNumber = ["whole", "decimal"].includes(kind) && { type: "number", step: kind === "whole" ? "1" : "any" };
  const input = field(label, name, { value: [value ?? []].flat().join(", "), placeholder: blank, ...asNumber });
  return h("div", {}, input, hint && h("small", {}, hint), kind === "box" && useViewButton(input, mapView));
}

/**
 * @param {HTMLElement} boxField
 * @param {() => Box} mapView
 */
function useViewButton(boxField, mapView) {
  const input = /** @type {HTMLInputElement} */ (boxField.querySelector("input"));
  const button = h("button", { type: "button" }, "Use what the map shows");
  button.addEventListener("click", () => {
    input.value = mapView()
      .map((degrees) => degrees.toFixed(4))
      .join(", ");
  });
  return h("div", {}, button);
}

/** @param {Answers} answers */
const valuesIn = (answers) =>
  Object.fromEntries(SETTINGS.map(([name, setting]) => [name, valueIn(answers, name, setting)]));

/**
 * @param {Answers} answers
 * @param {string} name
 * @param {Setting} setting
 * @returns {unknown} `undefined` if it is blank.
 */
function valueIn(answers, name, { label, kind, options = {} }) {
  if (kind === "several") return Object.keys(options).filter((option) => answers.isTicked(`${name}.${option}`));
  const text = answers.text(name);
  if (text === undefined || kind === "text" || kind === "one") return text;
  if (kind !== "box") return Number(text);
  const edges = answers.list(name).map(Number);
  if (edges.length !== 4 || !edges.every(Number.isFinite)) {
    throw new Error(`${label} must be four numbers, such as -8.7, 41.1, -8.5, 41.2.`);
  }
  return edges;
}
