// Reads a position from what people paste: coordinates, or a link from a map site.

/** @import { Position } from "../types.js" */

const NUMBER = String.raw`[-+]?\d+(?:\.\d+)?`;
const PAIR = new RegExp(String.raw`^\(?\s*(${NUMBER})\s*[,;\s]\s*(${NUMBER})\s*\)?$`);
/** Degrees, perhaps minutes and seconds, and a side: `47°08'27.6"N` or `47.141° N`. */
const ANGLE = String.raw`([\d.]+)\s*°?\s*(?:([\d.]+)\s*['′’]\s*)?(?:([\d.]+)\s*["″”]\s*)?`;
const ANGLES = new RegExp(String.raw`^${ANGLE}([NS])[,;\s]*${ANGLE}([EW])$`, "i");

/** A pin or a destination comes before the middle of the view, which may be streets away from it. */
const LATITUDE_FIRST = [
  String.raw`.*!3d(${NUMBER})!4d(${NUMBER})`,
  String.raw`[?&]mlat=(${NUMBER})&mlon=(${NUMBER})`,
  String.raw`[?&](?:q|query|destination|daddr|coordinate|to)=(?:loc:|ll\.)?(${NUMBER}),[\s+]*(${NUMBER})`,
  String.raw`/(?:place|search)/(${NUMBER}),[\s+]*(${NUMBER})`,
  String.raw`/link/(?:map|to)/(?:[^/]*,)?(${NUMBER}),(${NUMBER})`,
  String.raw`[?&]lat=(${NUMBER})&(?:lon|lng)=(${NUMBER})`,
  String.raw`[?&](?:ll|center|cp)=(${NUMBER})[,~](${NUMBER})`,
  String.raw`/@(${NUMBER}),(${NUMBER})`,
  String.raw`[#&]map=[\d.]+/(${NUMBER})/(${NUMBER})`,
  String.raw`^geo:(${NUMBER}),(${NUMBER})`,
].map((pattern) => new RegExp(pattern));
const LONGITUDE_FIRST_HOSTS = /(^|\.)(yandex|2gis|amap)\./;
const LONGITUDE_FIRST = [
  String.raw`[?&](?:pt|whatshere\[point\]|position)=(${NUMBER}),(${NUMBER})`,
  String.raw`[?&](?:ll|m)=(${NUMBER}),(${NUMBER})`,
].map((pattern) => new RegExp(pattern));

/** @param {string} text */
export const isLink = (text) => /^(https?:\/\/|geo:)/i.test(text);

/**
 * @param {string} text
 * @returns {Position | null}
 */
export function parsePosition(text) {
  if (isLink(text)) return positionInLink(text);
  const [, lat, lon] = text.replaceAll("−", "-").match(PAIR) ?? [];
  return lat && lon ? { lat: Number(lat), lon: Number(lon) } : positionInAngles(text);
}

/** @param {string} text */
function positionInAngles(text) {
  const parts = text.match(ANGLES);
  // With neither, "12 N 5 W" is an address, as Utah writes them.
  if (!parts || !/[°.]/.test(text)) return null;
  /** @param {(string | undefined)[]} angle */
  const inDegrees = ([degrees, minutes = "0", seconds = "0", side = ""]) =>
    (Number(degrees) + Number(minutes) / 60 + Number(seconds) / 3600) * (/[SW]/i.test(side) ? -1 : 1);
  const [lat, lon] = [inDegrees(parts.slice(1, 5)), inDegrees(parts.slice(5, 9))];
  return Number.isNaN(lat + lon) ? null : { lat, lon };
}

/**
 * The link is only read. Following a short one would tell its host where a customer lives.
 * @param {string} link
 */
function positionInLink(link) {
  let host, text;
  try {
    [host, text] = [new URL(link).hostname, decodeURIComponent(link)];
  } catch {
    return null;
  }
  const isLongitudeFirst = LONGITUDE_FIRST_HOSTS.test(host);
  const patterns = isLongitudeFirst ? LONGITUDE_FIRST : LATITUDE_FIRST;
  const [, first, second] = patterns.map((pattern) => text.match(pattern)).find(Boolean) ?? [];
  if (!first || !second) return null;
  const [lat, lon] = isLongitudeFirst ? [Number(second), Number(first)] : [Number(first), Number(second)];
  // Android writes `geo:0,0?q=…` for a place that has only a name.
  return lat === 0 && lon === 0 ? null : { lat, lon };
}
