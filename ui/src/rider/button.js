/** @import { Child } from "../dom.js" */

import { h } from "../dom.js";

/**
 * A button whose press `touch.js` judges, and hands on with this data.
 * @param {Child} label
 * @param {{verb: string, order?: string, stop?: string, offer?: string}} data
 * @param {Record<string, string>} [attributes]
 */
export function button(label, data, attributes) {
  const element = h("button", { type: "button", ...attributes }, label);
  Object.assign(element.dataset, data);
  return element;
}
