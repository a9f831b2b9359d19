// A question or a form, in a dialog that stays open until the service has taken the answer.

/** @import { Child } from "./dom.js" */

import { h, say } from "./dom.js";
import { guardKeys } from "./form-keys.js";
import { inPlainWords } from "./problem-words.js";
import { hasStatus } from "./service/api.js";

const UNANSWERED = "The service is not answering, so this may or may not have been done. It is safe to press again.";

/**
 * @typedef {object} Question
 * @property {string} title
 * @property {Child[]} [content] Text, and fields.
 * @property {string} [confirm] The button that calls `submit`. Without one, the dialog only shows something.
 * @property {string} [back] The button that closes it, on a page that is not in English.
 * @property {boolean} [isDestructive]
 * @property {(answers: Answers, initial: Answers) => Promise<unknown>} [submit] If it throws, the form stays open.
 */

/** Thrown by a `submit` whose question was about something that has changed since. What was typed stays. */
export class Outdated extends Error {
  /**
   * @param {string} message
   * @param {Question} [question] The question as it now stands, unless there is nothing left to confirm.
   */
  constructor(message, question) {
    super(message);
    this.question = question;
  }
}

/** @param {Element} element */
const holdsAnAnswer = (element) =>
  element instanceof HTMLInputElement || element instanceof HTMLSelectElement || element instanceof HTMLTextAreaElement;

/** @param {Element} input */
const unfold = (input) => input.closest("details")?.setAttribute("open", "");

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

  /** @param {Answers} other */
  differsFrom(other) {
    return JSON.stringify([...this.data]) !== JSON.stringify([...other.data]);
  }

  /**
   * Puts into a form those answers that the user gave, and leaves its other fields alone.
   * @param {HTMLFormElement} form
   * @param {Answers} initial What the fields held before the user touched them.
   */
  copyChangesTo(form, initial) {
    const changed = [];
    for (const input of form.elements) {
      if (!holdsAnAnswer(input)) continue;
      const value = this.data.get(input.name);
      if (value === initial.data.get(input.name)) continue;
      const isTickable = input instanceof HTMLInputElement && ["checkbox", "radio"].includes(input.type);
      if (isTickable) input.checked = input.value === value;
      else input.value = String(value ?? "");
      unfold(input);
      changed.push(input);
    }
    // Some fields show more than their text, and follow others.
    for (const input of changed) input.dispatchEvent(new Event("input"));
  }
}

/**
 * @param {Question} question
 * @param {AbortSignal} signal Closes it.
 * @returns {Promise<boolean>} Whether it was submitted.
 */
export function ask(question, signal) {
  const { confirm, isDestructive } = question;
  const heading = h("h2", {}, question.title);
  const fields = h("div", { class: "fields" }, ...(question.content ?? []));
  const failure = h("p", { class: "warning", role: "alert", tabindex: "-1", hidden: "" });
  // Enter, pressed once too often, must not destroy anything.
  const backLabel = question.back ?? (confirm ? "Back" : "Done");
  const back = h("button", { type: "button", ...(isDestructive && { autofocus: "" }) }, backLabel);
  const send = h("button", { class: isDestructive ? "primary danger" : "primary" }, confirm);
  const form = h("form", {}, heading, fields, failure, h("footer", {}, back, confirm && send));
  const dialog = h("dialog", { "aria-label": question.title }, form);
  document.body.append(dialog);
  dialog.showModal();
  let { submit } = question;
  let initial = new Answers(form);

  /** @param {Question} latest */
  function askInstead(latest) {
    const [typed, untouched] = [new Answers(form), initial];
    heading.textContent = latest.title;
    dialog.setAttribute("aria-label", latest.title);
    fields.replaceChildren(...(latest.content ?? []).flatMap((child) => child || []));
    submit = latest.submit;
    initial = new Answers(form);
    typed.copyChangesTo(form, untouched);
  }

  /** @param {unknown} error */
  function showFailure(error) {
    say(failure, hasStatus(error, 0) ? UNANSWERED : inPlainWords(error, form));
    back.disabled = false;
    send.disabled = error instanceof Outdated && !error.question;
    if (error instanceof Outdated) {
      if (error.question) askInstead(error.question);
      // A second Enter, or the second half of a double click, must not confirm what has not been read.
      failure.focus();
      send.onclick = (click) => click.detail < 2;
    }
    failure.scrollIntoView({ block: "center" });
  }

  return new Promise((resolve) => {
    const open = new AbortController();
    /** @param {boolean} wasSubmitted */
    function finish(wasSubmitted) {
      open.abort();
      dialog.close();
      dialog.remove();
      resolve(wasSubmitted);
    }
    const dismiss = () => finish(false);
    signal.addEventListener("abort", dismiss, { signal: open.signal });
    back.addEventListener("click", dismiss);
    dialog.addEventListener("cancel", (event) => (back.disabled ? event.preventDefault() : dismiss()));
    guardKeys(form, back, () => new Answers(form).differsFrom(initial), open.signal);
    // A browser cannot point at a field that is folded away.
    form.addEventListener("invalid", ({ target }) => unfold(/** @type {Element} */ (target)), { capture: true });
    form.addEventListener("submit", async (event) => {
      event.preventDefault();
      // A request cannot be called back, so the dialog stays to say how it went.
      send.disabled = back.disabled = true;
      try {
        await submit?.(new Answers(form), initial);
        finish(true);
      } catch (error) {
        showFailure(error);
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
 * @param {Record<string, string>} [attributes]
 */
export const tick = (label, name, attributes = {}) =>
  h("label", { class: "tick" }, h("input", { type: "checkbox", name, ...attributes }), label);

/**
 * A field for text that may have several lines.
 * @param {string} label
 * @param {string} name
 * @param {string} text
 */
export function textArea(label, name, text) {
  const area = h("textarea", { name, rows: String(Math.min(text.split("\n").length + 1, 6)) });
  area.value = text;
  return h("label", { class: "field" }, label, area);
}

/**
 * Several answers, of which one must be chosen.
 * @param {string} label
 * @param {string} name
 * @param {Record<string, string>} labels By value.
 * @param {string} [chosen]
 */
export function choice(label, name, labels, chosen) {
  const options = Object.entries(labels).map(([value, text]) =>
    tick(text, name, { type: "radio", value, required: "", ...(value === chosen && { checked: "" }) }),
  );
  return h("fieldset", {}, h("legend", {}, label), ...options);
}

export const reasonField = () => field("Reason (optional)", "reason", { maxlength: "500" });

/** @param {string} text */
export const paragraph = (text) => h("p", {}, text);
