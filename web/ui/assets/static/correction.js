// Shows the plan of a correction while its values are typed. Nothing is stored until the form is sent.

import { textOf } from "./worked-out.js";

const pause = 300;

const form = /** @type {HTMLFormElement} */ (document.querySelector("form.correction"));
const cost = /** @type {HTMLElement} */ (document.getElementById("cost"));
const outline = /** @type {HTMLElement} */ (document.getElementById("outline"));

let timer = 0;
let loading = new AbortController();

/** @param {AbortSignal} signal */
async function showPlan(signal) {
  try {
    const response = await fetch(form.dataset.previewAt ?? "", {
      method: "POST",
      headers: { "Backstitch-Poll": "1" },
      body: textOf(form),
      redirect: "error",
      signal,
    });
    const answer = new DOMParser().parseFromString(await response.text(), "text/html");
    const fresh = answer.getElementById("outline");
    if (!fresh) throw new Error("The sign-in has ended, or the server is in trouble.");
    const view = outline.querySelector(".diagram-view");
    const scrolled = { left: view?.scrollLeft, top: view?.scrollTop };
    cost.textContent = answer.getElementById("cost")?.textContent ?? "";
    outline.replaceChildren(...fresh.childNodes);
    outline.querySelector(".diagram-view")?.scrollTo(scrolled);
    outline.removeAttribute("aria-busy");
  } catch {
    // The outline stays dimmed, since it is not that of these values.
    if (!signal.aborted) cost.textContent = "The plan for these values could not be fetched. Proposing it will show it.";
  }
}

form.addEventListener("input", () => {
  loading.abort();
  loading = new AbortController();
  outline.setAttribute("aria-busy", "true");
  clearTimeout(timer);
  timer = window.setTimeout(showPlan, pause, loading.signal);
});
