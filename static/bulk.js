// Tick boxes in Documents: all that are shown, a range with Shift, and the number on the button.

const form = document.getElementById("bulk");
const boxes = () => [...document.querySelectorAll("input[name=ticked]")];
const give = document.getElementById("give");
const allShown = document.getElementById("all-shown");
const allMatches = () => document.getElementById("all-matches");
let last = null;

function update() {
  const ticked = boxes().filter((box) => box.checked).length;
  const count = allMatches()?.checked ? Number(allMatches().dataset.count) : ticked;
  allShown.checked = ticked > 0 && ticked === boxes().length;
  allShown.indeterminate = ticked > 0 && !allShown.checked;
  give.textContent = `Give this label${count ? ` to ${count.toLocaleString("en")}` : ""}`;
  give.disabled = !count;
}

function follow({ target, shiftKey }) {
  if (target === allShown || target === allMatches()) {
    for (const box of boxes()) box.checked = target.checked;
  } else if (target.name === "ticked") {
    const [from, to] = [shiftKey && last ? last : target, target].map((box) => boxes().indexOf(box)).sort((a, b) => a - b);
    for (const box of boxes().slice(from, to + 1)) box.checked = target.checked;
    last = target;
  } else return;
  if (!target.checked && allMatches()) allMatches().checked = false;
  update();
}

if (allShown) {
  document.addEventListener("click", follow);
  document.addEventListener("htmx:afterSwap", () => {
    if (allMatches()?.checked) for (const box of boxes()) box.checked = true;
    update();
  });
  addEventListener("pageshow", update);
  // As one field, since a request may have only so many.
  form.addEventListener("formdata", ({ formData }) => formData.set("ticked", formData.getAll("ticked").join(" ")));
  form.addEventListener("submit", () => (give.disabled = true));
  update();
}
