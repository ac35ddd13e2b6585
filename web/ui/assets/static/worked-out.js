// Shows what the server works out from a form while it is typed: its totals, and the notes of its grids.
// A form that does not ask for that in some other way says where to, in data-work-out-at.

/**
 * @typedef {Record<string, string>[]} Notes For each row, the markup of its cells' notes by their columns.
 *
 * @typedef {object} WorkedOut
 * @property {{ key: string, text: string }[] | null} totals
 * @property {Record<string, Notes>} grids By the names of their controls.
 */

const pause = 250;

/**
 * Returns a form's text.
 * @param {HTMLFormElement} form
 */
export const textOf = (form) =>
  new URLSearchParams([...new FormData(form)].flatMap(([name, value]) => (value instanceof File ? [] : [[name, value]])));

/**
 * @param {HTMLFormElement} form
 * @param {WorkedOut} [worked] Without it, nothing is known.
 */
export function showWorkedOut(form, worked) {
  for (const cell of form.querySelectorAll("[data-total]")) {
    const text = worked?.totals?.find(({ key }) => key === cell.getAttribute("data-total"))?.text ?? "—";
    if (cell.textContent !== text) cell.textContent = text;
  }
  for (const control of form.querySelectorAll("[data-grid-text]")) {
    control.dispatchEvent(new CustomEvent("noted", { detail: worked?.grids[control.getAttribute("name") ?? ""] }));
  }
}

/**
 * @param {HTMLFormElement} form
 * @param {string} address
 */
function askWhileTyping(form, address) {
  let timer = 0;
  let asking = new AbortController();
  /** @param {AbortSignal} signal */
  async function ask(signal) {
    try {
      const response = await fetch(address, { method: "POST", body: textOf(form), redirect: "error", signal });
      showWorkedOut(form, response.ok ? await response.json() : undefined);
    } catch {
      if (!signal.aborted) showWorkedOut(form);
    }
  }
  function askSoon() {
    asking.abort();
    asking = new AbortController();
    clearTimeout(timer);
    timer = window.setTimeout(ask, pause, asking.signal);
  }
  form.addEventListener("input", askSoon);
}

for (const mark of document.querySelectorAll("[data-work-out-at]")) {
  askWhileTyping(/** @type {HTMLFormElement} */ (mark.closest("form")), mark.getAttribute("data-work-out-at") ?? "");
}
