// Moves between the cells of a grid by keyboard, as in a spreadsheet.

import { controlIn } from "./grid-rows.js";

/**
 * Reports whether a key would take the caret out of a control's text, and so is free to leave its cell.
 * @param {Element} control
 * @param {string} key
 */
function leavesText(control, key) {
  if (!(control instanceof HTMLTextAreaElement || (control instanceof HTMLInputElement && control.type === "text"))) return true;
  const before = control.value.slice(0, control.selectionStart ?? 0);
  const after = control.value.slice(control.selectionEnd ?? 0);
  if (key === "ArrowUp") return !before.includes("\n");
  if (key === "ArrowDown") return !after.includes("\n");
  const isWhole = before + after === "";
  return isWhole || (control.selectionStart === control.selectionEnd && (key === "ArrowLeft" ? before : after) === "");
}

/**
 * @param {HTMLElement} control
 * @param {number} step
 */
function moveSideways(control, step) {
  const row = /** @type {HTMLTableRowElement} */ (control.closest("tr"));
  const stops = [...[...row.querySelectorAll("td[data-edited]")].map(controlIn), ...row.querySelectorAll(".grid-tools button")];
  const next = stops.includes(control) ? stops[stops.indexOf(control) + step] : undefined;
  if (next instanceof HTMLElement) next.focus();
  if (next instanceof HTMLInputElement || next instanceof HTMLTextAreaElement) next.select();
}

/**
 * @param {import("./grid-rows.js").Rows} rows
 * @param {{ add: () => void, move: (index: number, step: number) => void }} actions
 */
export function followKeys(rows, actions) {
  rows.body.addEventListener("keydown", (event) => {
    const control = /** @type {HTMLElement} */ (event.target);
    const [index, column] = [rows.indexOf(control), control.closest("td")?.dataset.column];
    const { key, shiftKey, altKey } = event;
    const down = { ArrowUp: -1, ArrowDown: 1 }[key];
    const right = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (event.isComposing || event.ctrlKey || event.metaKey || (shiftKey !== altKey && key !== "Enter")) return;

    if (altKey) {
      if (!down || rows.shape.isFixed) return;
      actions.move(index, down);
      rows.focus(rows.indexOf(control), column);
    } else if (key === "Enter") {
      if (control.matches("button, a, [type=file]") || (shiftKey && control.matches("textarea"))) return;
      const isBegun = rows.all[index].cells.slice(1).some(Boolean) || rows.shape.held.length === 1;
      if (shiftKey || index < rows.all.length - 1) rows.focus(index + (shiftKey ? -1 : 1), column);
      else if (isBegun && !rows.shape.isFixed) actions.add();
    } else if (down && leavesText(control, key)) {
      rows.focus(index + down, column);
    } else if (right && leavesText(control, key)) {
      moveSideways(control, right);
    } else {
      return;
    }
    event.preventDefault();
  });
}
