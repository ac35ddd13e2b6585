// The rows of a grid. All of them are the text of one hidden control, which is what is sent, kept and filled in.
// The cells that are shown have no names, and only edit that text. A row gets its element when it is first shown.

/**
 * @typedef {import("./fill.js").Control} Control
 * @typedef {import("./worked-out.js").Notes} Notes
 * @typedef {string | [string]} Cell A list of one is spelt as the server spells a value.
 *
 * @typedef {object} Row
 * @property {Cell[]} cells
 * @property {Record<string, string>} notes
 * @property {HTMLTableRowElement} [element]
 *
 * @typedef {object} Shape
 * @property {{ key: string, columns: { key: string, type: string }[] }} table
 * @property {string[]} held
 * @property {boolean} isFixed
 * @property {string} lastKey
 */

/** @type {(within: ParentNode, selector: string) => HTMLElement} */
export const part = (within, selector) => /** @type {HTMLElement} */ (within.querySelector(selector));

/** @type {(cell: Cell) => string} */
export const textIn = (cell) => (typeof cell === "string" ? cell : cell[0]);

/** @type {(cell: Element) => Control | null} */
const holderIn = (cell) => cell.querySelector("input[type=text], textarea, select");

/** @type {(cell: Element) => HTMLElement | null} */
export const controlIn = (cell) => cell.querySelector("input:not([hidden], [type=checkbox]), textarea, select, button:not(.link)");

let lastId = 0;

export class Rows {
  /** @type {Row[]} */
  all = [];
  /** The first that is shown. */
  from = 0;
  /** @type {WeakMap<Element, Row>} */
  #byElement = new WeakMap();

  /** @param {HTMLElement} grid */
  constructor(grid) {
    this.grid = grid;
    this.control = /** @type {HTMLTextAreaElement} */ (part(grid, "[data-grid-text]"));
    this.body = part(grid, "tbody");
    this.pageRows = Number(grid.dataset.pageRows);
    /** @type {Shape} */
    this.shape = JSON.parse(grid.dataset.shape ?? "");
    this.#adopt();
    this.control.addEventListener("filled", () => this.load());
    this.control.addEventListener("noted", (event) => this.#note(/** @type {CustomEvent} */ (event).detail));
  }

  /** Takes over the rows that the page came with, and whatever has been typed or put back since. */
  #adopt() {
    const { defaultValue, value } = this.control;
    /** @type {Notes} */
    const notes = JSON.parse(this.grid.dataset.notes ?? "");
    this.grid.removeAttribute("data-notes");
    this.all = parse(defaultValue).map((cells, i) => ({ cells, notes: notes[i] }));
    const shown = [...this.body.querySelectorAll("tr")];
    this.from = Number(shown[0]?.dataset.row ?? 0);
    for (const element of shown) this.#attach(this.all[Number(element.dataset.row)], element);
    if (value !== defaultValue) this.load();
    else for (const cell of this.body.querySelectorAll("td[data-edited]")) this.#read(cell);
    this.show(this.from);
    if (value !== defaultValue || this.control.value !== value) setTimeout(() => this.save()); // once the others listen
  }

  /** Takes the rows from the control, which something else has filled. */
  load() {
    const unchanged = new Map(this.all.map((row) => [JSON.stringify(row.cells), row]));
    this.all = parse(this.control.value).map((cells) => {
      const row = unchanged.get(JSON.stringify(cells));
      unchanged.delete(JSON.stringify(cells));
      return row ?? { cells, notes: {} };
    });
    const kept = new Set(this.all.map(({ element }) => element));
    for (const element of this.body.querySelectorAll("tr")) if (!kept.has(element)) element.remove();
    this.show(this.from);
  }

  save() {
    const text = JSON.stringify({ _columns: this.shape.held, _rows: this.all.map(({ cells }) => cells) });
    this.control.value = this.all.length > 0 ? text : "";
    this.control.dispatchEvent(new Event("input", { bubbles: true }));
  }

