// Opens the review screen, and ties it to the mouse, the keyboard and the window.

import { Store } from "./connection.js";
import { byId } from "./elements.js";
import { listenToKeys } from "./keys.js";
import { Screen } from "./screen.js";

export function start(Answerer) {
  const screen = new Screen(Answerer);

  const clicks = {
    save: () => screen.save(),
    skip: () => screen.skip(),
    undo: () => screen.undo(),
    lists: () => screen.toggleLists(),
    maybes: () => screen.recallMaybes(),
    flag() {
      byId("flag").ariaPressed = String(!screen.answer.flagged);
      screen.changed();
    },
    "add-note"() {
      byId("note-field").hidden = false;
      byId("note").focus();
    },
    "set-apart"() {
      screen.send("set-apart", screen.card);
      screen.card.duplicates = 0;
      byId("duplicates").hidden = true;
    },
    "restore-skipped": () => screen.answerer.restoreSkipped(),
    "show-keys": () => byId("keys").showModal(),
  };
  for (const [id, handler] of Object.entries(clicks)) byId(id).addEventListener("click", handler);
  byId("note").addEventListener("input", () => screen.card && screen.changed());

  // After a click with the mouse, Enter should still save, not press the same thing again.
  byId("screen").addEventListener("click", (event) => event.detail && event.target.closest("a, button, summary")?.blur(), true);

  // The second half of a double click would land on the next document, unread.
  let clickedOn;
  function stopLateClick(event) {
    if (event.detail <= 1) clickedOn = screen.shownFirst;
    else if (clickedOn !== screen.shownFirst && byId("desk").contains(event.target)) {
      event.preventDefault();
      event.stopPropagation();
    }
  }
  byId("screen").addEventListener("click", stopLateClick, true);

  const preferences = new Store("gainsay");
  for (const box of ["highlighting", "descriptions", "character-keys"].map(byId)) {
    box.checked = preferences.get(box.id) ?? box.defaultChecked;
    box.addEventListener("change", () => preferences.set(box.id, box.checked));
  }
  byId("highlighting").addEventListener("change", () => (screen.isList ? screen.drawDocuments() : screen.reading.draw()));

  for (const event of ["keydown", "pointermove", "pointerdown", "scroll"]) addEventListener(event, () => screen.wake(), { capture: true, passive: true });
  for (const event of ["online", "focus"]) addEventListener(event, () => screen.connection.syncIn(0));
  // Another window has had an action saved, perhaps on the document that this one shows.
  addEventListener("storage", ({ key, newValue }) => newValue === null && key?.startsWith(`${screen.store.prefix}action:`) && screen.connection.syncIn(0));
  addEventListener("pagehide", () => screen.card && screen.connection.leave({ ...screen.request(), wanted: 1, in_lists: false }));
  listenToKeys(screen);

  const asked = new URLSearchParams(location.search);
  history.replaceState(null, "", location.pathname);
  screen.reopen = Number(asked.get("document")?.match(/^\d{1,15}$/)) || null;
  if (asked.has("maybes")) screen.recallMaybes();
  screen.connection.syncIn(0);
}
