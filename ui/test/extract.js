// Writes a small .osm.pbf file, so that no test needs OpenStreetMap's data.

import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const varint = (value) => (value < 128 ? [value] : [(value % 128) + 128, ...varint(Math.floor(value / 128))]);
const zigzag = (value) => (value < 0 ? -2 * value - 1 : 2 * value);
const number = (field, value) => [...varint(field * 8), ...varint(value)];
const bytes = (field, content) => [...varint(field * 8 + 2), ...varint(content.length), ...content];
const text = (field, content) => bytes(field, Buffer.from(content));
const packed = (field, values) => bytes(field, values.flatMap(varint));

function block(kind, content) {
  const blob = bytes(1, content);
  const header = [...text(1, kind), ...number(3, blob.length)];
  return [0, 0, 0, header.length, ...header, ...blob];
}

/** Takes `{tags, at}` for a node and `{tags, line}` for a way, and gives the path of a file that lasts until exit. */
export function writeExtract(things) {
  const strings = ["", ...new Set(things.flatMap(({ tags }) => Object.entries(tags).flat()))];
  const indexes = (list) => list.map((string) => strings.indexOf(string));
  const tagged = (tags) => [...packed(2, indexes(Object.keys(tags))), ...packed(3, indexes(Object.values(tags)))];
  const [nodes, ways] = [new Map(), []];

  /** Ways that pass through one position share its node. */
  function nodeAt({ lat, lon }, tags = {}) {
    const place = [...number(8, zigzag(Math.round(lat * 1e7))), ...number(9, zigzag(Math.round(lon * 1e7)))];
    const id = nodes.get(String(place))?.id ?? nodes.size + 1;
    nodes.set(String(place), { id, content: bytes(1, [...number(1, zigzag(id)), ...tagged(tags), ...place]) });
    return id;
  }

  for (const { tags, at, line } of things) {
    if (at) nodeAt(at, tags);
    const steps = line?.map((at) => nodeAt(at)).map((id, index, ids) => zigzag(id - (ids[index - 1] ?? 0)));
    if (steps) ways.push(bytes(3, [...number(1, ways.length + 1), ...tagged(tags), ...packed(8, steps)]));
  }
  const table = strings.flatMap((string) => text(1, string));
  const groups = [[...nodes.values()].flatMap((node) => node.content), ways.flat()].flatMap((group) => bytes(2, group));
  const file = [...block("OSMHeader", text(4, "OsmSchema-V0.6")), ...block("OSMData", [...bytes(1, table), ...groups])];

  const directory = mkdtempSync(join(tmpdir(), "nearhand-extract-"));
  process.on("exit", () => rmSync(directory, { recursive: true }));
  writeFileSync(join(directory, "map.osm.pbf"), Buffer.from(file));
  return join(directory, "map.osm.pbf");
}
