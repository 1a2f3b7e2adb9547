// Choosing a document's labels: the likely ones by number, any other by name.

import { byId, choice, DIGITS, keyCap, labelName, make } from "./elements.js";
import { Finder } from "./finder.js";
import { badges } from "./reading.js";
import { answerInWords, counted, question } from "./words.js";

const IN_DOUBT = 0.25;
const [choices, allLabels, none] = ["choices", "all-labels", "none"].map(byId);
const relax = byId("relax").querySelector("input");

export class Picker {
  skipped = "Skipped";
  hasLists = true;
  finder = new Finder(this);

  /** `screen` gives `isList` and its `reading`, and takes `changed()` and `decide()`. */
  constructor(screen) {
    this.screen = screen;
    relax.addEventListener("change", () => this.#draw());
    allLabels.addEventListener("toggle", () => this.#drawAll());
    none.addEventListener("click", () => this.#answer(false));
  }

  show(scheme, card, answer) {
    Object.assign(this, { scheme, card, suggestion: scheme.current(card.suggestion), chances: new Map(card.chances) });
    this.sources = card.sources.map(([name, labels]) => ({ name, labels: scheme.current(labels) }));
    this.ticked = new Set(scheme.current(answer.labels));
    this.saidNone = !this.ticked.size && (answer.saidNone ?? card.is_change);
    relax.checked = false;
    relax.checked = this.ticked.size > 0 && this.#unanswered().some((group) => !group.confirmed);
    this.#arrange();
    this.finder.close();
    this.#draw();
    this.#drawSources();
  }

  onlySkippedLeft(count) {
    return ["Only skipped documents are left for you", `You skipped ${counted(count, "document")}.`];
  }

  restoreSkipped() {
    this.screen.connection.add({ type: "restore-skipped" });
  }

  /** Whether choosing a label is the whole answer. */
  get decidesAtOnce() {
    const { isBinary, groups } = this.scheme;
    return isBinary || (groups.length === 1 && this.#isSingle(groups[0]));
  }

  get answer() {
    return { labels: [...this.ticked], saidNone: this.saidNone };
  }

  /** On a blind card, no tick is not yet an answer. */
  get #isOpen() {
    return this.card.blind && !this.ticked.size && !this.saidNone;
  }

  /** The labels on show. Those that the model may well have got wrong come first, the most doubtful leading. */
  get offered() {
    return [...this.#byDoubt([...this.chances.keys()]).filter((id) => this.#doubt(id) >= IN_DOUBT), ...this.rows];
  }

  inWords({ labels }) {
    return answerInWords(this.scheme, labels);
  }

  /** What stops these labels from being saved, if anything. */
  get objection() {
    if (this.finder.isAdding) return "The new label is still being added.";
    if (this.#isOpen && this.scheme.isBinary) return "This card has no suggestion. Answer Yes or No.";
    if (this.#isOpen && !none.hidden) return "This card has no suggestion. Choose a label, or “None applies”.";
    if (this.saidNone && !none.hidden) return undefined;
    const [group] = this.#unanswered();
    return group && `Choose one label${group.name && ` in “${group.name}”`}.`;
  }

  /** Returns whether the key meant something. */
  press(key) {
    const yes = this.scheme.isBinary ? { y: true, 1: true, n: false, 2: false }[key] : key === "-" && !none.hidden ? false : undefined;
    if (yes !== undefined) this.#answer(yes);
    if (yes !== undefined || this.scheme.isBinary) return yes !== undefined;
    if (this.hotkeys.has(key)) this.choose(this.hotkeys.get(key));
    return DIGITS.includes(key);
  }

  #isSingle(group) {
    return group.single && (group.confirmed || !relax.checked);
  }

  #unanswered() {
    const count = (group) => [...this.ticked].filter((id) => this.scheme.labels.get(id).group === group).length;
    return this.scheme.groups.filter((group) => this.#isSingle(group) && count(group) !== 1);
  }

  #doubt(id) {
    const chance = this.chances.get(id);
    if (chance === undefined) return 0;
    return this.suggestion.includes(id) ? 1 - chance : chance;
  }

  #byDoubt(ids) {
    return [...ids].sort((a, b) => this.#doubt(b) - this.#doubt(a));
  }

  /** Suggested labels, the sources' labels, then near misses. The digits go to those most likely to need a change. */
  #arrange() {
    const all = [...this.scheme.labels.keys()];
    // A short single choice keeps its order, so that fingers can learn it.
    const isFixed = this.decidesAtOnce && all.length <= DIGITS.length;
    const likely = [...this.chances.keys()];
    const suggested = [...likely.filter((id) => this.suggestion.includes(id)), ...this.suggestion];
    const said = this.sources.flatMap((source) => source.labels);
    const rest = all.length <= DIGITS.length || !likely.length ? all : [];
    const ranked = isFixed ? all : [...new Set([...suggested, ...said, ...likely, ...rest])].filter((id) => this.scheme.labels.has(id));
    const weight = (id) => this.#doubt(id) + (suggested.includes(id) ? 0.01 : said.includes(id) ? IN_DOUBT : 0);
    const numbered = new Set([...ranked].sort((a, b) => weight(b) - weight(a)).slice(0, DIGITS.length));
    this.rows = [...new Set([...ranked.filter((id) => numbered.has(id) || suggested.includes(id)), ...this.ticked])];
    this.hotkeys = new Map(this.rows.filter((id) => numbered.has(id)).map((id, place) => [DIGITS[place], id]));
  }

  #answer(yes) {
    this.ticked = new Set(yes ? this.scheme.labels.keys() : []);
    this.saidNone = !yes;
    this.screen.decide();
  }

  choose(id) {
    this.ticked = new Set(this.scheme.toggled([...this.ticked], id, (group) => this.#isSingle(group)));
    this.saidNone = false;
    if (this.decidesAtOnce) return this.screen.decide();
    if (!this.rows.includes(id)) {
      this.rows.push(id);
      choices.append(this.#row(id));
    }
    // In place, so that the focus stays where it is.
    for (const box of document.querySelectorAll(".choice input")) box.checked = this.ticked.has(Number(box.value));
    this.#drawTicked();
    if (!allLabels.open) choices.children[this.rows.indexOf(id)].scrollIntoView({ block: "nearest" });
    this.screen.changed();
  }

  #draw() {
    const { labels, isBinary, groups } = this.scheme;
    // In a list, the digits are the rows'.
    const digits = new Map(this.screen.isList ? [] : [...this.hotkeys].map(([digit, id]) => [id, digit]));
    choices.replaceChildren(...(isBinary ? this.#yesAndNo() : this.rows.map((id) => this.#row(id, digits.get(id)))));
    byId("answer-title").replaceChildren(...(isBinary ? question(this.scheme.names(labels.keys())[0]) : [this.decidesAtOnce ? "Choose one" : "Labels"]));
    none.hidden = !this.card.blind || isBinary || this.scheme.lacksChoice([]);
    this.finder.draw();
    byId("descriptions").parentElement.hidden = isBinary || ![...labels.values()].some((label) => label.description);
    byId("relax").hidden = !groups.some((group) => group.single && !group.confirmed);
    allLabels.hidden = labels.size <= this.rows.length;
    allLabels.querySelector("summary").textContent = `All ${labels.size.toLocaleString("en")} labels`;
    this.#drawAll();
    this.#drawTicked();
  }

  /** Beside the button, as a ticked row may have scrolled out of sight or lie under it. */
  #drawTicked() {
    none.ariaPressed = String(this.saidNone);
    byId("ticked").replaceChildren(...badges(this.scheme, this.ticked));
    byId("ticked").hidden = this.screen.isList || this.#isOpen || (this.decidesAtOnce && this.scheme.labels.size <= DIGITS.length);
  }

  /** Under the choices, so that those never move. */
  #drawSources() {
    const named = (ids) => this.scheme.names(ids).sort().join(", ");
    const lines = this.sources.map(({ name, labels }) => {
      const added = named(this.suggestion.filter((id) => !labels.includes(id)));
      const dropped = named(labels.filter((id) => !this.suggestion.includes(id)));
      const ours = added && dropped ? `has ${added}, not ${dropped}` : added ? `adds ${added}` : dropped && `drops ${dropped}`;
      const verdict = make("span", { className: ours ? "differs" : "" }, ours ? `Our suggestion ${ours}.` : "We agree.");
      return make("li", {}, make("bdi", { className: "source" }, name), " said ", make("bdi", {}, named(labels) || "that none applies"), ". ", verdict);
    });
    byId("sources").replaceChildren(...lines);
    byId("sources").hidden = !lines.length;
  }

  /** The sources whose labels pass the test. */
  #saidBy(test) {
    const names = this.sources.filter((source) => test(source.labels)).map((source) => source.name);
    return names.length > 0 && make("small", { className: "said" }, "said by ", make("bdi", {}, names.join(", ")));
  }

  #drawAll() {
    const ids = allLabels.open && !allLabels.hidden ? [...this.scheme.labels.keys()] : [];
    allLabels.querySelector("div").replaceChildren(...ids.map((id) => this.#row(id)));
  }

  #row(id, digit) {
    const label = this.scheme.labels.get(id);
    const words = make("span", { className: "words" }, labelName(label), label.description && make("small", { dir: "auto" }, label.description), this.#saidBy((said) => said.includes(id)));
    const parts = [words, this.#doubt(id) >= IN_DOUBT && make("span", { className: "badge warning" }, "in doubt"), this.#chance(id)];
    const choose = () => this.choose(id);
    const row = this.decidesAtOnce
      ? choice(digit, this.ticked.has(id), choose, ...parts)
      : make("label", { className: "choice" }, keyCap(digit), make("input", { type: "checkbox", value: id, checked: this.ticked.has(id), onchange: choose }), ...parts);
    row.title = label.description;
    for (const event of ["mousemove", "focusin"]) row.addEventListener(event, () => this.screen.reading.explain(id));
    return row;
  }

  #yesAndNo() {
    const [label] = this.scheme.labels.values();
    const yes = this.ticked.has(label.id);
    const words = (text, count, more) => make("span", { className: "words" }, make("span", { className: "name" }, text), more && make("small", { className: "whole", dir: "auto" }, more), this.#saidBy((said) => said.length === count));
    return [
      choice("Y", yes, () => this.#answer(true), words("Yes", 1, label.description), this.#chance(label.id)),
      choice("N", !yes && !this.#isOpen, () => this.#answer(false), words("No", 0, this.card.blind && "None applies")),
    ];
  }

  #chance(id) {
    if (!this.chances.has(id)) return null;
    const percent = Math.round(this.chances.get(id) * 100);
    return make("span", { className: "chance" }, percent < 1 ? "<1%" : percent > 99 ? ">99%" : `${percent}%`);
  }
}
