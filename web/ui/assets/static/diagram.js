// Zooms and pans each diagram. Panning is the view's own scrolling, so the arrow keys and a finger need no help.
//
// A live update may replace a diagram at any time. So the zoom is kept in a stylesheet and not on
// the elements, and the listeners are on the document. live.js restores the scrolling.

const step = 1.25;
const largest = 3;
/** A diagram opens whole if that leaves it at least this large. Otherwise it opens at a readable size. */
const smallestWhole = 0.5;
const readable = 0.8;

const styles = new CSSStyleSheet();
document.adoptedStyleSheets.push(styles);
/** @type {Map<string, CSSStyleDeclaration>} */
const zooms = new Map();

/** @typedef {{ x: number, y: number }} Point */

/** One picture in its scrolling view. It is good until the next live update. */
class Sheet {
  /** @param {Element} element */
  constructor(element) {
    this.selector = `.diagram-sheet[data-sheet="${element.getAttribute("data-sheet")}"]`;
    this.view = /** @type {HTMLElement} */ (element.querySelector(".diagram-view"));
    this.picture = /** @type {SVGSVGElement} */ (element.querySelector(".picture"));
    this.size = this.picture.viewBox.baseVal;
  }

  /**
   * @param {EventTarget | null} target
   * @param {string} part The part of a sheet that the target must be in.
   */
  static around(target, part = ".diagram-view") {
    const element = target instanceof Element && target.closest(part)?.closest(".diagram-sheet");
    return element ? new Sheet(element) : null;
  }

  get scale() {
    return this.picture.getBoundingClientRect().width / this.size.width;
  }

  /** The scale at which all of the picture shows. */
  get whole() {
    const tallest = parseFloat(getComputedStyle(this.view).maxHeight);
    return Math.min(1, this.view.offsetWidth / this.size.width, (tallest - 1) / this.size.height);
  }

  /**
   * Sets the scale, and keeps one point of the window over the same part of the picture.
   * @param {number} scale
   * @param {Point} fixed
   */
  zoomTo(scale, fixed = middleOf(this.view)) {
    const before = this.picture.getBoundingClientRect();
    const least = this.whole;
    const width = this.size.width * Math.min(Math.max(scale, least), largest);
    this.rule.width = `${width}px`;
    this.rule.maxWidth = scale > least ? "none" : "100%"; // a whole picture stays whole in a narrower window
    const after = this.picture.getBoundingClientRect();
    const growth = after.width / before.width;
    this.view.scrollBy(
      after.x + (fixed.x - before.x) * growth - fixed.x,
      after.y + (fixed.y - before.y) * growth - fixed.y,
    );
  }

  get rule() {
    let rule = zooms.get(this.selector);
    if (!rule) {
      styles.insertRule(`${this.selector} .least { display: none; }`);
      styles.insertRule(`${this.selector} .picture {}`);
      rule = /** @type {CSSStyleRule} */ (styles.cssRules[0]).style;
      zooms.set(this.selector, rule);
    }
    return rule;
  }

  /** Shows all of the picture if that can be read, and else the activity that matters most. */
  open() {
    const across = Math.min(1, this.view.offsetWidth / this.size.width);
    this.zoomTo([this.whole, across].find((scale) => scale >= smallestWhole) ?? readable);
    const node = ['mark^="failed"', 'mark="running"', 'mark="ready"', 'mark$="redo"', "alarming", 'kind="start"']
      .map((attribute) => this.picture.querySelector(`[data-${attribute}]`))
      .find(Boolean);
    if (!node) return this.view.scrollTo(0, 0);
    const [wanted, middle] = [middleOf(node), middleOf(this.view)];
    this.view.scrollBy(wanted.x - middle.x, wanted.y - middle.y);
  }
}

/**
 * @param {Element} element
 * @returns {Point}
 */
function middleOf(element) {
  const box = element.getBoundingClientRect();
  return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
}

/** @type {Record<string, (sheet: Sheet) => void>} */
const commands = {
  in: (sheet) => sheet.zoomTo(sheet.scale * step),
  out: (sheet) => sheet.zoomTo(sheet.scale / step),
  fit: (sheet) => sheet.zoomTo(0),
  full: (sheet) => sheet.zoomTo(1),
};

/** @type {Record<string, string>} */
const keys = { "+": "in", "=": "in", "-": "out", 0: "fit", 1: "full" };

document.addEventListener("click", ({ target }) => {
  const sheet = Sheet.around(target, "[data-zoom]");
  if (sheet && target instanceof HTMLElement) commands[target.dataset.zoom ?? ""]?.(sheet);
});

document.addEventListener("keydown", (event) => {
  const sheet = Sheet.around(event.target, ".diagram-sheet");
  const command = commands[keys[event.key]];
  if (!sheet || !command || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  command(sheet);
});

// A pinch on a trackpad also arrives as the wheel with Ctrl. The plain wheel scrolls.
document.addEventListener(
  "wheel",
  (event) => {
    const sheet = (event.ctrlKey || event.metaKey) && Sheet.around(event.target);
    if (!sheet) return;
    event.preventDefault();
    const turn = Math.min(Math.max(-event.deltaY / 25, -1), 1);
    sheet.zoomTo(sheet.scale * step ** turn, { x: event.clientX, y: event.clientY });
  },
  { passive: false },
);

/** @type {Point & { selector: string } | null} */
let drag = null;

document.addEventListener("pointerdown", (event) => {
  const grabs = event.pointerType === "mouse" && event.button === 0;
  const sheet = grabs && Sheet.around(event.target, ".picture");
  drag = sheet ? { selector: sheet.selector, x: event.clientX, y: event.clientY } : null;
});

document.addEventListener("pointermove", (event) => {
  if (event.buttons !== 1) drag = null;
  if (!drag) return;
  document.querySelector(`${drag.selector} .diagram-view`)?.scrollBy(drag.x - event.clientX, drag.y - event.clientY);
  drag = { ...drag, x: event.clientX, y: event.clientY };
});

/** How far apart two fingers were when they last moved, or 0. */
let spread = 0;

/** @param {TouchEvent} event */
function pinch(event) {
  const sheet = event.touches.length === 2 && Sheet.around(event.target);
  if (!sheet) {
    spread = 0;
    return;
  }
  if (event.cancelable) event.preventDefault();
  const [a, b] = event.touches;
  const now = Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
  const between = { x: (a.clientX + b.clientX) / 2, y: (a.clientY + b.clientY) / 2 };
  if (spread > 0 && event.type === "touchmove") sheet.zoomTo((sheet.scale * now) / spread, between);
  spread = now;
}

document.addEventListener("touchstart", pinch, { passive: false });
document.addEventListener("touchmove", pinch, { passive: false });

for (const element of document.querySelectorAll(".diagram-sheet")) {
  const sheet = new Sheet(element);
  if (sheet.view.offsetWidth > 0) sheet.open();
}
