// A dialog about an order, which acts only on the order as the dialog shows it.

/** @import { Answers, Question } from "../form.js" */
/** @import { Dispatch, FleetContext } from "../types.js" */

import { ask, Outdated } from "../form.js";
import { currencyOf } from "../money.js";
import { changeLines, orderChanges } from "../panels/order-changes.js";
import { hasCode, hasStatus, ifMissing, orderPath } from "../service/api.js";

/**
 * @typedef {object} OrderDialog
 * @property {string} label Of the button that opens it.
 * @property {string} [look]
 * @property {(order: Dispatch) => boolean} appliesTo
 * @property {(order: Dispatch, context: FleetContext) => Question} question
 */

/**
 * Takes an action, unless the order has changed since it was read.
 * @param {FleetContext} context
 * @param {Dispatch} order
 * @param {string} verb
 * @param {object} [body]
 */
export const act = ({ api, path }, order, verb, body) =>
  api.send("POST", `${orderPath(path, order.order_id)}/${verb}`, { ...body, if_version: order.version });

/**
 * If the order changes before the answer, the dialog says how, and asks again about the order as it then is.
 * @param {FleetContext} context
 * @param {Dispatch} order
 * @param {OrderDialog} dialog
 * @returns {Promise<boolean>} Whether it was submitted.
 */
export function askAbout(context, order, dialog) {
  /**
   * @param {Dispatch} shown
   * @returns {Question}
   */
  function questionAbout(shown) {
    const question = dialog.question(shown, context);
    /** @param {Dispatch} latest */
    function outdatedBy(latest) {
      const stillApplies = dialog.appliesTo(latest);
      const lines = [
        "Nothing was done: the order changed while this was open.",
        ...changeLines(orderChanges(shown, latest), currencyOf(latest, context.fleet)),
        stillApplies ? `If you still mean it, press “${question.confirm}” again.` : "This can no longer be done.",
      ];
      return new Outdated(lines.join("\n"), stillApplies ? questionAbout(latest) : undefined);
    }
    /** @type {(answers: Answers, initial: Answers) => Promise<void>} */
    async function submit(answers, initial) {
      await readAgain(context, shown);
      try {
        await question.submit?.(answers, initial);
      } catch (error) {
        if (!hasStatus(error, 409)) throw error;
        const latest = await readAgain(context, shown);
        throw hasCode(error, "order_changed") || !dialog.appliesTo(latest) ? outdatedBy(latest) : error;
      }
    }
    return { ...question, submit };
  }
  return ask(questionAbout(order), context.api.signal);
}

/**
 * Versions start again when an erased order's id is used for another, so `if_version` cannot tell the two apart.
 * @param {FleetContext} context
 * @param {Dispatch} shown
 * @returns {Promise<Dispatch>}
 */
async function readAgain({ api, path }, shown) {
  const latest = await api.get(orderPath(path, shown.order_id)).catch(ifMissing);
  if (latest?.created_at === shown.created_at) return latest;
  throw new Outdated(`This order has been erased${latest ? ", and another has its id. Nothing was done" : ""}.`);
}

/** @param {Dispatch} order */
export const isOpen = (order) => !order.closed_at;
