// Keeps Enter from adding a line break to a text that shows as one line. Shift and Enter adds one.

document.addEventListener("keydown", (event) => {
  const control = event.target;
  const isOneLine = control instanceof HTMLTextAreaElement && control.matches(".growing") && !control.value.includes("\n");
  if (isOneLine && event.key === "Enter" && !event.shiftKey && !event.isComposing) event.preventDefault();
});
