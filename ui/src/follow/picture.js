// The pickup, the drop-off and the rider, to scale. There are no streets, whose host would learn the customer's address.

/** @import { Position, Progress } from "../types.js" */

import { byId } from "../dom.js";
import { nearLon } from "../map/geometry.js";

/** In the units of the picture's `viewBox`. */
const SIDE = 300;
const MARGIN = 36;
/** About 200 m, so that two places at one door are not drawn far apart. */
const LEAST_SPAN_DEG = 0.002;

/** @param {Progress | null} progress */
export function showPicture(progress) {
  const picture = byId("picture");
  picture.hidden = !progress;
  if (!progress) return;
  const { pickup, dropoff, rider_position: rider } = progress;
  const project = projection(
    pickup,
    [pickup, dropoff, rider].filter((at) => at != null),
  );
  for (const [id, at] of Object.entries({ pickup, dropoff, rider })) {
    const mark = picture.querySelector(`#${id}`);
    mark?.classList.toggle("absent", !at);
    if (at) mark?.setAttribute("transform", `translate(${project(at).join(" ")})`);
  }
  const [[x1, y1], [x2, y2]] = [project(pickup), project(dropoff ?? pickup)];
  const way = picture.querySelector("#way");
  for (const [name, value] of Object.entries({ x1, y1, x2, y2 })) way?.setAttribute(name, String(value));
}

/**
 * Fits places into the picture, with north at the top.
 * @param {Position} origin
 * @param {Position[]} places
 * @returns {(at: Position) => [number, number]}
 */
function projection(origin, places) {
  /** @param {Position} at */
  const east = ({ lon }) => (nearLon(lon, origin.lon) - origin.lon) * Math.cos((origin.lat * Math.PI) / 180);
  /** @param {Position} at */
  const south = ({ lat }) => origin.lat - lat;
  const [across, down] = [range(places.map(east)), range(places.map(south))];
  const scale = (SIDE - 2 * MARGIN) / Math.max(across.span, down.span, LEAST_SPAN_DEG);
  return (at) => [SIDE / 2 + (east(at) - across.middle) * scale, SIDE / 2 + (south(at) - down.middle) * scale];
}

/** @param {number[]} values */
function range(values) {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  return { middle: (least + most) / 2, span: most - least };
}
