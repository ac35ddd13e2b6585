// Keeps the page of a batch that is previewing or running current, and the form for a new one consistent.

const pause = 700;

/** @param {ParentNode} page */
const isRunning = (page) => page.querySelector("[data-running]") !== null;

/** @param {ParentNode} page */
const isPreviewing = (page) => page.querySelector("[data-status=previewing]") !== null;

/**
 * Copies the parts that have changed. One that holds the focus waits for the end.
 * @param {Document} fresh
 */
function update(fresh) {
  for (const part of document.querySelectorAll("[data-batch-part]")) {
    const next = fresh.getElementById(part.id);
    if (!next || next.innerHTML === part.innerHTML) continue;
    if (!part.contains(document.activeElement) || !isRunning(fresh)) part.replaceChildren(...next.childNodes);
  }
}

async function followProgress() {
  for (let running = isRunning(document), wait = pause; running; ) {
    await new Promise((resolve) => setTimeout(resolve, wait));
    try {
      const asked = performance.now();
      const response = await fetch(location.href);
      if (response.redirected) return; // the sign-in has expired
      if (!response.ok) continue;
      const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
      if (isPreviewing(document) && !isPreviewing(fresh)) return location.assign(location.pathname); // for its forms
      update(fresh);
      running = isRunning(fresh);
      if (!running) document.getElementById("batch-brake")?.remove();
      wait = Math.max(pause, 3 * (performance.now() - asked)); // a large batch takes a while to count
    } catch {
      // The batch outlasts a restart of the server, so the page keeps asking.
    }
  }
}

/** A task belongs to its process, so choosing another process lets go of it. */
function forgetTasksWithProcess() {
  document.querySelector(".batch-form [name=definition]")?.addEventListener("change", () => {
    for (const select of document.querySelectorAll(".batch-form select:is([name=activity], [name=to])")) {
      if (select instanceof HTMLSelectElement) select.value = "";
    }
  });
}

forgetTasksWithProcess();
await followProgress();
