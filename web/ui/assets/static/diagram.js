// Scrolls a diagram that does not fit to the activity that matters most.

for (const view of document.querySelectorAll(".diagram-view")) {
  const node = ['[data-mark^="failed"]', '[data-mark="running"]', '[data-mark="ready"]', '[data-mark$="redo"]']
    .map((selector) => view.querySelector(selector))
    .find(Boolean);
  if (node) {
    const [box, frame] = [node.getBoundingClientRect(), view.getBoundingClientRect()];
    view.scrollBy(box.x - frame.x - (frame.width - box.width) / 2, box.y - frame.y - (frame.height - box.height) / 2);
  }
}
