// Keeps the conditions on a case's data consistent while they are edited.

/** @param {Element} part */
function clear(part) {
  for (const control of part.querySelectorAll("input, textarea, select")) {
    if (control instanceof HTMLSelectElement) control.selectedIndex = 0;
    else if (control instanceof HTMLInputElement || control instanceof HTMLTextAreaElement) control.value = "";
  }
}

for (const conditions of document.querySelectorAll(".conditions")) {
  // Fields belong to their process, so choosing another lets go of them.
  conditions.closest("form")?.querySelector("[name=definition]")?.addEventListener("change", () => clear(conditions));

  conditions.addEventListener("change", ({ target }) => {
    if (!(target instanceof HTMLSelectElement) || !target.name.endsWith(".field")) return;
    const condition = target.closest(".condition");
    condition?.querySelector("input")?.setAttribute("list", `values-of-${target.value}`);
    if (condition && target.value === "") clear(condition);
  });
}
