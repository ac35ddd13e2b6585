// Has the server read the rows that are pasted, chosen or dropped for a grid, and shows what it read.
// They enter the grid only by a button under that.

import { part } from "./grid-rows.js";
import { textOf } from "./worked-out.js";

const pause = 300;

export class PastePanel {
  #timer = 0;
  #asking = new AbortController();

  /** @param {import("./grid-rows.js").Rows} rows */
  constructor(rows) {
    this.rows = rows;
    this.panel = /** @type {HTMLDetailsElement} */ (part(rows.grid, ".grid-paste"));
    this.text = /** @type {HTMLTextAreaElement} */ (part(this.panel, "textarea"));
    this.file = /** @type {HTMLInputElement} */ (part(this.panel, "[type=file]"));
    this.reading = part(this.panel, "[data-reading]");

    for (const type of ["input", "filled"]) {
      this.text.addEventListener(type, (event) => (event.isTrusted || type === "filled") && this.#readSoon());
    }
    this.reading.addEventListener("change", () => this.press("read"));
    this.file.addEventListener("change", () => this.#readFile(this.file.files?.[0]));
    rows.body.addEventListener("paste", (event) => this.#pasteIntoCell(event));
    for (const type of /** @type {const} */ (["dragover", "drop"])) this.panel.addEventListener(type, (event) => this.#drag(event));
    if (this.text.value !== this.text.defaultValue) this.#readSoon();
  }

  #readSoon() {
    this.#asking.abort();
    this.reading.replaceChildren();
    clearTimeout(this.#timer);
    this.#timer = window.setTimeout(() => this.press("read"), pause);
  }

  /** @param {File} [file] */
  #readFile(file) {
    this.file.value = "";
    const limit = Number(this.file.dataset.maxBytes);
    if (file && file.size > 2 * limit) this.#fail(`The file is over the limit of ${limit >> 20} MB. Bring its rows in parts.`);
    else if (file) this.press("read", { [this.file.name]: file });
  }

  /** @param {DragEvent} event */
  #drag(event) {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.type === "drop") this.#readFile(event.dataTransfer.files[0]);
  }

  /**
   * Takes a block of cells. One cell, which a spreadsheet ends with a line break, is pasted as any text is.
   * @param {ClipboardEvent} event
   */
  async #pasteIntoCell(event) {
    const text = event.clipboardData?.getData("text/plain") ?? "";
    const cell = /** @type {Element} */ (event.target).closest("td");
    if (!cell || !/[\t\n]/.test(text.replace(/\r?\n$/, ""))) return;
    event.preventDefault();
    this.#hold(text);
    this.reading.replaceChildren();
    await this.press("read", { [`_into.${this.rows.control.name}`]: `${this.rows.indexOf(cell)} ${cell.dataset.column}` });
    this.reading.querySelector("button")?.focus();
  }

  /** @param {string} text */
  #hold(text) {
    this.text.value = text;
    this.text.dispatchEvent(new Event("input", { bubbles: true }));
  }

  /** @param {string} text */
  #fail(text) {
    const notice = Object.assign(document.createElement("div"), { className: "notice", role: "alert", textContent: text });
    notice.dataset.tone = "danger";
    this.reading.querySelector(":scope > .notice")?.remove();
    this.reading.prepend(notice);
  }

  /**
   * @param {string} button
   * @param {Record<string, string | File>} [more] Further fields to send.
   */
  async press(button, more = {}) {
    this.#asking.abort();
    const { signal } = (this.#asking = new AbortController());
    const { control, grid } = this.rows;
    const [body, sent] = [new FormData(), control.value];
    for (const [name, value] of textOf(/** @type {HTMLFormElement} */ (control.form))) {
      if (["_csrf", "_writer", this.text.name].includes(name) || name.endsWith(control.name)) body.set(name, value);
    }
    const fields = { shape: grid.dataset.shape ?? "", [`_press.${control.name}`]: button, ...more };
    for (const [name, value] of Object.entries(fields)) body.set(name, value);
    this.panel.open = true;
    try {
      const response = await fetch("/files/rows", { method: "POST", headers: { "Backstitch-Poll": "1" }, body, redirect: "error", signal });
      const answer = part(new DOMParser().parseFromString(await response.text(), "text/html"), "[data-reading]");
      if (!answer) return this.#fail(whyNot(response.status));
      if (control.value !== sent) await this.press(button, more); // a cell was edited meanwhile
      else this.#show(answer, button !== "read");
    } catch {
      if (!signal.aborted) this.#fail(whyNot(0));
    }
  }

  /**
   * @param {HTMLElement} answer
   * @param {boolean} isLast Whether the button was one that ends the pasting.
   */
  #show(answer, isLast) {
    const { pasted = "", rows = "" } = answer.dataset;
    const focused = this.reading.querySelector("input:focus");
    this.reading.replaceChildren(...answer.childNodes);
    for (const input of this.reading.querySelectorAll("input")) {
      if (focused instanceof HTMLInputElement && input.name === focused.name && input.value === focused.value) input.focus();
    }
    for (const button of this.reading.querySelectorAll("button")) button.type = "button";
    if (pasted !== this.text.value) this.#hold(pasted);
    if (!isLast || pasted) return;
    this.rows.control.value = rows;
    this.rows.load();
    this.rows.save();
    this.panel.open = false;
    part(this.panel, "summary").focus();
  }
}

/** @param {number} status */
function whyNot(status) {
  if (status === 401) return "Your sign-in has expired. Sign in again in another tab, and try again.";
  if (status === 413) return "It is too large. Bring the rows in parts.";
  return "The rows did not reach the server. Try again.";
}
