// The service's refusals are written for programmers. These are the same, for whoever has filled in a form.

import { sentenceCase } from "./facts.js";
import { reason, sentence } from "./format.js";
import { Problem } from "./service/api.js";

/** @type {Record<string, string>} */
const BY_CODE = {
  order_exists: "Another order has this id. Give this one a different id.",
  rider_busy: "That rider has no room for it. Choose another, or reassign what that rider holds.",
  rider_too_small: "Its size is more than that rider can carry.",
  rider_suspended: "That rider is suspended. Choose another, or lift the suspension.",
  not_this_riders: "That rider no longer has the order.",
};

/**
 * @param {unknown} error
 * @param {HTMLFormElement} [form] Its labels stand in for the names of fields.
 */
export function inPlainWords(error, form) {
  if (!(error instanceof Problem)) return reason(error);
  const known = BY_CODE[error.code ?? ""];
  if (known) return known;
  if (error.fields.length === 0) return sentence(withLabels(error.message, form));
  const lines = error.fields.map(({ field, message }) => {
    const [name = ""] = field.split(/[.[]/);
    return sentence(`${labelOf(name, form) ?? sentenceCase(name)}: ${withLabels(withoutTypes(message), form)}`);
  });
  return lines.join("\n");
}

/**
 * Why a token was refused.
 * @param {unknown} error
 */
export function tokenProblem(error) {
  if (/HS256|claims/.test(reason(error))) return "It is incomplete, or another service made it.";
  const isForbidden = error instanceof Problem && error.code === "forbidden";
  return isForbidden ? "It is not a dispatcher's or an admin's." : sentence(withLabels(reason(error)));
}

/** @param {string} message It may be the JSON parser's. */
function withoutTypes(message) {
  if (/^(invalid type: null|missing field)/.test(message)) return "must not be blank";
  return /^(invalid (type|value|length)|unknown variant)/.test(message) ? "cannot have this value" : message;
}

/**
 * @param {string} message What is between backticks is the user's own text, and stays as it is.
 * @param {HTMLFormElement} [form]
 */
const withLabels = (message, form) =>
  message.replace(/`([^`]*)`|\b[a-z]+(?:_[a-z]+)+\b/g, (name, quoted) => {
    const text = quoted ?? labelOf(name, form);
    return text === undefined ? name.replaceAll("_", " ") : `“${text}”`;
  });

/**
 * @param {string} name
 * @param {HTMLFormElement} [form]
 */
function labelOf(name, form) {
  const input = form?.elements.namedItem(name);
  if (!(input instanceof HTMLElement)) return undefined;
  const label = input.getAttribute("aria-label") ?? input.closest(".field")?.firstChild?.textContent;
  // A label may go on to give a hint.
  return label?.replace(/( \(|, ).*/, "");
}
