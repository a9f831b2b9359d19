/** @import { Box, Position } from "../types.js" */

import { nearLon, unwrapBox } from "./geometry.js";

/** Where things fall on the screen at one instant. */
export class View {
  /** @param {L.Map} map */
  constructor(map) {
    this.map = map;
    this.zoom = map.getZoom();
    this.middle = map.getCenter().lng;
    this.origin = map.getPixelOrigin().add(map.containerPointToLayerPoint([0, 0]));
    this.now = performance.now();
  }

  /**
   * Unlike Leaflet's own, this is not rounded to a pixel, so that slow movement does not judder.
   * @param {Position} at
   */
  point({ lat, lon }) {
    return this.map.project([lat, nearLon(lon, this.middle)]).subtract(this.origin);
  }

  /** @param {Box} box */
  rectangle(box) {
    const [west, south, east, north] = unwrapBox(box, this.middle);
    const { x, y } = this.map.project([north, west]).subtract(this.origin);
    const far = this.map.project([south, east]).subtract(this.origin);
    return { x, y, width: far.x - x, height: far.y - y };
  }
}
