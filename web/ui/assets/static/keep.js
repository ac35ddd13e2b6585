// Keeps what is typed into any form in the tab's storage, until the server has it. After a reload,
// a lost connection or a new sign-in, the text is put back into its controls.
//
// A script that has sent a form's text by itself says so with the event "saved" on that form.

import { fill, isTyped } from "./fill.js";

/**
 * @typedef {import("./fill.js").Control} Control
 *
 * @typedef {object} Copy
 * @property {string} action
 * @property {Record<string, string[]>} values What the edited controls hold, by name.
 * @property {string} [revision] The stored values that they were edited from.
 * @property {string} [sentFrom] The token of the page from which the form was last submitted.
 */

/**
 * Uses the tab's storage, which may be full or switched off.
 * @template T
 * @param {(storage: Storage) => T} use
 */
function stored(use) {
  try {
    return use(sessionStorage);
  } catch {
    return undefined;
  }
}

/** @type {(key: string) => Copy | undefined} */
const read = (key) => stored((storage) => JSON.parse(storage.getItem(key) ?? "null")) ?? undefined;

/** @type {(key: string, copy: Copy) => void} */
const write = (key, copy) => stored((storage) => storage.setItem(key, JSON.stringify(copy)));

/** @type {(key: string) => void} */
const forget = (key) => stored((storage) => storage.removeItem(key));

/** @type {() => string[]} */
const keys = () => stored((storage) => Object.keys(storage).filter((key) => key.startsWith("typed "))) ?? [];

/** @type {(form: HTMLFormElement) => string} */
const actionOf = (form) => form.getAttribute("action") ?? "";

/** @type {(form: HTMLFormElement, name: string) => HTMLInputElement | null} */
const ownField = (form, name) => form.querySelector(`input[name="${name}"]`);

/** The forms that post, and have a writer who is signed in. */
const forms = () => [...document.querySelectorAll("form")].filter((form) => ownField(form, "_writer")?.value);

/** @param {HTMLFormElement} form */
function keyOf(form) {
  const alike = forms().filter((other) => actionOf(other) === actionOf(form));
  const writer = ownField(form, "_writer")?.value;
  return `typed ${JSON.stringify([writer, location.pathname + location.search, actionOf(form), alike.indexOf(form)])}`;
}

/** @type {(form: HTMLFormElement, name: string) => string[]} */
const valuesOf = (form, name) => new FormData(form).getAll(name).map(String);

/** @param {Event} event */
function noteEdit(event) {
  const control = /** @type {Control} */ (event.target);
  const { form } = control;
  if (!form || !forms().includes(form) || !isTyped(control)) return;
  const copy = read(keyOf(form)) ?? { action: actionOf(form), values: {} };
  copy.values[control.name] = valuesOf(form, control.name);
  copy.revision = ownField(form, "_revision")?.value;
  write(keyOf(form), copy);
}

/**
 * Notes the page that a form leaves from. A refusal shows the form on another page, so its earlier copies count too.
 * @param {Event} event
 */
function noteSubmit(event) {
  const form = /** @type {HTMLFormElement} */ (event.target);
  for (const key of keys()) {
    const copy = read(key);
    if (copy && (key === keyOf(form) || (copy.sentFrom && copy.action === actionOf(form)))) {
      write(key, { ...copy, sentFrom: ownField(form, "_page")?.value });
    }
  }
}

/** Forgets the copies of the forms that the server has acted on. */
function forgetSent() {
  const sent = document.body.dataset.sent?.split(".") ?? [];
  for (const key of keys()) {
    if (sent.includes(read(key)?.sentFrom ?? "none")) forget(key);
  }
}

/** @param {HTMLFormElement} form */
function restore(form) {
  const copy = read(keyOf(form));
  const restored = fill(form, copy?.values ?? {});
  if (restored.length === 0) return;
  if (copy?.revision !== undefined) ownField(form, "_revision")?.setAttribute("value", copy.revision);
  // If only its answer was lost, the server then knows it for a repeat.
  if (copy?.sentFrom) ownField(form, "_page")?.setAttribute("value", copy.sentFrom);
  for (const control of restored) {
    control.closest("details")?.setAttribute("open", "");
    control.dispatchEvent(new Event("input", { bubbles: true }));
  }
  if (!form.hasAttribute("data-saves-itself")) form.prepend(restoredNote(keyOf(form), Boolean(copy?.sentFrom)));
}

/**
 * @param {string} key
 * @param {boolean} wasSubmitted
 */
function restoredNote(key, wasSubmitted) {
  const discard = Object.assign(document.createElement("button"), { type: "button", className: "link" });
  discard.textContent = "Discard it";
  discard.addEventListener("click", () => {
    forget(key);
    location.reload();
  });
  const note = Object.assign(document.createElement("p"), { className: "restored", role: "status" });
  const standing = wasSubmitted
    ? "It may have arrived: sent again unchanged, it is not acted on twice."
    : "It has not been sent.";
  note.append(`What you typed here earlier is back. ${standing} `, discard);
  return note;
}

document.addEventListener("input", noteEdit);
document.addEventListener("submit", noteSubmit);
document.addEventListener("saved", (event) => forget(keyOf(/** @type {HTMLFormElement} */ (event.target))), true);
forgetSent();
forms().forEach(restore);
