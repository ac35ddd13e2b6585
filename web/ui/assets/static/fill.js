// Puts values into the controls of a form.

/** @typedef {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} Control */

/**
 * Tells a control whose text a person gives, and that may be stored.
 * @param {Control} control
 */
export const isTyped = (control) =>
  Boolean(control.name) && !["password", "file", "hidden", "submit"].includes(control.type);

/**
 * @param {HTMLFormElement} form
 * @param {Record<string, string[]>} values By the name of their controls. Any other control stays as it is.
 * @returns {Control[]} The controls that have changed. Each of them gets the event "filled".
 */
export function fill(form, values) {
  const controls = /** @type {Control[]} */ ([...form.elements]);
  const named = controls.filter((control) => isTyped(control) && Object.hasOwn(values, control.name));
  const changed = named.filter((control) => set(control, values[control.name]));
  for (const control of changed) control.dispatchEvent(new Event("filled"));
  return changed;
}

/**
 * @param {Control} control
 * @param {string[]} texts
 * @returns {boolean} Whether that changed it.
 */
function set(control, texts) {
  if (control instanceof HTMLInputElement && ["checkbox", "radio"].includes(control.type)) {
    const was = control.checked;
    control.checked = texts.includes(control.value);
    return control.checked !== was;
  }
  const was = control.value;
  control.value = texts[0] ?? "";
  return control.value !== was;
}
