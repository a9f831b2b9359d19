// The box in an order form that shows its quote, and follows what is typed.

/** @import { Child } from "./dom.js" */

import { h, patch } from "./dom.js";
import { Answers } from "./form.js";
import { poll } from "./service/poll.js";

/** The form is read rather than listened to, since a click on the map changes a field without any event. */
const READ_FORM_EVERY_MS = 250;
/** Riders move and orders come while the form is open. */
const QUOTE_LASTS_MS = 10_000;

/** @typedef {{look: "blank" | "good" | "bad", lines: Child[]}} Verdict */

/**
 * @template {object} Order
 * @param {{label: string, notYet: string}} words
 * @param {(answers: Answers) => Order | undefined} orderIn The body to quote. It may throw while there is none.
 * @param {(order: Order, form: HTMLFormElement) => Promise<Verdict>} judge Asks the service, and does not throw.
 */
export function quoteBox({ label, notYet }, orderIn, judge) {
  const element = h("div", { class: "quote", role: "status", "aria-label": label });
  /** @type {Verdict} */
  const blank = { look: "blank", lines: [notYet] };
  const closed = new AbortController();
  let asked = { body: "", at: 0 };

  /** @param {Verdict} verdict */
  function show({ look, lines }) {
    element.dataset.look = look;
    const paragraphs = lines.filter(Boolean).map((line) => h("p", {}, line));
    patch(element, paragraphs);
  }

  async function requote() {
    const form = element.isConnected && element.closest("form");
    if (!form) return closed.abort();
    const order = attempt(() => orderIn(new Answers(form)));
    const body = JSON.stringify(order ?? null);
    if (body === asked.body && Date.now() - asked.at < QUOTE_LASTS_MS) return;
    // Until the answer comes, the time on show is that of another order, and must not be promised.
    if (body !== asked.body) element.setAttribute("aria-busy", "true");
    asked = { body, at: Date.now() };
    show(order ? await judge(order, form) : blank);
    element.removeAttribute("aria-busy");
  }

  show(blank);
  // By then the form is on the page.
  setTimeout(() => poll({ signal: closed.signal, report() {} }, READ_FORM_EVERY_MS, requote, READ_FORM_EVERY_MS));
  return element;
}

/**
 * @template T
 * @param {() => T} read
 */
function attempt(read) {
  try {
    return read();
  } catch {
    return undefined;
  }
}