  /**
   * Shows the page that has a row. Rows that were shown before stay hidden, since a file may be on its way to one.
   * @param {number} index
   */
  show(index) {
    this.from = Math.floor(Math.max(Math.min(index, this.all.length - 1), 0) / this.pageRows) * this.pageRows;
    const page = this.all.slice(this.from, this.from + this.pageRows);
    const elements = page.map((row) => row.element ?? this.#make(row));
    for (const element of this.body.querySelectorAll("tr")) element.hidden = !elements.includes(element);
    elements.forEach((element, i) => {
      if (this.body.children[i] !== element) this.body.insertBefore(element, this.body.children[i] ?? null);
      element.hidden = false;
      this.#label(page[i], this.from + i);
      this.#showNotes(page[i]);
    });
    this.grid.dispatchEvent(new Event("shown"));
  }

  /**
   * @param {number} index
   * @param {string} [column] Without one, it is the first after the row key.
   */
  focus(index, column) {
    if (!this.all[index]) return;
    if (index < this.from || index >= this.from + this.pageRows) this.show(index);
    const key = column ?? this.shape.held[1] ?? this.shape.held[0];
    const cell = this.all[index].element?.querySelector(`[data-column="${CSS.escape(key)}"]`);
    const control = cell && controlIn(cell);
    control?.focus();
    if (control instanceof HTMLInputElement || control instanceof HTMLTextAreaElement) control.select();
  }

  /** @param {Element} within Something in a row. */
  indexOf(within) {
    const row = this.#byElement.get(within.closest("tr") ?? within);
    return row ? this.all.indexOf(row) : -1;
  }

  /** @param {number} index */
  titleOf(index) {
    const key = textIn(this.all[index].cells[0]).trim();
    return key ? this.grid.dataset.rowTitle + key : `row number ${index + 1}`;
  }

  /**
   * @param {number} index
   * @param {string} column
   * @param {string} reading
   */
  settle(index, column, reading) {
    const row = this.all[index];
    row.cells[this.shape.held.indexOf(column)] = [reading];
    row.notes[column] = "";
    const holder = holderIn(part(/** @type {Element} */ (row.element), `[data-column="${CSS.escape(column)}"]`));
    if (holder) holder.value = reading;
    this.#showNotes(row);
    this.save();
  }

  /** @param {Row} row */
  #make(row) {
    const pattern = /** @type {HTMLTemplateElement} */ (part(this.grid, "template"));
    const element = /** @type {HTMLTableRowElement} */ (document.importNode(part(pattern.content, "tr"), true));
    this.body.append(element);
    this.#attach(row, element);
    for (const cell of element.querySelectorAll("td[data-edited]")) {
      const holder = /** @type {Control} */ (holderIn(cell));
      holder.value = textIn(row.cells[this.#placeOf(cell)]);
      if (holder.hidden && holder.value) holder.dispatchEvent(new Event("filled")); // for files.js
    }
    return element;
  }

  /**
   * @param {Row} row
   * @param {HTMLTableRowElement} element
   */
  #attach(row, element) {
    row.element = element;
    this.#byElement.set(element, row);
    for (const each of element.querySelectorAll("[id], [name]")) {
      each.removeAttribute("id");
      each.removeAttribute("name");
    }
    for (const label of element.querySelectorAll("label[for], script")) label.remove();
    for (const button of element.querySelectorAll(".grid-tools button")) Object.assign(button, { type: "button", tabIndex: -1 });
    for (const cell of element.querySelectorAll("td[data-edited]")) {
      part(cell, ".cell-note").id = `cell-note-${++lastId}`;
      controlIn(cell)?.setAttribute("aria-describedby", `cell-note-${lastId}`);
    }
    element.addEventListener("input", ({ target }) => {
      const cell = /** @type {Element} */ (target).closest("td");
      if (!cell || !this.#read(cell)) return;
      row.notes[cell.dataset.column ?? ""] = withoutFault(row.notes[cell.dataset.column ?? ""]);
      cell.toggleAttribute("data-typing", true);
      this.#label(row, this.all.indexOf(row));
      this.#showNotes(row);
    });
    element.addEventListener("focusout", ({ target }) => /** @type {Element} */ (target).closest("td")?.removeAttribute("data-typing"));
  }

  /** @param {Element} cell */
  #placeOf(cell) {
    return this.shape.held.indexOf(cell.getAttribute("data-column") ?? "");
  }

  /**
   * @param {Element} cell
   * @returns {boolean} Whether it has changed.
   */
  #read(cell) {
    const [row, holder, place] = [this.all[this.indexOf(cell)], holderIn(cell), this.#placeOf(cell)];
    if (!row || !holder || holder.value === textIn(row.cells[place]).replace(/\r\n?/g, "\n")) return false;
    row.cells[place] = holder.value;
    this.save();
    return true;
  }

  /**
   * @param {Row} row
   * @param {number} index
   */
  #label(row, index) {
    const [headings, title] = [this.grid.querySelectorAll("thead th"), this.titleOf(index)];
    for (const cell of row.element?.cells ?? []) {
      if (!cell.hasAttribute("data-edited")) continue;
      const label = `${headings[cell.cellIndex].getAttribute("data-title")}, ${title}`;
      controlIn(cell)?.setAttribute("aria-label", label);
      cell.querySelector(".file-control")?.setAttribute("data-label", label);
      cell.querySelector("[data-remove]")?.setAttribute("aria-label", `Remove: ${label}`);
    }
    for (const button of row.element?.querySelectorAll(".grid-tools button") ?? []) {
      button.setAttribute("aria-label", `${button.getAttribute("title")}: ${title}`);
    }
  }

