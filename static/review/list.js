// The list view: short documents under their suggestion. A row's digit gives it the model's next guess.

import { breakable, byId, DIGITS, keyCap, make, sentence } from "./elements.js";
import { badges } from "./reading.js";
import { drawText } from "./text.js";
import { answerInWords, counted } from "./words.js";

const GUESSES = 4;
const same = (some, others) => some.length === others.length && some.every((id) => others.includes(id));

export class List {
  #rows = new Map();

  /** `screen` gives `answerTo(card)`, and takes `tap(card)` and `relabel(card, labels)`. */
  constructor(screen) {
    this.screen = screen;
  }

  show(scheme, cards) {
    this.scheme = scheme;
    this.#rows = new Map(cards.map((card, place) => [card, this.#row(card, DIGITS[place])]));
    const groups = new Map();
    for (const [card, row] of this.#rows) {
      const name = answerInWords(scheme, scheme.current(card.suggestion));
      groups.set(name, [...(groups.get(name) ?? []), row]);
    }
    const heading = (name) => (scheme.isBinary ? sentence`${scheme.names(scheme.labels.keys())[0]}: ${name}` : sentence`${name}`);
    const section = ([name, rows]) => [make("div", { className: "heading" }, make("h3", {}, ...heading(name)), make("span", { className: "hint" }, "If not, change to")), make("ul", {}, ...rows)];
    byId("rows").replaceChildren(...[...groups].flatMap(section));
    byId("document-name").textContent = counted(cards.length, "document");
    byId("blind").hidden = byId("duplicates").hidden = true;
  }

  /** In place, so that the focus stays where it is. */
  update(current) {
    for (const [card, row] of this.#rows) {
      const { labels, flagged, note } = this.screen.answerTo(card);
      const isChanged = !same(this.scheme.current(labels), this.scheme.current(card.suggestion));
      const marks = [flagged && "Flagged", note && "Note", card.duplicates && counted(card.duplicates, "duplicate")].filter(Boolean);
      const given = this.scheme.isBinary ? [make("span", { className: "badge accent" }, answerInWords(this.scheme, labels))] : badges(this.scheme, labels);
      row.ariaCurrent = String(card === current);
      row.classList.toggle("changed", isChanged);
      row.querySelector(".marks").replaceChildren(...(isChanged ? given : []), ...marks.map((mark) => make("span", { className: "badge warning" }, mark)));
      row.querySelector("button bdi").replaceChildren(...breakable(answerInWords(this.scheme, this.#nextGuess(card))));
    }
  }

  reveal(card) {
    this.#rows.get(card).scrollIntoView({ block: "nearest" });
  }

  /** Returns whether the key meant something. */
  press(key) {
    const card = [...this.#rows.keys()][DIGITS.indexOf(key)];
    if (card) this.screen.relabel(card, this.#nextGuess(card));
    return DIGITS.includes(key);
  }

  /** After the last guess comes the suggestion again. */
  #nextGuess(card) {
    const suggestion = this.scheme.current(card.suggestion);
    const doubt = ([id, chance]) => (suggestion.includes(id) ? 1 - chance : chance);
    const chances = this.scheme.isBinary ? [[...this.scheme.labels.keys(), 0]] : card.chances.filter(([id]) => this.scheme.labels.has(id));
    const others = chances.sort((a, b) => doubt(b) - doubt(a)).map(([id]) => this.scheme.toggled(suggestion, id, (group) => group.single));
    const guesses = [suggestion, ...others.filter((labels) => !same(labels, suggestion))].slice(0, GUESSES);
    const labels = this.scheme.current(this.screen.answerTo(card).labels);
    return guesses[(guesses.findIndex((guess) => same(guess, labels)) + 1) % guesses.length];
  }

  #row(card, digit) {
    const text = make("div", { className: "prose text" });
    drawText(text, card.text, [], byId("highlighting").checked ? this.scheme.keywords : []);
    const columns = card.columns.map(([name, cell]) => make("span", {}, ...sentence`${name}: ${cell}`));
    const body = make("div", { className: "body", onclick: () => this.screen.tap(card) }, text, columns.length > 0 && make("div", { className: "hint cells" }, ...columns), make("div", { className: "marks" }));
    const guess = make("button", { className: "small guess", onclick: () => this.press(digit) }, keyCap(digit), make("span", { className: "visually-hidden" }, "Change to "), make("bdi"));
    const row = make("li", {}, body, guess);
    row.dataset.documentId = card.key;
    return row;
  }
}
