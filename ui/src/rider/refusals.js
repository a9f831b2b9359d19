// What the rider is told of a press that the service has refused.

/** @import { Key } from "../language.js" */
/** @import { Notice } from "./notices.js" */
/** @import { Report } from "./outbox.js" */

import { moneyText, t } from "../language.js";
import { Problem } from "../service/api.js";
import { offerGone } from "./news.js";
import { concernsStaff } from "./outbox.js";

/** @type {Record<string, Key>} By the problem's `code`. */
const REASONS = {
  proof_missing: "refused.proof",
  rider_too_small: "refused.tooBig",
  forbidden: "refused.notYours",
  not_this_riders: "refused.notYours",
  not_found: "refused.changed",
  wrong_state: "refused.changed",
  order_changed: "refused.changed",
  already_done: "refused.changed",
};

/**
 * The service's own words are in English, and for programmers.
 * @param {unknown} error
 */
export function whyRefused(error) {
  if (!(error instanceof Problem)) return t("refused.other");
  if (error.code !== "wrong_code") return t(REASONS[error.code ?? ""] ?? "refused.other");
  const [triesLeft] = error.message.match(/\d+$/) ?? [];
  return triesLeft ? t("refused.wrongCode", { count: triesLeft }) : t("stop.codeLocked");
}

/**
 * @param {Report} report
 * @param {unknown} error
 * @returns {Notice | undefined}
 */
export function refusalNotice(report, error) {
  const { orderId: order, verb, cash_collected: cash, currency = null } = report;
  // An offer that has gone is as good as declined.
  if (verb === "decline") return undefined;
  if (verb === "accept") return offerGone();
  if (verb === "refused_press") return { title: t("refused.untold", { order }), lines: [t("refused.untold.do")] };
  const words = report.note ?? report.reason;
  const entered = [cash !== undefined && moneyText(cash, currency), words && `“${words}”`].filter(Boolean).join(", ");
  const lines = [whyRefused(error), entered && t("refused.entered", { entered }), concernsStaff(report) && t("refused.told")];
  const press = t(/** @type {Key} */ (`press.${verb}`));
  return { title: t("refused.title", { order, press }), lines: lines.flatMap((line) => line || []) };
}
