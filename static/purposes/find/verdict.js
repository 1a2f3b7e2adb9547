// A screener's answer: Include, Exclude with or without a reason, or Maybe. It stands in for the picker.

import { byId, choice, DIGITS, keyCap, make } from "../../review/elements.js";
import { counted } from "../../review/words.js";

export class Verdict {
  skipped = "Maybe";
  offered = [];
  hasLists = false;

  /** `screen` takes `decide()` and `skip()`. */
  constructor(screen) {
    this.screen = screen;
    byId("skip").hidden = true;
    byId("skip").after(make("button", { id: "mark-duplicate", className: "small", onclick: () => this.press("d") }, "Duplicate ", keyCap("D")));
  }

  /** Nothing is chosen but the person's own answer, when they come back to it. */
  show(scheme, card, { labels, reason = "", isDecided = card.is_change }) {
    this.scheme = scheme;
    this.answer = { labels, reason, isDecided };
    const isExcluded = isDecided && !labels.length;
    const button = (key, name, pressed, onclick) => choice(key, pressed, onclick, make("span", { className: "words" }, make("bdi", { className: "name" }, name)));
    const reasons = [...new Set([...scheme.reasons, reason])].filter(Boolean);
    byId("choices").replaceChildren(
      button("I", "Include", isDecided && !isExcluded, () => this.press("i")),
      button("E", "Exclude", isExcluded && !reason, () => this.press("e")),
      button("M", "Maybe", false, () => this.press("m")),
      reasons.length ? make("h3", {}, "Or exclude for a reason") : "",
      ...reasons.map((each, place) => button(place < scheme.reasons.length && DIGITS[place], each, isExcluded && each === reason, () => this.#decide([], each))),
    );
    byId("save").hidden = !isDecided;
  }

  get objection() {
    return !this.answer.isDecided && "Choose Include, Exclude or Maybe.";
  }

  get objectionToSkip() {
    return this.screen.card.is_change && "An answer cannot become a Maybe. If in doubt, flag it for a lead.";
  }

  onlySkippedLeft(count) {
    return ["Only your Maybes are left", `You said Maybe to ${counted(count, "document")}.`];
  }

  restoreSkipped() {
    this.screen.recallMaybes();
  }

  inWords({ labels, reason }) {
    return labels.length ? "included" : `excluded${reason ? ` (${reason})` : ""}`;
  }

  /** Returns whether the key meant something. */
  press(key) {
    const reason = this.scheme.reasons[DIGITS.indexOf(key)];
    if (key === "i" || key === "y") this.#decide([...this.scheme.labels.keys()]);
    else if (key === "e" || key === "n" || reason) this.#decide([], reason);
    else if (key === "m") this.screen.skip();
    else if (key === "d") location.assign(`review/duplicate/${this.screen.card.id}`);
    else return false;
    return true;
  }

  #decide(labels, reason = "") {
    this.answer = { labels, reason, isDecided: true };
    this.screen.decide();
  }
}