  /**
   * A fault that only the server's refusal knows of stays until its cell is edited.
   * @param {Notes | undefined | null} notes Without them, what was worked out no longer holds.
   */
  #note(notes) {
    this.grid.toggleAttribute("data-stale", notes?.length !== this.all.length);
    if (notes?.length !== this.all.length) return;
    this.all.forEach((row, i) => {
      const refused = Object.entries(row.notes).filter(([, markup]) => markup.includes("<p class=\"field-fault\" data-refused"));
      row.notes = { ...notes[i], ...Object.fromEntries(refused) };
    });
    for (const row of this.all.slice(this.from, this.from + this.pageRows)) this.#showNotes(row);
    this.grid.dispatchEvent(new Event("shown"));
  }

  /** @param {Row} row */
  #showNotes(row) {
    for (const cell of row.element?.querySelectorAll("td[data-column]") ?? []) {
      const [note, column] = [part(cell, ".cell-note"), cell.getAttribute("data-column") ?? ""];
      const markup = row.notes[column] ?? "";
      if (shownNotes.get(note) === markup) continue;
      shownNotes.set(note, markup);
      note.innerHTML = markup; // which the server has made, with all text escaped
      if (this.shape.isFixed && column === this.shape.held[0]) note.textContent = textIn(row.cells[0]);
      for (const button of note.querySelectorAll("button")) button.type = "button";
      if (!cell.hasAttribute("data-edited")) continue;
      if (isFault(markup)) controlIn(cell)?.setAttribute("aria-invalid", "true");
      else controlIn(cell)?.removeAttribute("aria-invalid");
    }
  }
}

/** @type {WeakMap<Element, string>} */
const shownNotes = new WeakMap();

/** @type {(text: string) => Cell[][]} */
const parse = (text) => (text ? JSON.parse(text)._rows : []);

/** @type {(markup: string) => boolean} */
export const isFault = (markup) => markup.includes('<p class="field-fault"');

/** @type {(markup?: string) => string} */
const withoutFault = (markup = "") => (isFault(markup) ? "" : markup);
