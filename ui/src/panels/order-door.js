// What an order asks for at the door, and what happened there.

/** @import { Api } from "../service/api.js" */
/** @import { Dispatch, PanelAction, Picture } from "../types.js" */

import { h } from "../dom.js";
import { facts } from "../facts.js";
import { ask } from "../form.js";
import { CAUSES, distance, moment, proofList, PROOFS } from "../format.js";
import { money } from "../money.js";
import { unreachable } from "../service/api.js";
import { ON_FAILURE } from "./order-changes.js";

/**
 * @param {Dispatch} order
 * @returns {HTMLElement | false} Nothing, if there is nothing to say.
 */
export function doorFacts(order) {
  const { proof, failure, cash_due, cash_collected, currency, code_tries_left: triesLeft } = order;
  const given = proof && /** @type {const} */ (["code", "photo", "signature"]).filter((kind) => proof[kind]);
  const table = facts({
    Failed: failure && [CAUSES[failure.cause], failure.reason && `“${failure.reason}”`].filter(Boolean).join(" · "),
    Code: order.code && (order.closed_at ? order.code : `${order.code} · tries left: ${triesLeft}`),
    "Proof needed": proofList(order.proof_required),
    "Proof given": given && (proofList(given) || (order.proof_required.length > 0 && "None")),
    Closed: proof?.distance_m != null && `${distance(proof.distance_m)} from the door`,
    "Door note": proof?.note,
    "Cash due": cash_due != null && money(cash_due, currency),
    Collected: cash_collected != null ? money(cash_collected, currency) : isCashUnreported(order) && "Not reported",
    "If it fails": !order.closed_at && order.on_failure === "discard" && ON_FAILURE.discard,
    "At pickup": order.arrived_at_pickup && moment(order.arrived_at_pickup),
    "At the door": order.arrived_at_dropoff && moment(order.arrived_at_dropoff),
    "Back at pickup": order.arrived_at_return && moment(order.arrived_at_return),
  });
  return table.hasChildNodes() && table;
}

/** @param {Dispatch} order */
const isCashUnreported = ({ state, cash_due }) => state === "completed" && Boolean(cash_due);

/**
 * @param {Api} api
 * @param {string} address The order's.
 * @param {Dispatch} order
 * @returns {PanelAction[]}
 */
export function pictureActions(api, address, order) {
  /** @param {Picture} picture */
  async function show(picture) {
    const title = `${PROOFS[picture]} of order ${order.order_id}`;
    const src = await readPicture(api, `${address}/proof/${picture}`);
    await ask({ title, content: [h("img", { class: "picture", src, alt: title })] }, api.signal);
  }
  return order.pictures.map((picture) => ({ label: `Show ${picture}`, run: () => show(picture) }));
}

/**
 * An `img` cannot send a token, so the page fetches the picture itself.
 * @param {Api} api
 * @param {string} path
 * @returns {Promise<string>} A `data:` URL.
 */
async function readPicture(api, path) {
  const response = await api.open(path, { signal: api.signal });
  const file = await response.blob().catch(unreachable);
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}
