// A lead's rulings by keyboard: finding a label, and the shortcuts of the adjudication queue.

const finder = document.getElementById("find-label");
const labels = [...document.querySelectorAll(".picker label")];
const nameOf = (label) => label.querySelector("bdi").textContent.toLowerCase();
// Safari sends the Enter that confirms an input method's word as key code 229.
const isComposing = (event) => event.isComposing || event.keyCode === 229;

function narrow() {
  const typed = finder.value.trim().toLowerCase();
  for (const label of labels) label.hidden = !nameOf(label).includes(typed);
}

finder?.addEventListener("input", narrow);
finder?.addEventListener("keydown", (event) => {
  const typed = finder.value.trim().toLowerCase();
  if (event.key !== "Enter" || isComposing(event) || !typed) return;
  event.preventDefault();
  const shown = labels.filter((label) => !label.hidden);
  const best = shown.find((label) => `/${nameOf(label)}`.endsWith(`/${typed}`)) ?? shown[0];
  if (!best) return;
  best.control.click();
  finder.value = "";
  narrow();
  best.scrollIntoView({ block: "nearest" });
});

// The keys work only while the focus is inside, so that they cannot get in a screen reader's way.
const area = document.querySelector("[data-shortcuts]");
let hasTicked = false;
area?.focus({ preventScroll: true });
area?.addEventListener("change", () => (hasTicked = true));
area?.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || event.defaultPrevented || isComposing(event)) return;
  if (event.key === "Escape") return area.focus();
  if (event.target.matches(event.key === "Enter" ? "a, button" : "select, input:not([type=checkbox], [type=radio])")) return;
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const control = [...area.querySelectorAll("[data-key]")].find((each) => each.dataset.key === key);
  // A stray Enter must not save an answer that neither the reviewers nor the lead gave.
  if (!control || ("afterTicking" in control.dataset && !hasTicked)) return;
  event.preventDefault();
  if (control === finder) control.focus();
  else control.click();
});

// A second key before the next page arrives would rule on the same document again.
let isLeaving = false;
area?.addEventListener("submit", (event) => {
  if (isLeaving) event.preventDefault();
  isLeaving = true;
});
addEventListener("pageshow", () => (isLeaving = false));
