// The keyboard. Letters always find a label, so commands use Enter, arrows and signs.

import { byId } from "./elements.js";

const BUTTONS = { ArrowLeft: "undo", ArrowRight: "skip", "!": "flag", "#": "add-note", "*": "highlighting", "?": "show-keys" };

export function listenToKeys(screen) {
  document.addEventListener("keydown", (event) => {
    // Safari sends the Enter that confirms an input method's word after the word has ended, as key code 229.
    if (byId("keys").open || event.isComposing || (event.key === "Enter" && event.keyCode === 229)) return;
    const handler = { search: inSearch, note: inNote }[event.target.id] ?? onPage;
    if (handler(event, screen)) event.preventDefault();
  });
}

function inSearch(event, screen) {
  const { key, target } = event;
  if (key === "ArrowDown" || key === "ArrowUp") screen.picker.moveMatch(key === "ArrowDown" ? 1 : -1);
  else if (key === "Escape") target.blur();
  else if (key !== "Enter") return false;
  else if (target.value.trim()) screen.picker.chooseMatch();
  else if (!event.repeat) screen.save();
  return true;
}

function inNote(event, screen) {
  const saves = event.key === "Enter" && (event.ctrlKey || event.metaKey);
  if (!saves && event.key !== "Escape") return false;
  event.target.blur();
  if (saves) screen.save();
  return true;
}

function onPage(event, screen) {
  const { key } = event;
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
  if (!screen.card || event.repeat) return false;
  if (key === ".") {
    screen.explainNext();
    return true;
  }
  if (isCharacter && screen.picker.press(key)) return true;
  // "Dead" and "Process" begin an accented letter or an input method's word.
  if (/^(\p{L}|\/|Dead|Process)$/u.test(key)) screen.picker.startSearch();
  return key === "/";
}
