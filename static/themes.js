// The themes' tick boxes, and the buttons that need some ticked.

const form = document.getElementById("themes");
const all = document.getElementById("tick-all");
const boxes = [...document.querySelectorAll("input[name=ticked]")];

function update() {
  const ticked = boxes.filter((box) => box.checked).length;
  all.checked = ticked === boxes.length;
  all.indeterminate = ticked > 0 && !all.checked;
  for (const button of form.querySelectorAll("[data-needs]")) button.disabled = ticked < Number(button.dataset.needs);
}

if (all) {
  form.addEventListener("change", ({ target }) => {
    if (target === all) for (const box of boxes) box.checked = all.checked;
    update();
  });
  addEventListener("pageshow", update);
  update();
}
