// The keyboard. Letters find a label, so commands use Enter, arrows and signs.

import { byId } from "./elements.js";
import { shortcutOf } from "./layouts.js";

const BUTTONS = { ArrowLeft: "undo", ArrowRight: "skip", "!": "flag", "#": "add-note", "*": "highlighting", ",": "descriptions", "=": "lists", "?": "show-keys" };
const STEPS = { ArrowDown: 1, ArrowUp: -1 };

export function listenToKeys(screen) {
  document.addEventListener("keydown", (event) => {
    // Safari sends the Enter that confirms an input method's word after the word has ended, as key code 229.
    if (byId("keys").open || event.isComposing || (event.key === "Enter" && event.keyCode === 229)) return;
    const handler = { search: inSearch, note: inNote }[event.target.id] ?? onPage;
    if (handler(shortcutOf(event), event, screen)) event.preventDefault();
  });
}

function inSearch(key, { target, repeat }, screen) {
  if (key in STEPS) screen.answerer.finder.move(STEPS[key]);
  else if (key === "Escape") target.blur();
  else if (key !== "Enter") return false;
  else if (target.value.trim()) screen.answerer.finder.choose();
  else if (!repeat) screen.save();
  return true;
}

function inNote(key, event, screen) {
  const saves = key === "Enter" && (event.ctrlKey || event.metaKey);
  if (!saves && key !== "Escape") return false;
  event.target.blur();
  if (saves) screen.save();
  return true;
}

function onPage(key, event, screen) {
  if (key === "Enter") {
    if (event.target.closest("a, button, summary")) return false;
    // A key that is held down must not accept documents unread.
    if (!event.repeat) screen.save();
    return true;
  }
  const isCharacter = [...key].length === 1;
  const isChord = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
  if (isChord || (isCharacter ? !byId("character-keys").checked : event.shiftKey)) return false;
  if (key in BUTTONS) {
    const button = byId(BUTTONS[key]);
    if (!event.repeat && (screen.card || !byId("desk").contains(button))) button.click();
    return true;
  }
  if (screen.isList && key in STEPS) {
    screen.step(STEPS[key]);
    return true;
  }
  if (!screen.card || event.repeat) return false;
  if (key === ".") {
    screen.reading.explainNext();
    return true;
  }
  if (isCharacter && ((screen.isList && screen.list.press(key)) || screen.answerer.press(key))) return true;
  // "Dead" and "Process" begin an accented letter or an input method's word.
  if (/^(\p{L}|\/|Dead|Process)$/u.test(key)) screen.answerer.finder?.start(key);
  return key === "/";
}
