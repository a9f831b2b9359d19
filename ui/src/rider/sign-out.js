// The question before signing out, which says what the rider would leave undone.

/** @import { Question } from "../form.js" */
/** @import { Sync } from "./sync.js" */

import { h } from "../dom.js";
import { paragraph } from "../form.js";
import { t } from "../language.js";
import { isCarried } from "./work.js";

/**
 * @param {Sync} sync
 * @param {() => void} onSignedOut
 * @returns {Question}
 */
export function signOutQuestion(sync, onSignedOut) {
  const { orders = [], handing_over = [] } = sync.work ?? {};
  const list = (/** @type {{order_id: string}[]} */ some) => some.map(({ order_id }) => order_id).join(", ");
  const carried = list([...orders.filter(isCarried), ...handing_over]);
  const uncollected = list(orders.filter(({ state }) => state === "assigned"));
  const warnings = [
    carried && t("signOut.carrying", { orders: carried }),
    uncollected && t("signOut.holding", { orders: uncollected }),
    sync.outbox.waiting.length > 0 && t("signOut.unsent"),
  ].flatMap((warning) => warning || []);
  let hasFailed = false;
  return {
    title: t("signOut.title"),
    content: [...warnings.map((warning) => h("p", { class: "warning" }, warning)), paragraph(t("signOut.effect"))],
    confirm: t(warnings.length > 0 ? "signOut.anyway" : "signOut.button"),
    isDestructive: true,
    async submit() {
      try {
        await Promise.all([sync.setDuty(false), sync.notifications.end()]);
      } catch {
        // A phone that is being handed on must be able to sign out with no signal.
        hasFailed = !hasFailed;
        if (hasFailed) throw new Error(t("signOut.failed"));
      }
      onSignedOut();
    },
  };
}
