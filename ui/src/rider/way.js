// How far one place is from another, and in which direction.

/** @import { Position } from "../types.js" */

import { distanceText, t } from "../language.js";
import { metresBetween, nearLon } from "../map/geometry.js";

/**
 * Such as "1.4 km north-east".
 * @param {Position} from
 * @param {Position} to
 */
export function wayText(from, to) {
  const east = (nearLon(to.lon, from.lon) - from.lon) * Math.cos((from.lat * Math.PI) / 180);
  const eighths = Math.round(Math.atan2(east, to.lat - from.lat) / (Math.PI / 4));
  const direction = t("way.directions").split(",").at(eighths) ?? "";
  return t("way", { distance: distanceText(metresBetween(from, to)), direction });
}
