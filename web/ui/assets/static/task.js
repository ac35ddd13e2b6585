// Saves a task's form as a draft while it is typed, and shows the totals that the
// server computes from it. Text that the server has yet to take waits in the tab's storage.

/** @typedef {{ open: boolean, totals: { key: string, text: string }[] | null }} Answer */

const pause = 250;
const retryPause = 5000;

const page = /** @type {HTMLElement} */ (document.querySelector("[data-task]"));
const form = /** @type {HTMLFormElement} */ (page.querySelector("form"));
const state = /** @type {HTMLElement} */ (page.querySelector("[data-draft-state]"));
const alerts = /** @type {HTMLElement} */ (page.querySelector("[data-task-alert]"));

const fields = () => new URLSearchParams([...new FormData(form)].map(([name, value]) => [name, String(value)]));
const storageKey = `draft ${fields().get("_writer")} ${page.dataset.task}`;

let timer = 0;
let edits = 0;
let sending = Promise.resolve();
let leaving = false;

/**
 * Uses the tab's storage, which may be full or switched off.
 * @param {(storage: Storage) => string | null | void} use
 */
function stored(use) {
  try {
    return use(sessionStorage);
  } catch {
    return null;
  }
}

/** @param {string} text */
function warn(text) {
  if (alerts.textContent !== text) alerts.textContent = text;
}

/** @param {Answer["totals"]} totals */
function showTotals(totals) {
  for (const cell of page.querySelectorAll("[data-total]")) {
    const text = totals?.find(({ key }) => key === cell.getAttribute("data-total"))?.text ?? "—";
    if (cell.textContent !== text) cell.textContent = text;
  }
}

async function save() {
  if (leaving) return;
  const sent = edits;
  try {
    const response = await fetch(`${page.dataset.task}/draft`, {
      method: "POST",
      headers: { Accept: "application/json" },
      body: fields(),
      redirect: "error",
    });
    if (response.status === 401) {
      showTotals(null);
      state.textContent = "Not saved yet.";
      return warn("Your sign-in has expired. Your text is safe: when you submit it, you will be asked to sign in first.");
    }
    if (!response.ok) throw new Error(response.statusText);
    /** @type {Answer} */
    const answer = await response.json();
    if (sent !== edits) return;
    stored((storage) => storage.removeItem(storageKey));
    showTotals(answer.totals);
    state.textContent = "Draft saved.";
    warn(answer.open ? "" : "This task was cancelled or ended while you had it open. What you typed is still here.");
  } catch {
    showTotals(null);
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
  stored((storage) => storage.setItem(storageKey, fields().toString()));
  state.textContent = "Saving…";
  saveAfter(pause);
}

/** @param {URLSearchParams} unsaved */
function restore(unsaved) {
  for (const element of form.querySelectorAll("input:not([type=hidden]), select, textarea")) {
    const control = /** @type {HTMLInputElement} */ (element);
    if (control.type === "checkbox" || control.type === "radio") control.checked = unsaved.has(control.name, control.value);
    else control.value = unsaved.get(control.name) ?? control.value;
  }
  edited();
}

form.addEventListener("input", edited);
form.addEventListener("submit", () => {
  leaving = true;
  stored((storage) => storage.removeItem(storageKey));
});

const unsaved = stored((storage) => storage.getItem(storageKey));
if (unsaved) restore(new URLSearchParams(unsaved));
