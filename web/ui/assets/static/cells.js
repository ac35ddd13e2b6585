// Makes a table whose cells are links one stop for Tab, in which the arrow keys move.

/** @type {Record<string, [number, number] | undefined>} */
const moves = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

/**
 * Returns the nearest link in a direction, past any cell that has none.
 * @param {HTMLTableCellElement} from
 * @param {[number, number]} move
 */
function linkBeyond(from, [down, right]) {
  const rows = from.closest("table")?.rows;
  const row = /** @type {HTMLTableRowElement} */ (from.parentElement).rowIndex;
  for (let steps = 1; ; steps++) {
    const cell = rows?.[row + steps * down]?.cells[from.cellIndex + steps * right];
    const link = cell?.querySelector("a");
    if (!cell || link) return link;
  }
}

for (const body of document.querySelectorAll("tbody")) {
  let stop = body.querySelector("a.cell");
  if (!stop) continue;
  for (const link of body.querySelectorAll("a:not([tabindex])")) link.setAttribute("tabindex", "-1");
  stop.removeAttribute("tabindex");

  body.addEventListener("focusin", (event) => {
    stop?.setAttribute("tabindex", "-1");
    stop = /** @type {Element} */ (event.target);
    stop.removeAttribute("tabindex");
  });
  body.addEventListener("keydown", (event) => {
    const cell = /** @type {Element} */ (event.target).closest("td, th");
    const move = moves[event.key];
    if (!move || event.altKey || event.metaKey || !(cell instanceof HTMLTableCellElement)) return;
    event.preventDefault();
    linkBeyond(cell, move)?.focus();
  });
}
