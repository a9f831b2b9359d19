// A question or a form, in a dialog that stays open until the service has taken the answer.

/** @import { Child } from "./dom.js" */

import { h, say } from "./dom.js";
import { reason } from "./format.js";

/**
 * @typedef {object} Question
 * @property {string} title
 * @property {Child[]} [content] Text, and fields.
 * @property {string} [confirm] The button that calls `submit`. Without one, the dialog only shows something.
 * @property {boolean} [isDestructive]
 * @property {(answers: Answers, initial: Answers) => Promise<unknown>} [submit] If it throws, the form stays open.
 */

/** What a form's fields hold. */
export class Answers {
  /** @param {HTMLFormElement} form */
  constructor(form) {
    this.data = new FormData(form);
  }

  /**
   * `undefined` if it is blank, which leaves it out of a JSON body.
   * @param {string} name
   */
  text(name) {
    return String(this.data.get(name) ?? "").trim() || undefined;
  }

  /** @param {string} name */
  isTicked(name) {
    return this.data.has(name);
  }

  /** @param {string} name Its field holds words with commas between. */
  list(name) {
    return (this.text(name) ?? "")
      .split(",")
      .map((word) => word.trim())
      .filter(Boolean);
  }
}

/**
 * @param {Question} question
 * @param {AbortSignal} signal Closes it.
 * @returns {Promise<boolean>} Whether it was submitted.
 */
export function ask({ title, content = [], confirm, isDestructive, submit }, signal) {
  const failure = h("p", { class: "warning", role: "alert", hidden: "" });
  // Enter, pressed once too often, must not destroy anything.
  const back = h("button", { type: "button", ...(isDestructive && { autofocus: "" }) }, confirm ? "Back" : "Done");
  const send = h("button", { class: isDestructive ? "primary danger" : "primary" }, confirm);
  const form = h("form", {}, h("h2", {}, title), ...content, failure, h("footer", {}, back, confirm && send));
  const dialog = h("dialog", { "aria-label": title }, form);
  document.body.append(dialog);
  dialog.showModal();
  const initial = new Answers(form);

  return new Promise((resolve) => {
    /** @param {boolean} wasSubmitted */
    function finish(wasSubmitted) {
      signal.removeEventListener("abort", dismiss);
      dialog.close();
      dialog.remove();
      resolve(wasSubmitted);
    }
    const dismiss = () => finish(false);
    signal.addEventListener("abort", dismiss);
    back.addEventListener("click", dismiss);
    dialog.addEventListener("cancel", dismiss);
    form.addEventListener("submit", async (event) => {
      event.preventDefault();
      send.disabled = true;
      try {
        await submit?.(new Answers(form), initial);
        finish(true);
      } catch (error) {
        say(failure, reason(error));
        failure.scrollIntoView({ block: "center" });
        send.disabled = false;
      }
    });
  });
}

/**
 * @param {string} label
 * @param {string} name
 * @param {Record<string, string>} [attributes]
 */
export const field = (label, name, attributes = {}) =>
  h("label", { class: "field" }, label, h("input", { name, autocomplete: "off", ...attributes }));

/**
 * @param {string} label
 * @param {string} name
 */
export const tick = (label, name) => h("label", { class: "tick" }, h("input", { type: "checkbox", name }), label);

export const reasonField = () => field("Reason (optional)", "reason", { maxlength: "500" });

/** @param {string} text */
export const paragraph = (text) => h("p", {}, text);
