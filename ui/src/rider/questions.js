// What the rider is asked on delivering an order, failing to, or handing it back.

/** @import { Question } from "../form.js" */
/** @import { Dispatch, Picture } from "../types.js" */
/** @import { Drafts } from "./drafts.js" */
/** @import { Report } from "./outbox.js" */

import { h } from "../dom.js";
import { choice, field, paragraph, reasonField } from "../form.js";
import { CAUSES } from "../format.js";
import { money, moneyAsTyped, parseMoney, withCurrency } from "../money.js";
import { DraftForm, PICTURES } from "./draft-form.js";

/** @typedef {(...reports: Report[]) => Promise<void>} Send If it throws, the question stays open. */

const MISSING = { photo: "This order needs a photo.", signature: "This order needs the customer's signature." };

/** @param {Dispatch} order */
export const needsAnswers = (order) => order.proof_required.length > 0 || Boolean(order.cash_due);

/**
 * @param {Dispatch} order
 * @param {Drafts} drafts
 * @param {Send} send
 * @returns {Question}
 */
export function deliveryQuestion(order, drafts, send) {
  const { order_id: orderId, proof_required: required, cash_due, currency } = order;
  const form = new DraftForm(orderId, drafts);
  const { code = "", cash = "", note = "" } = drafts.of(orderId);
  const codeRules = { inputmode: "numeric", pattern: "[0-9]{4}", maxlength: "4", title: "Four digits", required: "" };
  return {
    title: `Deliver order ${orderId}`,
    content: form.around(
      required.includes("code") && field("The customer's code", "code", { ...codeRules, value: code, class: "code" }),
      cash_due ? cashField(cash_due, currency, cash) : undefined,
      form.photoField(required.includes("photo") ? "Take a photo" : "Take a photo (optional)"),
      required.includes("signature") && form.signatureField(),
      field("Note (optional)", "note", { maxlength: "500", value: note }),
    ),
    confirm: "Confirm delivery",
    async submit(answers) {
      const cash_collected = parseMoney(answers.text("cash"), currency);
      const pictures = await form.pictureReports();
      const isAtHand = (/** @type {Picture} */ picture) =>
        order.pictures.includes(picture) || pictures.some(({ verb }) => verb === picture);
      const missing = PICTURES.find((picture) => required.includes(picture) && !isAtHand(picture));
      if (missing) throw new Error(MISSING[missing]);
      const typed = { code: answers.text("code"), note: answers.text("note"), cash_collected, currency };
      await send(...pictures, { orderId, verb: "complete", ...typed });
    },
  };
}

/**
 * @param {Dispatch} order
 * @param {Drafts} drafts
 * @param {Send} send
 * @returns {Question}
 */
export function failureQuestion({ order_id: orderId, on_failure }, drafts, send) {
  const form = new DraftForm(orderId, drafts);
  const { cause, reason = "" } = drafts.of(orderId);
  // Only a dispatcher cancels.
  const causes = Object.fromEntries(Object.entries(CAUSES).filter(([value]) => value !== "cancelled"));
  return {
    title: `Could not deliver order ${orderId}?`,
    content: form.around(
      choice("Why not?", "cause", causes, cause),
      field("What happened (optional)", "reason", { maxlength: "500", value: reason }),
      form.photoField("Take a photo (optional)"),
      paragraph(on_failure === "return" ? "You then take it back to the pickup." : "You need not take it back."),
    ),
    confirm: "Not delivered",
    isDestructive: true,
    async submit(answers) {
      const pictures = await form.pictureReports();
      await send(...pictures, { orderId, verb: "fail", cause: answers.text("cause"), reason: answers.text("reason") });
    },
  };
}

/**
 * @param {Dispatch} order
 * @param {Send} send
 * @returns {Question}
 */
export const releaseQuestion = ({ order_id: orderId }, send) => ({
  title: `Hand back order ${orderId}?`,
  content: [paragraph("It goes to another rider."), reasonField()],
  confirm: "Hand back",
  isDestructive: true,
  submit: (answers) => send({ orderId, verb: "release", reason: answers.text("reason") }),
});

/**
 * It starts blank, so that a hurried thumb does not report cash that it never took.
 * @param {number} due
 * @param {string | null} currency
 * @param {string} value
 */
function cashField(due, currency, value) {
  const label = withCurrency("Cash collected", currency);
  const input = h("input", { name: "cash", value, inputmode: "decimal", required: "", "aria-label": label });
  input.autocomplete = "off";
  const inFull = h("button", { type: "button" }, `All ${money(due, currency)}`);
  inFull.addEventListener("click", () => {
    input.value = moneyAsTyped(due, currency);
    input.dispatchEvent(new Event("input", { bubbles: true }));
  });
  return h("div", { class: "field" }, label, h("div", { class: "beside" }, input, inFull));
}
