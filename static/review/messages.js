// What the screen says around the document: refusals, news, trouble, an empty queue, and the strip.

import { byId, make, sentence } from "./elements.js";
import { answerInWords, counted, emptyQueue, trouble } from "./words.js";

function say(id, words) {
  byId(id).replaceChildren(...[words].flat());
  byId(id).hidden = false;
}

export const tell = (news) => say("notice", news);
export const refuse = (cause) => say("refusal", cause);

/** What each source `said` of the document just answered, if its card had hidden that. */
export function reveal(scheme, { documentKey, labels }, said = []) {
  const words = (ids) => answerInWords(scheme, [...scheme.labels.keys()].filter((id) => scheme.current(ids).includes(id)));
  const view = ([name, ids]) => (words(ids) === words(labels) ? sentence` ${name} agrees.` : make("span", { className: "differs" }, ...sentence` ${name} said ${words(ids)}.`));
  if (said.length) say("revealed", [...sentence`On document ${documentKey}, you said ${words(labels)}.`, ...said.flatMap(view)]);
  else byId("revealed").hidden = true;
}

export function clearNews() {
  byId("refusal").hidden = byId("notice").hidden = true;
}

export function showTrouble(cause, unsent, isHeld) {
  byId("trouble-text").textContent = trouble(cause, unsent, isHeld);
  byId("sign-in-again").hidden = cause !== "signed-out";
  byId("trouble").hidden = false;
}

export function showProgress({ reviewed, waiting, note, empty, maybes, stop = "" }) {
  byId("trouble").hidden = true;
  byId("counts").textContent = `${reviewed.toLocaleString("en")} reviewed, ${waiting.toLocaleString("en")} waiting`;
  byId("queue-note").textContent = (!empty?.accepted && note) || "";
  if (byId("stop").textContent !== stop) byId("stop").textContent = stop;
  byId("maybes").hidden = !maybes;
  byId("maybes").textContent = `Decide ${counted(maybes ?? 0, "Maybe")}`;
}

/** With null, the desk is shown instead. A refusal stands beside the buttons whenever there are any. */
export function showEmpty(empty, answerer) {
  byId("desk").hidden = Boolean(empty);
  byId("empty").hidden = !empty;
  const home = byId(empty ? "empty" : "finish");
  if (byId("refusal").parentElement !== home) home.prepend(byId("refusal"));
  if (!empty) return;
  const [title, ...lines] = emptyQueue(empty, answerer);
  byId("empty").querySelector("h2").textContent = title;
  byId("empty-lines").replaceChildren(...lines.map((line) => make("p", {}, line)));
  for (const link of byId("empty").querySelectorAll("[data-when]")) link.hidden = link.dataset.when !== empty.state;
  byId("restore-skipped").hidden = !empty.skipped;
}

/** `last` has the cards of the last save or skip. "Saved" is said only once the server has said so. */
export function reportSaving(last, isSent, answerer) {
  const [{ key, answer, action } = {}, ...others] = last ?? [];
  const verb = isSent ? "Saved" : "Saving";
  let words = [];
  if (others.length) words = [`${verb} ${counted(last.length, "document")}`];
  else if (action?.type === "skip") words = [answerer.skipped, ...sentence` ${key}`];
  else if (action) words = [verb, ...sentence` ${key}: ${answerer.inWords(answer)}`];
  const line = make("span", {}, ...words);
  if (byId("last").textContent !== line.textContent) byId("last").replaceChildren(line);
  byId("undo").disabled = !last;
  byId("screen").dataset.saved = isSent;
}
