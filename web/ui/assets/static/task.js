// Saves a task's form as a draft while it is typed, and shows the totals that the server computes
// from it. Until the server has the text, keep.js holds it in the tab.

/**
 * @typedef {{ name: string, label: string, theirs: string[], words: string }} Conflict
 *
 * @typedef {object} Receipt
 * @property {boolean} saved
 * @property {string} warning
 * @property {import("./worked-out.js").WorkedOut} workedOut
 * @property {string} revision
 * @property {Record<string, string[]> | null} updates
 * @property {Conflict[] | null} conflicts
 */

import { fill } from "./fill.js";
import { showWorkedOut, textOf } from "./worked-out.js";

const pause = 250;
const retryPause = 5000;

const page = /** @type {HTMLElement} */ (document.querySelector("[data-task]"));
const form = /** @type {HTMLFormElement} */ (page.querySelector("form"));
const revision = /** @type {HTMLInputElement} */ (form.querySelector('[name="_revision"]'));
const state = /** @type {HTMLElement} */ (page.querySelector("[data-draft-state]"));
const alerts = /** @type {HTMLElement} */ (page.querySelector("[data-task-alert]"));

let timer = 0;
let edits = 0;
let sending = Promise.resolve();
let leaving = false;

/** @param {string} text */
function warn(text) {
  if (alerts.textContent !== text) alerts.textContent = text;
}

/**
 * Takes in the newer answers of another tab. From then on, this page knows the stored draft.
 * @param {Receipt} receipt
 */
function catchUp(receipt) {
  fill(form, receipt.updates ?? {});
  revision.value = receipt.revision;
}

/**
 * Shows the other tab's answers beside this one's, and saves nothing until one of the two is chosen.
 * @param {Receipt} receipt
 * @param {Conflict[]} conflicts
 */
function askAbout(receipt, conflicts) {
  /** @type {(label: string, values: Record<string, string[]>) => HTMLButtonElement} */
  const choice = (label, values) => {
    const button = Object.assign(document.createElement("button"), { type: "button", className: "button" });
    button.textContent = label;
    button.dataset.tone = "neutral";
    button.addEventListener("click", () => {
      catchUp(receipt);
      fill(form, values);
      warn("");
      edited();
    });
    return button;
  };
  const buttons = Object.assign(document.createElement("div"), { className: "actions" });
  buttons.append(
    choice("Keep mine", {}),
    choice("Use the other tab’s", Object.fromEntries(conflicts.map(({ name, theirs }) => [name, theirs]))),
  );
  const lines = conflicts.map(({ label, words }) => {
    const answer = words ? `“${words}”` : "nothing";
    return Object.assign(document.createElement("p"), { textContent: `Another tab has saved ${answer} for “${label}”.` });
  });
  alerts.replaceChildren(...lines, buttons);
}

/** @param {Receipt} receipt */
function show(receipt) {
  const isUpdated = Object.keys(receipt.updates ?? {}).length > 0;
  if (!receipt.conflicts && receipt.saved) catchUp(receipt);
  showWorkedOut(form, isUpdated && !receipt.saved ? undefined : receipt.workedOut); // which counts the updates in
  state.textContent = receipt.saved ? "Draft saved." : "Not saved.";
  if (receipt.conflicts) return askAbout(receipt, receipt.conflicts);
  warn(receipt.warning);
  if (receipt.saved) form.dispatchEvent(new Event("saved"));
}

async function save() {
  if (leaving) return;
  const sent = edits;
  try {
    const response = await fetch(`${page.dataset.task}/draft`, {
      method: "POST",
      headers: { Accept: "application/json" },
      body: textOf(form),
      redirect: "error",
    });
    if (response.status === 401) {
      showWorkedOut(form);
      state.textContent = "Not saved yet.";
      return warn("Your sign-in has expired. Your text is safe: when you submit it, you will be asked to sign in first.");
    }
    if (!response.ok) throw new Error(response.statusText);
    const receipt = await response.json();
    if (sent === edits && !leaving) show(receipt);
  } catch {
    showWorkedOut(form);
    state.textContent = "Not saved yet. Your text is kept in this tab.";
    saveAfter(retryPause);
  }
}

/**
 * Sends one request at a time, so that an older draft never lands on a newer one.
 * @param {number} wait
 */
function saveAfter(wait) {
  clearTimeout(timer);
  timer = window.setTimeout(() => (sending = sending.then(save)), wait);
}

function edited() {
  edits += 1;
  leaving = false;
  state.textContent = "Saving…";
  saveAfter(pause);
}

form.toggleAttribute("data-saves-itself", true);
form.addEventListener("input", edited);
form.addEventListener("submit", () => (leaving = true));
