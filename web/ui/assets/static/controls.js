// Adds a calendar to each date that can be typed, and withdraws a question about a value once that value changes.

for (const text of document.querySelectorAll("input[data-date]")) {
  if (!(text instanceof HTMLInputElement)) continue;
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

for (const question of document.querySelectorAll("[data-reading-of]")) {
  const [control] = document.getElementsByName(question.getAttribute("data-reading-of") ?? "");
  control?.addEventListener("input", () => question.remove(), { once: true });
}
