// Keeps the [data-live] parts of a page up to date, by fetching the page again.

const interval = 3000;
const control = /** @type {HTMLElement} */ (document.getElementById("live"));
const [state, toggle] = control.children;
let paused = false;

/**
 * Makes part like fresh, but leaves the focused element and its ancestors in place.
 * @param {Element} part
 * @param {Element} fresh
 */
function patch(part, fresh) {
  // A diagram takes the focus to be moved, and must go on showing what happens.
  if (part.isEqualNode(fresh) || (part === document.activeElement && !part.matches(".diagram-view"))) return;
  const held = [...part.children].find((child) => child.contains(document.activeElement));
  if (!held) {
    part.replaceChildren(...fresh.childNodes);
    return;
  }
  const twin = held.id
    ? [...fresh.children].find((child) => child.id === held.id)
    : fresh.children[[...part.children].indexOf(held)];
  const [nodes, freshNodes] = [[...part.childNodes], [...fresh.childNodes]];
  if (twin?.tagName !== held.tagName) return;
  for (const node of nodes) if (node !== held) node.remove();
  held.before(...freshNodes.slice(0, freshNodes.indexOf(twin)));
  held.after(...freshNodes.slice(freshNodes.indexOf(twin) + 1));
  patch(held, twin);
}

/**
 * Patches a part, and keeps what the reader has opened, scrolled or selected in it.
 * @param {Element} part
 * @param {Element} fresh
 */
function update(part, fresh) {
  const selection = getSelection();
  if (selection && !selection.isCollapsed && part.contains(selection.anchorNode)) return;
  const unnamed = [...part.querySelectorAll("details")].filter((fold) => !fold.id);
  for (const fold of fresh.querySelectorAll("details")) {
    const shown = fold.id ? document.getElementById(fold.id) : unnamed.shift();
    if (shown) fold.open = shown.hasAttribute("open");
  }
  const views = () => [...part.querySelectorAll(".diagram-view, .table, .sheet-rows")];
  const scrolled = views().map((view) => ({ left: view.scrollLeft, top: view.scrollTop }));
  patch(part, fresh);
  views().forEach((view, i) => view.scrollTo(scrolled[i]));
}

/**
 * Gives fresh forms this page's token, so that both halves of a double click are still the same form.
 * @param {Document} fresh
 */
function keepPageToken(fresh) {
  const token = document.querySelector('[name="_page"]')?.getAttribute("value") ?? "";
  for (const field of fresh.querySelectorAll('[name="_page"]')) field.setAttribute("value", token);
}

/** @param {string} text */
function say(text) {
  if (state.textContent !== text) state.textContent = text;
  control.toggleAttribute("data-on", text === "Live");
}

/** @returns {Promise<boolean>} Whether there is more to come. */
async function poll() {
  const response = await fetch(control.dataset.source ?? "", {
    headers: { "Backstitch-Poll": "1" },
    signal: AbortSignal.timeout(30_000),
  });
  if (!response.ok) throw new Error(response.statusText);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (paused) return true;
  if (response.redirected) {
    say("Signed out. Reload to go on.");
    return true;
  }
  say("Live");
  keepPageToken(page);
  document.dispatchEvent(new CustomEvent("live-update", { detail: page })); // for scripts that add to a live part
  let behind = false;
  for (const part of document.querySelectorAll("[data-live]")) {
    const fresh = page.getElementById(part.id) ?? page.createElement("div");
    const wanted = fresh.textContent;
    update(part, fresh);
    behind ||= part.textContent !== wanted;
  }
  return behind || page.getElementById("live") !== null;
}

async function tick() {
  const began = performance.now();
  try {
    if (!paused && !document.hidden && !(await poll())) {
      say("Up to date");
      return;
    }
  } catch {
    say("No answer. Trying again…");
  }
  // A slow server is asked less often.
  setTimeout(tick, Math.max(interval, Math.min(5 * (performance.now() - began), 30_000)));
}

toggle.addEventListener("click", () => {
  paused = !paused;
  toggle.textContent = paused ? "Resume" : "Pause";
  say(paused ? "Paused" : "Live");
});
control.hidden = false;
say("Live");
setTimeout(tick, interval);
