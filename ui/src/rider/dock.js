// The next stop's controls, which are always in one place at the foot of the screen.

/** @import { Position, StopAction } from "../types.js" */
/** @import { StopLeft } from "./stops.js" */

import { h } from "../dom.js";
import { t } from "../language.js";
import { button } from "./button.js";
import { placeOf } from "./work.js";

/** @type {Record<StopAction, {done: "pickup" | "complete" | "return", giveUp?: "release" | "fail"}>} */
const VERBS = {
  pickup: { done: "pickup", giveUp: "release" },
  dropoff: { done: "complete", giveUp: "fail" },
  return: { done: "return" },
};

/** @param {StopLeft} stop */
export function dockFor({ order, action, hasArrived }) {
  const { done, giveUp } = VERBS[action];
  const [at, about] = [placeOf(order, action), { order: order.order_id, stop: action }];
  const arrival = hasArrived ? `${t("press.arrive")} ✓` : t("press.arrive");
  const label = h(
    "span",
    {},
    // The dock stays when the stop's card has scrolled off, so it names the bag too.
    h("span", {}, h("b", {}, t(`press.${done}`)), " ", h("bdi", {}, order.order_id)),
    h("small", { "aria-hidden": "true" }, t("stop.slide")),
  );
  return [
    h(
      "div",
      { class: "controls" },
      at && navigationLink(at),
      button(arrival, { verb: "arrive", ...about }, hasArrived ? { disabled: "" } : {}),
      giveUp && button(t(`press.${giveUp}`), { verb: giveUp, ...about }),
    ),
    button(label, { verb: done, ...about }, { class: "slider" }),
  ];
}

/**
 * Opens the phone's own map app. Apple's has no `geo:` scheme.
 * @param {Position} at
 */
function navigationLink({ lat, lon }) {
  const isApple = /iPhone|iPad|Macintosh/.test(navigator.userAgent);
  const href = isApple ? `maps://?daddr=${lat},${lon}` : `geo:${lat},${lon}?q=${lat},${lon}`;
  return h("a", { class: "button", href }, t("stop.navigate"));
}
