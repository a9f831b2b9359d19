// The addresses that a dispatcher hands out: a customer's link, and the codes that sign in riders and restaurants.

/** @import { Child } from "../dom.js" */
/** @import { Api } from "../service/api.js" */
/** @import { OrderDialog } from "./order-dialog.js" */

import { copyField, pageAddress } from "../copy-field.js";
import { h } from "../dom.js";
import { ask, paragraph } from "../form.js";
import { sentence } from "../format.js";
import { warning } from "../panels/parts.js";
import { act, isOpen } from "./order-dialog.js";

/** In squares, as the standard asks. */
const QR_MARGIN = 4;

const isLoopback = () => ["localhost", "127.0.0.1", "[::1]"].includes(location.hostname);
const LOOPBACK_WARNING = "This address works only on this computer. Open the console at its public https:// address.";

/**
 * @param {Api} api
 * @param {string} orderPath
 */
export async function showCustomerLink(api, orderPath) {
  const { path } = await api.send("POST", `${orderPath}/link`);
  /** @type {Child[]} */
  const content = [
    paragraph("It shows the order's progress and the rider approaching, until 15 minutes after the order closes."),
    copyField(pageAddress(path)),
    warning(isLoopback() && LOOPBACK_WARNING),
  ];
  await ask({ title: "Customer's link", content }, api.signal);
}

/** @type {OrderDialog} */
export const replaceLink = {
  label: "Replace link…",
  appliesTo: isOpen,
  question: (order, context) => ({
    title: `Replace the customer's link to order ${order.order_id}?`,
    content: [paragraph(`The old link stops working${order.code ? ", and the code changes" : ""}. Send the new one.`)],
    confirm: "Replace",
    isDestructive: true,
    submit: () => act(context, order, "link", { replace: true }),
  }),
};

/**
 * @param {Api} api
 * @param {string} id The rider's.
 * @param {string} token
 */
export function showSignInCode(api, id, token) {
  const how = "The rider scans this with the phone's camera. It signs in whoever has it, for 30 days.";
  const caveat = !isSecureContext && "A phone gives its position only to an https:// address, and this is not one.";
  return showCode(api, `Sign in ${id}`, `/rider#token=${token}`, how, caveat);
}

/** @type {(api: Api, name: string, token: string) => Promise<void>} */
export function showRestaurantCode(api, name, token) {
  const how = "The restaurant scans this with its tablet's camera. It signs in whoever has it, for a year.";
  return showCode(api, `Sign in ${name}`, `/restaurant#token=${token}`, how);
}

/** @type {(api: Api, title: string, path: string, how: string, caveat?: string | false) => Promise<void>} */
async function showCode(api, title, path, how, caveat) {
  const address = pageAddress(path);
  /** @type {Child[]} */
  const content = [
    paragraph(how),
    await api.send("POST", "v1/qr", { text: address }).then(drawQrCode, (error) => warning(sentence(error))),
    copyField(address),
    warning(isLoopback() && LOOPBACK_WARNING),
    warning(caveat),
  ];
  await ask({ title, content }, api.signal);
}

/** @param {{rows: string[]}} code */
function drawQrCode({ rows }) {
  const side = rows.length + 2 * QR_MARGIN;
  const canvas = h("canvas", {
    class: "qr",
    width: String(side),
    height: String(side),
    role: "img",
    "aria-label": "QR code",
  });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.fillStyle = "white";
  pen.fillRect(0, 0, side, side);
  pen.fillStyle = "black";
  rows.forEach((row, y) => {
    for (const [x, square] of [...row].entries()) if (square === "1") pen.fillRect(x + QR_MARGIN, y + QR_MARGIN, 1, 1);
  });
  return canvas;
}
