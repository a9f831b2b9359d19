// A small map of the streets around a pin, by which a person confirms a place.

/** @import { PlaceSource, Position } from "../types.js" */

import { h } from "../dom.js";
import { METRES_PER_DEGREE, nearLon, wrapBox } from "../map/geometry.js";
import { paintStreets } from "../map/street-picture.js";
import { latestOnly } from "./latest.js";

const METRES_PER_PIXEL = 1.2;
/** The zoom of a web map at about that scale. */
const ZOOM = 16.5;
/** From the pin to the edge of the widest picture. */
const REACH_PX = 350;

/**
 * @param {PlaceSource} source
 * @param {(at: Position) => void} onClick
 */
export function thumbnail(source, onClick) {
  const { t } = source;
  const canvas = h("canvas", { role: "img", "aria-label": t("place.picture"), title: t("place.movePin") });
  const credit = h("small", {});
  const element = h("div", { class: "thumbnail", hidden: "" }, canvas, h("i", { class: "pin" }), credit);
  const lookUp = latestOnly(() => (element.hidden = true));
  /** @type {Position | undefined} */
  let pin;
  let picture = { streets: [], water: [], attribution: "" };

  function paint() {
    const size = { x: canvas.clientWidth, y: canvas.clientHeight };
    const centre = pin;
    if (!centre || size.x === 0) return;
    const scale = degreesPerPixel(centre);
    /** @param {Position} at */
    const point = ({ lat, lon }) => ({
      x: size.x / 2 + (nearLon(lon, centre.lon) - centre.lon) / scale.lon,
      y: size.y / 2 - (lat - centre.lat) / scale.lat,
    });
    paintStreets(canvas, { size, zoom: ZOOM, point }, picture);
    credit.textContent = picture.attribution;
  }

  /** @param {Position} [at] */
  function show(at) {
    pin = source.hasSearch() ? at : undefined;
    element.hidden = !pin;
    // The last place's streets must not stand under the new pin.
    paint();
    const bbox = pin && boxAround(pin);
    lookUp(
      0,
      async () => (bbox ? source.api.get("v1/streets", { bbox }) : picture),
      (found) => {
        picture = found;
        paint();
      },
    );
  }

  canvas.addEventListener("click", ({ offsetX, offsetY }) => {
    if (!pin) return;
    const scale = degreesPerPixel(pin);
    const lon = pin.lon + (offsetX - canvas.clientWidth / 2) * scale.lon;
    onClick({ lat: pin.lat - (offsetY - canvas.clientHeight / 2) * scale.lat, lon: nearLon(lon, 0) });
  });
  // It has no size until its dialog is open.
  new ResizeObserver(paint).observe(canvas);
  return { element, show };
}

/** @param {Position} at */
function degreesPerPixel(at) {
  const lat = METRES_PER_PIXEL / METRES_PER_DEGREE;
  return { lat, lon: lat / Math.cos((at.lat * Math.PI) / 180) };
}

/** @param {Position} at */
function boxAround(at) {
  const scale = degreesPerPixel(at);
  const [north, east] = [scale.lat * REACH_PX, scale.lon * REACH_PX];
  return wrapBox([at.lon - east, at.lat - north, at.lon + east, at.lat + north]);
}
