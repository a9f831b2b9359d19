// The order form's fields for what happens at the door.

/** @import { Answers } from "../form.js" */
/** @import { Dispatch, Proof } from "../types.js" */

import { h } from "../dom.js";
import { choice, field, tick } from "../form.js";
import { moneyAsTyped, parseMoney, withCurrency } from "../money.js";
import { ON_FAILURE } from "../panels/order-changes.js";

/** @type {[Proof, string][]} */
const PROOF_LABELS = [
  ["code", "The code from the customer's link"],
  ["photo", "A photo"],
  ["signature", "A signature"],
];

/** @param {Pick<Dispatch, "proof_required" | "cash_due" | "on_failure" | "currency">} order */
export function doorFields({ proof_required, cash_due, on_failure, currency }) {
  const cash = cash_due == null ? "" : moneyAsTyped(cash_due, currency);
  const proofs = PROOF_LABELS.map(([proof, label]) =>
    tick(label, `needs_${proof}`, proof_required.includes(proof) ? { checked: "" } : {}),
  );
  const folded = [
    h("fieldset", {}, h("legend", {}, "Proof of delivery"), ...proofs),
    choice("If it cannot be delivered", "on_failure", ON_FAILURE, on_failure),
  ];
  return [
    field(withCurrency("Cash to collect", currency), "cash_due", { value: cash, inputmode: "decimal" }),
    h("details", {}, h("summary", {}, "At the door"), h("div", { class: "fields" }, ...folded)),
  ];
}

/**
 * @param {Answers} answers
 * @param {string | null} currency
 */
export const doorValues = (answers, currency) => ({
  cash_due: parseMoney(answers.text("cash_due"), currency),
  proof_required: PROOF_LABELS.map(([proof]) => proof).filter((proof) => answers.isTicked(`needs_${proof}`)),
  on_failure: answers.text("on_failure"),
});
