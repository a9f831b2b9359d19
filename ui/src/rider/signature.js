// A pad on which the customer signs with a finger.

import { h } from "../dom.js";
import { t } from "../language.js";
import { preventFlings } from "./touch.js";

const [WIDTH, HEIGHT] = [700, 280];

/**
 * @param {string | undefined} signed A `data:` URL.
 * @param {(signature: string | undefined) => void} onChange Hears after each stroke, and when the pad is cleared.
 */
export function signatureField(signed, onChange) {
  const size = { width: String(WIDTH), height: String(HEIGHT) };
  const pad = h("canvas", { class: "signature", ...size, role: "img", "aria-label": t("signature.pad") });
  const pen = /** @type {CanvasRenderingContext2D} */ (pad.getContext("2d"));
  Object.assign(pen, { lineWidth: 5, lineCap: "round", strokeStyle: "black", fillStyle: "white" });
  const wipe = () => pen.fillRect(0, 0, WIDTH, HEIGHT);
  wipe();
  if (signed) {
    const earlier = h("img", { src: signed });
    earlier.addEventListener("load", () => pen.drawImage(earlier, 0, 0));
  }

  /** @type {{x: number, y: number} | undefined} Where the finger is, while it is down. */
  let finger;
  /** A mere touch is no signature. */
  let hasDrawn = false;
  /** @param {PointerEvent} event */
  function pointOf({ clientX, clientY }) {
    const { left, top, width, height } = pad.getBoundingClientRect();
    return { x: ((clientX - left) * WIDTH) / width, y: ((clientY - top) * HEIGHT) / height };
  }
  preventFlings(pad);
  pad.addEventListener("pointerdown", (event) => {
    if (!event.isPrimary) return;
    pad.setPointerCapture(event.pointerId);
    finger = pointOf(event);
    hasDrawn = false;
  });
  pad.addEventListener("pointermove", (event) => {
    if (!finger || !event.isPrimary) return;
    pen.beginPath();
    pen.moveTo(finger.x, finger.y);
    finger = pointOf(event);
    pen.lineTo(finger.x, finger.y);
    pen.stroke();
    hasDrawn = true;
  });
  for (const type of /** @type {const} */ (["pointerup", "pointercancel"])) {
    pad.addEventListener(type, (event) => {
      if (!finger || !event.isPrimary) return;
      finger = undefined;
      if (hasDrawn) onChange(pad.toDataURL("image/png"));
    });
  }

  const clear = h("button", { type: "button" }, t("signature.clear"));
  clear.addEventListener("click", () => {
    wipe();
    onChange(undefined);
  });
  return h("div", { class: "field" }, h("div", { class: "beside apart" }, t("signature.here"), clear), pad);
}
