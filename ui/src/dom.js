/** @typedef {Node | string | false | null | undefined} Child */

/**
 * Builds an element. Strings become text, never markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {...Child} children
 */
export function h(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  for (const child of children) if (child) element.append(child);
  return element;
}

/**
 * A button that submits nothing.
 * @param {string} label
 * @param {() => void} act
 * @param {string} [look]
 */
export function button(label, act, look = "") {
  const element = h("button", { type: "button", class: look }, label);
  element.addEventListener("click", act);
  return element;
}

/**
 * @template {HTMLElement} [T=HTMLElement]
 * @param {string} id
 * @param {new () => T} [type]
 */
export function byId(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof (type ?? HTMLElement))) throw new Error(`the page has no #${id} of that type`);
  return /** @type {T} */ (element);
}

/**
 * Shows a message, or hides its element when there is none.
 * @param {HTMLElement} element
 * @param {string} message
 */
export function say(element, message) {
  // A screen reader repeats an alert each time that it is written.
  if (element.textContent !== message) element.textContent = message;
  element.hidden = !message;
}

/**
 * Gives `parent` these children, keeping the nodes that it can, so that a refresh costs no focus, selection or click.
 * @param {Node} parent
 * @param {Node[]} children
 */
export function patch(parent, children) {
  children.forEach((fresh, index) => {
    const old = parent.childNodes[index];
    if (!old) parent.appendChild(fresh);
    else if (old.isEqualNode(fresh)) return;
    else if (old.cloneNode().isEqualNode(fresh.cloneNode())) patch(old, [...fresh.childNodes]);
    else old.replaceWith(fresh);
  });
  while (parent.childNodes.length > children.length) parent.lastChild?.remove();
}
