// What the rider is asked on delivering an order, failing to, handing it back, or pressing far from its stop.

/** @import { Child } from "../dom.js" */
/** @import { Key } from "../language.js" */
/** @import { Question } from "../form.js" */
/** @import { Dispatch, Picture } from "../types.js" */
/** @import { Drafts } from "./drafts.js" */
/** @import { Report } from "./outbox.js" */

import { h } from "../dom.js";
import { choice, field, paragraph } from "../form.js";
import { moneyText, t } from "../language.js";
import { moneyAsTyped, parseMoney, withCurrency } from "../money.js";
import { DraftForm, PICTURES } from "./draft-form.js";

/** @typedef {(...reports: Report[]) => Promise<void>} Send If it throws, the question stays open. */

/** Only a dispatcher cancels. */
const CAUSES = /** @type {const} */ (["nobody_there", "refused", "wrong_address", "damaged", "other"]);

/** @param {Dispatch} order */
export const needsAnswers = (order) => order.proof_required.length > 0 || Boolean(order.cash_due);

/**
 * @param {Dispatch} order
 * @param {Drafts} drafts
 * @param {Send} send
 * @param {Child} warning
 * @returns {Question}
 */
export function deliveryQuestion(order, drafts, send, warning) {
  const { order_id: orderId, proof_required: required, cash_due, currency } = order;
  const form = new DraftForm(orderId, drafts);
  const { code = "", cash = "", note = "" } = drafts.of(orderId);
  const codeRules = { inputmode: "numeric", pattern: "[0-9]{4}", maxlength: "4", required: "", class: "code" };
  return {
    title: t("deliver.title", { order: orderId }),
    content: form.around(
      warning,
      required.includes("code") && field(t("deliver.code"), "code", { ...codeRules, title: t("deliver.codeRule"), value: code }),
      cash_due ? cashField(cash_due, currency, cash) : undefined,
      form.photoField(t(required.includes("photo") ? "photo.take" : "photo.optional")),
      required.includes("signature") && form.signatureField(),
      field(t("deliver.note"), "note", { maxlength: "500", value: note }),
    ),
    confirm: t("deliver.confirm"),
    async submit(answers) {
      const cash_collected = readCash(answers.text("cash"), currency);
      const pictures = await form.pictureReports();
      const isAtHand = (/** @type {Picture} */ picture) =>
        order.pictures.includes(picture) || pictures.some(({ verb }) => verb === picture);
      const missing = PICTURES.find((picture) => required.includes(picture) && !isAtHand(picture));
      if (missing) throw new Error(t(`deliver.needs.${missing}`));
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
  const causes = Object.fromEntries(CAUSES.map((value) => [value, t(`cause.${value}`)]));
  return {
    title: t("fail.title", { order: orderId }),
    content: form.around(
      choice(t("fail.why"), "cause", causes, cause),
      field(t("fail.what"), "reason", { maxlength: "500", value: reason }),
      form.photoField(t("photo.optional")),
      paragraph(t(`fail.then.${on_failure}`)),
    ),
    confirm: t("fail.confirm"),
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
  title: t("release.title", { order: orderId }),
  content: [paragraph(t("release.effect")), field(t("release.reason"), "reason", { maxlength: "500" })],
  confirm: t("press.release"),
  isDestructive: true,
  submit: (answers) => send({ orderId, verb: "release", reason: answers.text("reason") }),
});

/**
 * For a press that needs no answers, and may be a mistake.
 * @param {Report} report
 * @param {Send} send
 * @param {Child} warning
 * @returns {Question}
 */
export const sureQuestion = (report, send, warning) => ({
  title: t("ask.press", { order: report.orderId, press: t(/** @type {Key} */ (`press.${report.verb}`)) }),
  content: [warning],
  confirm: t("ask.yes"),
  isDestructive: Boolean(warning),
  submit: () => send(report),
});

/** @type {typeof parseMoney} */
function readCash(text, currency) {
  try {
    return parseMoney(text, currency);
  } catch {
    throw new Error(t("deliver.badCash", { example: moneyAsTyped(12_500, currency) }));
  }
}

/**
 * It starts blank, so that a hurried thumb does not report cash that it never took.
 * @param {number} due
 * @param {string | null} currency
 * @param {string} value
 */
function cashField(due, currency, value) {
  const label = withCurrency(t("deliver.cash"), currency);
  const input = h("input", { name: "cash", value, inputmode: "decimal", required: "", "aria-label": label });
  input.autocomplete = "off";
  const inFull = h("button", { type: "button" }, t("deliver.allCash", { amount: moneyText(due, currency) }));
  inFull.addEventListener("click", () => {
    input.value = moneyAsTyped(due, currency);
    input.dispatchEvent(new Event("input", { bubbles: true }));
  });
  return h("div", { class: "field" }, label, h("div", { class: "beside" }, input, inFull));
}
