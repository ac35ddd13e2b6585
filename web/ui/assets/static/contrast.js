// Fills each [data-contrast] with what its group's failures have in common. That costs the server more
// than the page did, so it is asked for one group at a time, and only for those that have come into view.

/** How long an answer stands, even though its group has grown or shrunk. */
const shelfLife = 20_000;

/**
 * By address. A request that failed has no part, and is tried again when it has stood for its time.
 * @type {Map<string, { part?: Element, count?: string, time: number }>}
 */
const answers = new Map();
let busy = false;

/** @param {Document} page */
const placesIn = (page) => /** @type {HTMLElement[]} */ ([...page.querySelectorAll("[data-contrast]")]);

/** @param {HTMLElement} place */
function fill(place) {
  const part = answers.get(place.dataset.contrast ?? "")?.part;
  if (!part) return;
  place.replaceChildren(...part.cloneNode(true).childNodes);
  place.closest("[data-if-found]")?.toggleAttribute("hidden", !part.hasAttribute("data-found"));
}

/** @param {HTMLElement} place */
function isDue(place) {
  const answer = answers.get(place.dataset.contrast ?? "");
  const isOutdated = !answer || ((!answer.part || answer.count !== place.dataset.count) && performance.now() - answer.time > shelfLife);
  return isOutdated && place.getBoundingClientRect().top < 2 * innerHeight;
}

/** @param {string} address */
async function fetchPart(address) {
  try {
    const response = await fetch(address, { headers: { "Backstitch-Poll": "1" }, signal: AbortSignal.timeout(30_000) });
    return new DOMParser().parseFromString(await response.text(), "text/html").getElementById("contrast") ?? undefined;
  } catch {
    return undefined; // the link stays, and its page says what is wrong
  }
}

async function load() {
  if (busy) return;
  busy = true;
  for (let due; (due = placesIn(document).find(isDue)); ) {
    const { contrast: address = "", count } = due.dataset;
    const part = await fetchPart(address);
    answers.set(address, { part, count, time: performance.now() });
    for (const place of placesIn(document)) {
      if (place.dataset.contrast === address && !place.contains(document.activeElement)) fill(place);
    }
  }
  busy = false;
}

// A live update brings the links back. Filled in beforehand, they are no change.
document.addEventListener("live-update", (event) => {
  placesIn(/** @type {CustomEvent<Document>} */ (event).detail).forEach(fill);
  setTimeout(load);
});
addEventListener("scroll", load, { passive: true });
load();
