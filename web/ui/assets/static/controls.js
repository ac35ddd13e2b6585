// Adds a calendar to each date that can be typed, and asks about an ambiguous number or date while it is typed.

const pause = 400;

/** @param {HTMLInputElement} text */
function addCalendar(text) {
  const calendar = Object.assign(document.createElement("input"), { type: "date", className: "calendar", tabIndex: -1 });
  calendar.setAttribute("aria-hidden", "true"); // typing does all that it does
  calendar.addEventListener("click", () => (calendar.value = /^\d{4}-\d\d-\d\d$/.test(text.value) ? text.value : ""));
  calendar.addEventListener("change", () => {
    text.value = calendar.value;
    text.dispatchEvent(new Event("input", { bubbles: true }));
    text.focus();
  });
  text.after(calendar);
}

/**
 * Returns the server's question about what a control holds. With no answer there is none: the form is checked anyway.
 * @param {HTMLInputElement} control
 */
async function questionAbout(control) {
  const { key = "", readAs = "" } = control.dataset;
  const csrf = String(new FormData(control.form ?? undefined).get("_csrf"));
  try {
    const response = await fetch("/readings", {
      method: "POST",
      headers: { "Backstitch-Poll": "1" },
      body: new URLSearchParams({ _csrf: csrf, key, type: readAs, text: control.value }),
      redirect: "error",
    });
    return new DOMParser().parseFromString(await response.text(), "text/html").querySelector(".reading");
  } catch {
    return null;
  }
}

/** @param {HTMLInputElement} control */
function askWhileTyping(control) {
  const place = /** @type {HTMLElement} */ (control.closest(".answer")?.querySelector(".question"));
  let timer = 0;
  async function ask() {
    const text = control.value;
    const question = await questionAbout(control);
    if (question && control.value === text) place.replaceChildren(question);
  }
  control.addEventListener("input", () => {
    place.replaceChildren();
    clearTimeout(timer);
    if (control.value.trim() !== control.dataset.given) timer = window.setTimeout(ask, pause);
  });
}

for (const control of document.querySelectorAll("input")) {
  if (control.hasAttribute("data-date")) addCalendar(control);
  if (control.hasAttribute("data-read-as")) askWhileTyping(control);
}
