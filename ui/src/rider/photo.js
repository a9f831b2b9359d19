// A photo from the phone's camera, made small enough to store and to send over a weak signal.

import { h } from "../dom.js";
import { t } from "../language.js";

/** The photo's longer side, tried in turn. At the last, even pure noise is far under the service's limit. */
const SIDES_PX = [1280, 960, 640];
const JPEG_QUALITY = 0.7;
/** About 250 KB of JPEG, so that a whole trip's photos fit in the browser's storage. */
const LONGEST_DATA_URL = 340_000;

/**
 * @param {string} label
 * @param {string | undefined} taken A `data:` URL.
 * @param {(photo: Promise<string>) => void} onTaken
 */
export function photoField(label, taken, onTaken) {
  const input = h("input", { type: "file", accept: "image/*", capture: "environment" });
  const preview = h("span", { class: "preview" });
  /** @param {string} src */
  function show(src) {
    preview.replaceChildren(h("img", { src, alt: t("photo.yours") }));
    return src;
  }
  if (taken) show(taken);
  input.addEventListener("change", () => {
    const [file] = input.files ?? [];
    if (file) onTaken(scaleDown(file).then(show));
    // Or choosing the same file again would go unheard.
    input.value = "";
  });
  return h("div", { class: "beside" }, h("label", { class: "button camera" }, label, input), preview);
}

/**
 * Drawing it afresh also turns it upright, and leaves behind what the camera noted in the file.
 * @param {Blob} file
 */
async function scaleDown(file) {
  const photo = await createImageBitmap(file);

  let url = "";
  for (const side of SIDES_PX) {
    url = draw(photo, side).toDataURL("image/jpeg", JPEG_QUALITY);
    if (url.length <= LONGEST_DATA_URL) break;
  }
  photo.close();
  return url;
}

/**
 * @param {ImageBitmap} photo
 * @param {number} longerSide
 */
function draw(photo, longerSide) {
  const scale = Math.min(1, longerSide / Math.max(photo.width, photo.height));
  const [width, height] = [Math.ceil(photo.width * scale), Math.ceil(photo.height * scale)];
  const canvas = h("canvas", { width: String(width), height: String(height) });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.imageSmoothingQuality = "high";
  pen.drawImage(photo, 0, 0, width, height);
  return canvas;
}
