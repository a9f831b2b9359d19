// The streets, the route, the pickup, the drop-off and the rider. The service draws on its own extract, so no other host
// learns where the customer lives.

/** @import { Projection } from "../sketch.js" */
/** @import { OrderMap, Position, Progress } from "../types.js" */

import { byId, say } from "../dom.js";
import { t } from "../language.js";
import { fit, lineThrough, mark, svg } from "../sketch.js";
import { placeLabels } from "./labels.js";

/** In the units of the picture's `viewBox`. */
const SQUARE = { side: 340, margin: 38 };
const HALO = 6;
/** By class, in the order of drawing. */
const STREET_WIDTHS = { path: 0.8, street: 2, main: 3.5, major: 4.5 };
const KINDS = /** @type {const} */ (["dropoff", "pickup", "rider"]);

/** @type {{map: OrderMap | undefined, frame: string} | undefined} What the ground was last drawn for. */
let drawn;

/** @type {(points: [number, number][]) => Position[]} */
const positions = (points) => points.map(([lon, lat]) => ({ lat, lon }));

/** @param {string} id */
const layer = (id) => /** @type {SVGElement} */ (document.querySelector(`#${id}`));

/**
 * @param {Progress | null} progress
 * @param {OrderMap} [map] Once it has come.
 */
export function showPicture(progress, map) {
  byId("picture").hidden = !progress;
  if (!progress) return;
  const { pickup, dropoff, rider_position: rider } = progress;
  const ends = [pickup, dropoff ?? pickup];
  const project = fit([...ends, ...positions(map?.route ?? []), ...(rider ? [rider] : [])], SQUARE);
  const frame = JSON.stringify([...ends, { lat: pickup.lat + 1, lon: pickup.lon }].map(project));
  if (drawn?.frame !== frame || drawn.map !== map) drawGround(ends, map, project);
  drawn = { map, frame };
  drawMarks({ pickup, dropoff, rider }, project);
  say(byId("credit"), map?.attribution ?? "");
}

/**
 * @param {Position[]} ends
 * @param {OrderMap | undefined} map
 * @param {Projection} project
 */
function drawGround(ends, map, project) {
  /** @param {Position[]} places */
  const line = (places) => lineThrough(places.map(project));
  const streets = Object.entries(STREET_WIDTHS).map(([kind, width]) => {
    const ofClass = (map?.streets ?? []).filter((street) => street.class === kind);
    const d = ofClass.map(({ points }) => line(positions(points))).join("");
    return svg("path", { class: `way ${kind}`, "stroke-width": width, d });
  });
  const byRoad = positions(map?.route ?? []);
  const route = byRoad.length > 0 ? { class: "route", d: line(byRoad) } : { class: "route straight", d: line(ends) };
  layer("ground").replaceChildren(...streets, svg("path", route));
}

/**
 * @param {Record<(typeof KINDS)[number], Position | null | undefined>} places
 * @param {Projection} project
 */
function drawMarks(places, project) {
  const shown = KINDS.flatMap((kind) => {
    const at = places[kind];
    return at ? { kind, point: project(at), label: svg("text", {}, t(`follow.mark.${kind}`)) } : [];
  });
  layer("marks").replaceChildren(...shown.flatMap(({ kind, point, label }) => [mark(kind, point), label]));
  const measured = shown.map(({ point, label }) => ({ ...point, width: label.getComputedTextLength() + HALO }));
  const boxes = placeLabels(measured, SQUARE.side);
  for (const [index, { label }] of shown.entries()) {
    const box = boxes[index];
    if (box) label.setAttribute("transform", `translate(${box.x} ${box.y})`);
    else label.remove();
  }
}
