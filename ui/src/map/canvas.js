/** @import { Scene } from "./scene.js" */

import { draw } from "./draw.js";
import { View } from "./view.js";

const stillness = matchMedia("(prefers-reduced-motion: reduce)");

/**
 * Lays a canvas over the map, and paints the scene on it while anything moves.
 * @param {L.Map} map
 * @param {Scene} scene
 * @param {AbortSignal} signal
 * @returns {() => void} Asks for a repaint.
 */
export function addCanvas(map, scene, signal) {
  // Above the zones and below their labels.
  const canvas = L.DomUtil.create("canvas", "scene", map.getPane("shadowPane"));
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  let frame = 0;
  let timer = 0;

  function paint() {
    frame = 0;
    if (signal.aborted) return;
    const size = map.getSize();
    const { x: width, y: height } = size.multiplyBy(devicePixelRatio).round();
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    Object.assign(canvas.style, { width: `${size.x}px`, height: `${size.y}px` });
    L.DomUtil.setPosition(canvas, map.containerPointToLayerPoint([0, 0]));
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    context.clearRect(0, 0, size.x, size.y);
    const view = new View(map);
    if (stillness.matches) view.now = Infinity;
    draw(context, view, scene);
    // Seen from afar a rider crosses a pixel a second, and full frame rate would only drain a tablet.
    if (view.now < scene.stillAt) timer = setTimeout(redraw, Math.min(2 ** (20 - view.zoom), 250));
  }

  function redraw() {
    clearTimeout(timer);
    frame ||= requestAnimationFrame(paint);
  }

  map.on("move zoom resize viewreset", redraw);
  return redraw;
}
