// Sends a file as soon as it is chosen or dropped, and puts the server's record of it into the control's hidden text.
// From there on it is like anything that is typed. A form that is submitted meanwhile waits for its files.

/** @type {Map<HTMLElement, { stop: AbortController, attached: Promise<boolean> }>} The uploads under way, by control. */
const uploads = new Map();

/** @type {(within: ParentNode, selector: string) => HTMLElement} */
const part = (within, selector) => /** @type {HTMLElement} */ (within.querySelector(selector));

/** @type {(control: HTMLElement) => HTMLInputElement} */
const textOf = (control) => /** @type {HTMLInputElement} */ (part(control, "input[type=text]"));

/** @type {(event: Event) => HTMLElement | null} */
const controlAt = ({ target }) => (target instanceof Element ? target.closest(".file-control") : null);

/**
 * @param {HTMLElement} control
 * @param {string} text
 */
function say(control, text, isFault = false) {
  const state = part(control, ".file-state");
  state.textContent = text;
  state.classList.toggle("field-fault", isFault);
}

/**
 * Returns what the server shows of a file. It uses XMLHttpRequest, since fetch tells nothing of an upload's progress.
 * @param {HTMLElement} control
 * @param {File | string} file A new one, or the text of one that is stored.
 * @param {AbortSignal} [signal]
 * @returns {Promise<HTMLElement>}
 */
function send(control, file, signal) {
  const [own, body] = [new FormData(textOf(control).form ?? undefined), new FormData()];
  for (const name of ["_csrf", "_writer"]) body.set(name, own.get(name) ?? "");
  body.set("label", control.dataset.label ?? "");
  body.set(file instanceof File ? "_choose.value" : "value", file);

  const request = new XMLHttpRequest();
  const progress = /** @type {HTMLProgressElement} */ (part(control, "progress"));
  request.upload.addEventListener("progress", ({ loaded, total }) => (progress.value = total ? loaded / total : 0));
  signal?.addEventListener("abort", () => request.abort());
  request.open("POST", control.dataset.filesAt ?? "");
  request.setRequestHeader("Backstitch-Poll", "1");
  request.responseType = "document";
  request.send(body);
  return new Promise((resolve, reject) => {
    request.addEventListener("loadend", () => {
      const answer = request.responseXML?.querySelector("[data-value]");
      if (answer instanceof HTMLElement) resolve(answer);
      else reject(new Error(whyNot(request.status)));
    });
  });
}

/** @param {number} status */
function whyNot(status) {
  if (status === 401) return "Your sign-in has expired. Sign in again in another tab, and choose it again.";
  if (status === 413) return "It is too large for a proxy in front of the server.";
  return "It could not be read, or did not reach the server. Choose it again.";
}

/**
 * @param {HTMLElement} control
 * @param {HTMLElement} [answer] Without one, the control shows no file.
 */
function show(control, answer) {
  /** @type {(selector: string) => Node[]} */
  const contents = (selector) => (answer ? [...part(answer, selector).childNodes] : []);
  part(control, "[data-link]").replaceChildren(...contents("[data-link]"));
  part(control, ".file-held").hidden = !answer;
  const place = document.querySelector(`[data-view-of="${CSS.escape(textOf(control).name)}"]`);
  if (answer?.querySelector("details") && place) document.querySelector(".viewer [open]")?.removeAttribute("open");
  place?.replaceChildren(...contents("[data-view]"));
}

/**
 * @param {HTMLElement} control
 * @param {HTMLElement} [answer] Without one, the control is emptied.
 */
function hold(control, answer) {
  show(control, answer);
  control.parentElement?.querySelector(":scope > .field-fault")?.replaceChildren();
  part(control, "input[type=file]").removeAttribute("aria-invalid");
  textOf(control).value = answer?.dataset.value ?? "";
  textOf(control).dispatchEvent(new Event("input", { bubbles: true }));
}

/**
 * @param {HTMLElement} control
 * @param {File} file
 * @param {AbortSignal} signal
 * @returns {Promise<boolean>} Whether the control now holds it. If not, it holds what it did before.
 */
