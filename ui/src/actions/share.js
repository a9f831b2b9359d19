// The addresses that a dispatcher hands out: a customer's link, and a rider's sign-in code.

/** @import { Child } from "../dom.js" */
/** @import { Api } from "../service/api.js" */
/** @import { OrderDialog } from "./order-dialog.js" */

import { h, say } from "../dom.js";
import { ask, paragraph } from "../form.js";
import { sentence } from "../format.js";
import { warning } from "../panels/parts.js";
import { act, isOpen } from "./order-dialog.js";

/** In squares, as the standard asks. */
const QR_MARGIN = 4;

/**
 * A page of the service, at the address by which the console was reached: a proxy may have added a prefix.
 * @param {string} path
 */
const pageAddress = (path) => new URL(`.${path}`, location.href).href;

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
export async function showSignInCode(api, id, token) {
  const address = pageAddress(`/rider#token=${token}`);
  /** @type {Child[]} */
  const content = [
    paragraph("The rider scans this with the phone's camera. It signs in whoever has it, for 30 days."),
    await api.send("POST", "v1/qr", { text: address }).then(drawQrCode, (error) => warning(sentence(error))),
    copyField(address),
    warning(isLoopback() && LOOPBACK_WARNING),
    warning(!isSecureContext && "A phone gives its position only to an https:// address, and this is not one."),
  ];
  await ask({ title: `Sign in ${id}`, content }, api.signal);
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

/** @param {string} address */
function copyField(address) {
  const input = h("input", { value: address, readonly: "", "aria-label": "Address" });
  const copy = h("button", { type: "button", class: "primary", autofocus: "" }, "Copy");
  copy.addEventListener("click", async () => {
    input.select();
    try {
      await navigator.clipboard.writeText(address);
      say(copy, "Copied");
    } catch {
      // Over plain HTTP a page has no clipboard.
      say(copy, "Selected: copy it");
    }
  });
  return h("div", { class: "beside" }, input, copy);
}
