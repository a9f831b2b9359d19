// An address of one of the service's pages, to be handed to somebody.

/** @import { Translate } from "./language.js" */

import { h, say } from "./dom.js";
import { english } from "./language.js";

/**
 * A page of the service, at the address by which this one was reached: a proxy may have added a prefix.
 * @param {string} path
 */
export const pageAddress = (path) => new URL(`.${path}`, location.href).href;

/**
 * @param {string} address
 * @param {Translate} [t]
 */
export function copyField(address, t = english) {
  const input = h("input", { value: address, readonly: "", "aria-label": t("stop.address") });
  const copy = h("button", { type: "button", class: "primary", autofocus: "" }, t("copy.button"));
  copy.addEventListener("click", async () => {
    input.select();
    try {
      await navigator.clipboard.writeText(address);
      say(copy, t("copy.done"));
    } catch {
      // Over plain HTTP a page has no clipboard.
      say(copy, t("copy.byHand"));
    }
  });
  return h("div", { class: "beside" }, input, copy);
}