async function attach(control, file, signal) {
  try {
    if (file.size > Number(control.dataset.maxBytes)) throw new Error(control.dataset.tooLarge);
    say(control, `Uploading “${file.name}”…`);
    const answer = await send(control, file, signal);
    const { fault } = answer.dataset;
    if (!fault) hold(control, answer);
    say(control, fault || `“${file.name}” is attached.`, Boolean(fault));
    return !fault;
  } catch (error) {
    if (!signal.aborted) say(control, `“${file.name}” was not attached. ${/** @type {Error} */ (error).message}`, true);
    return false;
  }
}

/**
 * @param {HTMLElement} control
 * @param {File[]} files
 */
async function upload(control, files) {
  if (files.length !== 1) return say(control, `“${control.dataset.label}” takes one file.`, true);
  uploads.get(control)?.stop.abort();
  const stop = new AbortController();
  const attached = attach(control, files[0], stop.signal);
  uploads.set(control, { stop, attached });
  part(control, "progress").removeAttribute("value");
  part(control, ".file-progress").hidden = false;
  await attached;
  if (uploads.get(control)?.stop !== stop) return;
  uploads.delete(control);
  part(control, ".file-progress").hidden = true;
}

/** @param {Event} event */
function choose(event) {
  const [control, input] = [controlAt(event), /** @type {HTMLInputElement} */ (event.target)];
  if (!control || !input.files?.length) return;
  upload(control, [...input.files]);
  input.value = "";
}

/** @param {Event} event */
function press(event) {
  const [control, button] = [controlAt(event), /** @type {Element} */ (event.target)];
  if (!control || !button.matches("[data-cancel], [data-remove]")) return;
  if (button.matches("[data-remove]")) {
    hold(control);
    say(control, "The file is removed.");
  } else {
    uploads.get(control)?.stop.abort();
    say(control, "The upload is cancelled.");
  }
  part(control, "input[type=file]").focus();
}

/**
 * Shows a file that fill.js has put into a control, as from another tab.
 * @param {Event} event
 */
async function showFilled(event) {
  const control = controlAt(event);
  if (!control || event.target !== textOf(control)) return;
  const { value } = textOf(control);
  show(control);
  say(control, "");
  if (!value) return;
  const answer = await send(control, value).catch(() => undefined);
  if (textOf(control).value !== value) return;
  if (answer) return show(control, answer);
  part(control, "[data-link]").textContent = "A file that cannot be shown just now";
  part(control, ".file-held").hidden = false;
}

/**
 * Takes a file that is dragged to a control, or anywhere on a page that shows just one.
 * The browser would else leave the form to show the file.
 * @param {DragEvent} event
 */
function drag(event) {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  const all = /** @type {HTMLElement[]} */ ([...document.querySelectorAll(".file-control")]);
  const shown = all.filter((control) => control.checkVisibility());
  const aim = controlAt(event) ?? (shown.length === 1 ? shown[0] : null);
  for (const control of all) control.toggleAttribute("data-aimed-at", control === aim && event.type === "dragover");
  event.dataTransfer.dropEffect = aim ? "copy" : "none";
  if (aim && event.type === "drop") upload(aim, [...event.dataTransfer.files]);
}

/** @param {SubmitEvent} event */
async function awaitUploads(event) {
  const form = /** @type {HTMLFormElement} */ (event.target);
  const awaited = [...uploads].filter(([control]) => form.contains(control));
  if (awaited.length === 0) {
    if (form.querySelector(".file-control")) form.enctype = "application/x-www-form-urlencoded";
    return;
  }
  event.preventDefault();
  event.stopPropagation();
  for (const [control] of awaited) say(control, "The form is sent as soon as this file has arrived.");
  const attached = await Promise.all(awaited.map(([, { attached }]) => attached));
  if (attached.every(Boolean)) form.requestSubmit(event.submitter);
}

document.addEventListener("change", choose);
document.addEventListener("click", press);
document.addEventListener("filled", showFilled, true);
document.addEventListener("submit", awaitUploads, true);
document.addEventListener("dragover", drag);
document.addEventListener("dragleave", drag);
document.addEventListener("drop", drag);
window.addEventListener("beforeunload", (event) => uploads.size > 0 && event.preventDefault());
