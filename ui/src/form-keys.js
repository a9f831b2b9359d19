// Keeps a stray Enter from sending a half-filled form, and a stray Escape from discarding a full one.

/** With more to type than this, Enter is likelier to mean "next" than "done". */
const MOST_FIELDS_SENT_BY_ENTER = 3;
const TYPED_FIELDS = "input:not([type=hidden], [type=checkbox], [type=radio], [type=file]), textarea";

/**
 * @param {HTMLFormElement} form In a dialog.
 * @param {HTMLButtonElement} back It is disabled while the dialog must not close.
 * @param {() => boolean} hasChanges
 * @param {AbortSignal} signal
 */
export function guardKeys(form, back, hasChanges, signal) {
  /** @param {KeyboardEvent} event */
  function onKey(event) {
    const topmost = [...document.querySelectorAll("dialog[open]")].pop();
    if (event.defaultPrevented || event.isComposing || !topmost?.contains(form)) return;
    if (event.key === "Escape" && (back.disabled || hasChanges())) {
      event.preventDefault();
      back.focus();
    } else if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
      event.preventDefault();
      form.querySelector("footer")?.querySelectorAll("button")[1]?.click();
    } else if (event.key === "Enter" && event.target instanceof HTMLInputElement) {
      const fields = [...form.querySelectorAll(TYPED_FIELDS)];
      if (fields.length <= MOST_FIELDS_SENT_BY_ENTER) return;
      event.preventDefault();
      focusNext(fields, event.target);
    }
  }
  document.addEventListener("keydown", onKey, { signal });
}

/**
 * @param {Element[]} fields
 * @param {Element} current
 */
function focusNext(fields, current) {
  const later = fields.filter((field) => current.compareDocumentPosition(field) & Node.DOCUMENT_POSITION_FOLLOWING);
  for (const field of later) {
    // A hidden or folded field takes no focus.
    if (field instanceof HTMLElement) field.focus();
    if (document.activeElement === field) return;
  }
}
