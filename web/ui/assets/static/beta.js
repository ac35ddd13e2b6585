// Re-ranks the candidates of an incident while β is moved or typed. The preview follows the best of
// them, if that is the advice and the operator has not chosen a remedy.

import { parseBeta, rank } from "./score.js";

const form = /** @type {HTMLFormElement} */ (document.querySelector("form.beta"));
const list = /** @type {HTMLElement} */ (document.querySelector(".ranking"));
const chart = /** @type {SVGElement} */ (form.querySelector(".score-chart"));
const [slider, typed, was] = ["slider", "beta", "was"].map(
  (name) => /** @type {HTMLInputElement} */ (form.elements.namedItem(name)),
);
const [left, top, width, height] = (chart.dataset.plot ?? "").split(" ").map(Number);

/** @returns {import("./score.js").Fraction} */
function fraction(text = "") {
  const [part, whole] = text.split("/");
  return [BigInt(part), BigInt(whole)];
}

const candidates = [...list.querySelectorAll("li")].map((row) => ({
  row,
  covered: fraction(row.dataset.covered),
  kept: fraction(row.dataset.kept),
  feasible: "feasible" in row.dataset,
  distance: Number(row.dataset.distance),
}));

/** @param {string} text */
function show(text) {
  const beta = parseBeta(text);
  if (!beta) return;
  const ranked = rank(candidates, beta);
  ranked.forEach(({ row, score, distance }, i) => {
    row.hidden = i >= Number(list.dataset.shown);
    const figure = row.querySelector(".figures > :last-child");
    figure?.querySelector("span")?.replaceChildren((Math.round(score * 1000) / 1000).toFixed(3));
    figure?.querySelector("rect")?.setAttribute("width", `${100 * score}%`);
    chart.querySelector(`[data-distance="${distance}"]`)?.setAttribute("cy", String(top + (1 - score) * height));
  });
  const x = left + Math.min(Number(text) / Number(slider.max), 1) * width;
  chart.querySelector(".cursor")?.setAttribute("transform", `translate(${x} 0)`);
  if (ranked.some(({ row }, i) => list.children[i] !== row)) list.append(...ranked.map(({ row }) => row));
  if (crown(ranked[0].row) && "leads" in form.dataset) followLeader(text);
  for (const link of document.querySelectorAll("a[data-preview]")) {
    link.setAttribute("href", withBeta(link.getAttribute("href") ?? "", text));
  }
}

/**
 * Moves the badge of the best choice, and tells a screen reader.
 * @param {HTMLElement} row
 * @returns {boolean} Whether the badge has moved.
 */
function crown(row) {
  const badge = document.getElementById("best");
  if (!badge || row.contains(badge)) return false;
  row.querySelector("h3")?.append(" ", badge);
  document.getElementById("leader")?.replaceChildren(`${row.querySelector("a")?.textContent} now leads.`);
  return true;
}

/** The request for the preview of the latest leader. */
let loading = new AbortController();

/**
 * Replaces the preview with the one that the server gives for a β. Until it has come, nothing can be proposed.
 * @param {string} beta
 */
async function followLeader(beta) {
  loading.abort();
  loading = new AbortController();
  const { signal } = loading;
  const preview = /** @type {HTMLElement} */ (document.getElementById("preview"));
  preview.setAttribute("aria-busy", "true");
  preview.querySelector("form button")?.setAttribute("disabled", "");
  try {
    const response = await fetch(withBeta(form.action, beta), { headers: { "Backstitch-Poll": "1" }, signal });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    const fresh = page.getElementById("preview");
    if (!fresh) throw new Error("The incident is resolved, or the sign-in has ended.");
    const view = preview.querySelector(".diagram-view");
    const scrolled = { left: view?.scrollLeft, top: view?.scrollTop };
    preview.replaceWith(fresh);
    fresh.querySelector(".diagram-view")?.scrollTo(scrolled);
    markPreviewed(page.querySelector(".ranking li:has([aria-current])")?.getAttribute("data-distance"));
  } catch {
    if (!signal.aborted) form.requestSubmit(); // the page that comes says what is wrong
  }
}

/** @param {string | null | undefined} distance That of the candidate in the preview. */
function markPreviewed(distance) {
  for (const { row } of candidates) {
    const link = row.querySelector("a[data-preview]");
    if (row.dataset.distance === distance) link?.setAttribute("aria-current", "true");
    else link?.removeAttribute("aria-current");
  }
}

/**
 * @param {string} address
 * @param {string} beta
 */
function withBeta(address, beta) {
  const url = new URL(address, location.href);
  url.searchParams.delete("slider");
  url.searchParams.delete("was");
  url.searchParams.set("beta", beta);
  return url.href;
}

slider.addEventListener("input", () => show((typed.value = slider.value)));
typed.addEventListener("input", () => {
  if (parseBeta(typed.value.trim())) slider.value = typed.value.trim();
  show(typed.value.trim());
});
typed.addEventListener("change", () => {
  const beta = typed.value.trim();
  if (parseBeta(beta)) history.replaceState(null, "", withBeta(location.href, beta));
});
was.disabled = true; // the typed value now follows the slider, so it always counts

slider.addEventListener("change", () => {
  // Only the server can rank the candidates that it did not send.
  if (!("complete" in list.dataset)) form.requestSubmit();
  else history.replaceState(null, "", withBeta(location.href, slider.value));
});
