// The import preview. Changes go to the server one at a time and in order, and it is redrawn only after
// the last, so that a control never jumps back under someone's hands.

const RETRY_MS = 1000;
const preview = document.getElementById("preview");
const waiting = [];
// Each change names the state that it was made from: the one shown, or the one that the last change left.
let seen;

async function sendAll() {
  while (waiting.length) {
    try {
      await htmx.ajax("post", location.pathname, { source: preview, values: { ...waiting[0], seen } });
      waiting.shift();
    } catch {
      await new Promise((resume) => setTimeout(resume, RETRY_MS));
    }
  }
}

preview.addEventListener("input", ({ target }) => {
  const { setting, subject = "" } = target.dataset;
  const last = waiting.at(-1);
  const isIdle = !last;
  // Nothing is imported but what has been shown.
  document.getElementById("start").disabled = true;
  // The first is already on its way.
  if (waiting.length > 1 && last.setting === setting && last.subject === subject) waiting.pop();
  waiting.push({ setting, subject, value: target.value });
  if (!isIdle) return;
  seen = preview.querySelector("[name=seen]").value;
  sendAll();
});

preview.addEventListener("htmx:beforeSwap", ({ detail }) => {
  seen = detail.xhr.getResponseHeader("Import-Version");
  // A refusal is shown at once. The changes behind it were made without knowing of it.
  if (!seen) waiting.length = 1;
  if (waiting.length > 1) detail.shouldSwap = false;
});

preview.disabled = false;
