// Charts that fill their width. Only the marks are stretched: their labels are ordinary text.

/** @import { Step } from "./figures.js" */

import { h } from "../dom.js";
import { count } from "../format.js";
import { svg } from "../sketch.js";
import { tenths } from "./figures.js";

/**
 * @typedef {object} Series
 * @property {string} label
 * @property {string} colour The name of a colour in the palette.
 * @property {(step: Step) => number | null} value
 */

/** Of a step's width, on each side of its column. */
const COLUMN_MARGIN = 0.12;
const MOST_TICKS = 13;

/**
 * @template {HTMLElement | SVGElement} T
 * @param {T} element
 * @param {string} colour
 */
function coloured(element, colour) {
  element.style.color = `var(--${colour})`;
  return element;
}

/**
 * The top of an axis: a round number, whose half is whole.
 * @param {number} most
 */
export function axisTop(most) {
  const power = 10 ** Math.floor(Math.log10(Math.max(most, 1)));
  const tops = [1, 1.2, 1.6, 2, 3, 4, 5, 6, 8, 10].map((multiple) => multiple * power);
  return tops.find((top) => top >= most && top % 2 === 0) ?? 10 * power;
}

/**
 * Columns, stacked, with lines over them on the same axis.
 * @param {Step[]} steps
 * @param {Series[]} columns
 * @param {Series[]} [lines]
 */
export function timeChart(steps, columns, lines = []) {
  /** @type {(step: Step, series: Series[]) => number} */
  const height = (step, series) => series.reduce((sum, { value }) => sum + (value(step) ?? 0), 0);
  const heights = steps.flatMap((step) => [height(step, columns), ...lines.map((line) => height(step, [line]))]);
  const top = axisTop(Math.max(...heights));

  const bars = columns.flatMap((series, layer) =>
    steps.map((step, index) => {
      const y = top - height(step, columns.slice(0, layer + 1));
      const box = { x: index + COLUMN_MARGIN, y, width: 1 - 2 * COLUMN_MARGIN, height: height(step, [series]) };
      return coloured(svg("rect", { class: "column", ...box }), series.colour);
    }),
  );
  const paths = lines.map(({ colour, value }) => coloured(svg("path", { d: outline(steps.map(value), top) }), colour));
  const readings = steps.map((step, index) => {
    const values = [...columns, ...lines].map(({ label, value }) => `${label}: ${tenths(value(step))}`);
    const title = svg("title", {}, [step.label, ...values].join("\n"));
    return svg("rect", { class: "reading", x: index, y: 0, width: 1, height: top }, title);
  });
  const frame = { viewBox: `0 0 ${steps.length} ${top}`, preserveAspectRatio: "none", "aria-hidden": "true" };
  const tickEvery = Math.ceil(steps.length / MOST_TICKS);
  return h(
    "div",
    { class: "time-chart" },
    h("ul", { class: "series" }, ...keys(columns, "block"), ...keys(lines, "stroke")),
    h("ol", { class: "y-axis" }, ...[top, top / 2, 0].map((value) => h("li", {}, count(value)))),
    svg("svg", frame, ...bars, ...paths, ...readings),
    h("ol", { class: "x-axis" }, ...steps.map(({ tick }, index) => h("li", {}, index % tickEvery === 0 && tick))),
  );
}

/** @type {(series: Series[], shape: string) => HTMLElement[]} */
const keys = (series, shape) =>
  series.map(({ label, colour }) => h("li", {}, coloured(h("i", { class: shape }), colour), label));

/**
 * A level across each step, since a value is that step's mean. The line breaks where there is none.
 * @param {(number | null)[]} values
 * @param {number} top
 */
function outline(values, top) {
  const levels = values.map((value, index) => {
    if (value === null) return "";
    const isJoined = typeof values[index - 1] === "number";
    return `${isJoined ? "L" : "M"}${index} ${top - value}h1`;
  });
  return levels.join("");
}

/**
 * A bar for each name, with its value in words.
 * @param {{label: string, value: number, text: string}[]} rows
 * @param {string} colour
 */
export function barChart(rows, colour) {
  const most = Math.max(...rows.map(({ value }) => value), Number.MIN_VALUE);
  const bars = rows.map(({ label, value, text }) => {
    const bar = coloured(h("i", {}), colour);
    bar.style.width = `${(100 * value) / most}%`;
    return h("li", {}, h("span", { class: "grow", title: label }, label), h("span", {}, bar), h("span", {}, text));
  });
  return h("ol", { class: "bar-chart" }, ...bars);
}
