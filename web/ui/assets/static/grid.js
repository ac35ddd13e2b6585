// Makes the buttons of a grid work without sending its form, and leads links to cells that are not shown yet.

import { followKeys } from "./grid-keys.js";
import { PastePanel } from "./grid-paste.js";
import { isFault, part, Rows, textIn } from "./grid-rows.js";

/** @type {(n: number, noun: string) => string} */
const count = (n, noun) => `${n} ${noun}${n === 1 ? "" : "s"}`;

/** @type {(label: string, action: () => void) => HTMLButtonElement} */
function linkButton(label, action) {
  const button = Object.assign(document.createElement("button"), { type: "button", className: "link", textContent: label });
  button.addEventListener("click", action);
  return button;
}

class Grid {
  /** @param {HTMLElement} element */
  constructor(element) {
    this.element = element;
    this.state = part(element, ".grid-state");
    this.pages = /** @type {HTMLSelectElement} */ (part(element, ".grid-pager select"));
    this.rows = new Rows(element);
    this.paste = new PastePanel(this.rows);

    part(element, ":scope > button[hidden]").remove();
    for (const button of element.querySelectorAll("button[name^='_press.']")) button.setAttribute("type", "button");
    this.pages.removeAttribute("name");
    this.pages.addEventListener("input", (event) => {
      event.stopPropagation(); // it is no edit
      this.rows.show(Number(this.pages.value));
    });
    element.addEventListener("click", (event) => this.#press(/** @type {Element} */ (event.target)));
    element.addEventListener("shown", () => this.#summarise());
    followKeys(this.rows, { add: () => this.#add(), move: (index, step) => this.#move(index, step) });
    this.#summarise();
  }

  /** @param {Element} target */
  #press(target) {
    const button = target.closest("button");
    if (!button || !(button.name.startsWith("_press.") || button.closest(".grid-tools"))) return;
    const [verb, , column, reading] = button.value.split(" ");
    const { rows } = this;
    const index = rows.indexOf(button);
    if (verb === "add") {
      this.#add();
    } else if (verb === "remove") {
      this.#remove(index);
    } else if (verb === "up" || verb === "down") {
      this.#move(index, verb === "up" ? -1 : 1);
      button.focus();
    } else if (verb === "previous" || verb === "next") {
      rows.show(rows.from + (verb === "next" ? rows.pageRows : -rows.pageRows));
      part(this.element, ".sheet-rows").scrollTo({ top: 0 });
    } else if (verb === "mean") {
      rows.settle(index, column, reading);
      rows.focus(index, column);
    } else {
      this.paste.press(button.value);
    }
  }

  /** @param {number} index The row that is to be in sight. */
  #changed(index) {
    this.rows.show(index);
    this.rows.save();
  }

  #add() {
    const { all, shape } = this.rows;
    if (all.length >= Number(this.element.dataset.maxRows)) {
      return this.state.replaceChildren(`A table has at most ${count(all.length, "row")}.`);
    }
    const isNumbered = shape.table.columns[0].type === "integer";
    const keys = all.map(({ cells }) => textIn(cells[0]).trim()).filter((key) => /^\d+$/.test(key));
    const last = keys.map(BigInt).reduce((a, b) => (a > b ? a : b), BigInt(shape.lastKey));
    all.push({ cells: shape.held.map((_, n) => (n === 0 && isNumbered ? String(last + 1n) : "")), notes: {} });
    this.#changed(all.length - 1);
    this.rows.focus(all.length - 1, isNumbered ? undefined : shape.held[0]);
  }

  /**
   * @param {number} index
   * @param {number} step
   */
  #move(index, step) {
    const { all } = this.rows;
    if (!all[index + step]) return;
    [all[index], all[index + step]] = [all[index + step], all[index]];
    this.#changed(index + step);
    this.state.replaceChildren(`Moved ${this.rows.titleOf(index + step)} to place ${index + step + 1}.`);
  }

  /** @param {number} index */
  #remove(index) {
    const title = this.rows.titleOf(index);
    const [row] = this.rows.all.splice(index, 1);
    row.element?.remove();
    this.#changed(index);
    const undo = linkButton("Put it back", () => {
      this.rows.all.splice(index, 0, row);
      this.#changed(index);
      this.state.replaceChildren();
      this.rows.focus(this.rows.all.indexOf(row));
    });
    this.state.replaceChildren(`Removed ${title}. `, undo);
    if (this.rows.all.length > 0) this.rows.focus(Math.min(index, this.rows.all.length - 1));
    else undo.focus();
  }

  /** Says how many rows there are, which are shown, and whether any others have faults. */
  #summarise() {
    const { all, from, pageRows } = this.rows;
    const labels = [];
    for (let first = 0; first < all.length; first += pageRows) {
      const hasFault = all.slice(first, first + pageRows).some(({ notes }) => Object.values(notes).some(isFault));
      labels.push(`Rows ${first + 1} to ${Math.min(first + pageRows, all.length)}${hasFault ? " (to be checked)" : ""}`);
    }
    if (labels.join() !== [...this.pages.options].map(({ text }) => text).join()) {
      this.pages.replaceChildren(...labels.map((label, page) => new Option(label, String(page * pageRows))));
    }
    this.pages.value = String(from);
    part(this.element, ".grid-pager").hidden = all.length <= pageRows;
    part(this.element, "[data-count]").textContent = count(all.length, "row");
  }

  /**
   * Goes to a cell by the name that the server has for it: value.lines[7].qty, or value.lines#3.qty in the third row.
   * @param {string} name
   * @returns {boolean} Whether it is one of this grid's.
   */
  goTo(name) {
    const { all, control } = this.rows;
    const [, key, number, column] = name.slice(control.name.length).match(/^(?:\[(.+)\]|#(\d+))\.(.+?)$/) ?? [];
    if (!name.startsWith(control.name) || !column) return false;
    this.element.closest("details")?.setAttribute("open", "");
    const index = number ? Number(number) - 1 : all.findIndex(({ cells }) => textIn(cells[0]).trim() === key);
    this.rows.focus(index, column);
    all[index]?.element?.scrollIntoView({ block: "center" });
    return true;
  }
}

const grids = [.../** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(".grid"))].map((element) => new Grid(element));

/** @param {string} hash */
function follow(hash) {
  const name = new URLSearchParams(hash.replace("#field-", "name=")).get("name") ?? "";
  return grids.some((grid) => grid.goTo(name));
}

document.addEventListener("click", (event) => {
  const link = /** @type {Element} */ (event.target).closest("a[href^='#field-']");
  if (link && follow(link.getAttribute("href") ?? "")) event.preventDefault();
});
follow(location.hash);
