// The search box: finding any label by a few letters, and for a lead, adding one.

import { post } from "./connection.js";
import { byId, labelName, make, sentence } from "./elements.js";
import { asLatin } from "./layouts.js";
import { clearNews, refuse } from "./messages.js";

const [search, matchList] = ["search", "matches"].map(byId);
const { addLabel } = byId("screen").dataset;

export class Finder {
  isAdding = false;
  #options = [];
  #active = -1;

  /** `picker` gives its `scheme`, `card`, `chances` and `ticked`, and takes `choose(id)`. */
  constructor(picker) {
    this.picker = picker;
    search.addEventListener("input", () => this.#find());
    search.addEventListener("blur", () => this.close());
  }

  draw() {
    const { isBinary } = this.picker.scheme;
    byId("finder").hidden = isBinary && !addLabel;
    search.placeholder = isBinary ? "Add another label" : `Type to find ${addLabel ? "or add a" : "any"} label`;
  }

  /** Called as a key goes down, so that the browser types that very key into the box. */
  start(key) {
    if (!this.picker.scheme.isBinary || key === "/") search.focus({ preventScroll: true });
  }

  close() {
    search.value = "";
    this.#find();
  }

  move(step) {
    this.#active = (Math.max(this.#active + step, -1) + this.#options.length) % this.#options.length || 0;
    this.#drawOptions();
  }

  choose() {
    const option = this.#options[this.#active];
    if (!option) return;
    search.blur();
    option.choose();
  }

  #find() {
    const { scheme, chances, ticked } = this.picker;
    const typed = search.value.trim();
    // Someone with a Russian layout need not change it to find an English label.
    const tries = typed && !scheme.isBinary ? [typed, asLatin(typed)] : [];
    const labels = tries.map((query) => scheme.find(query, chances)).find((found) => found.length) ?? [];
    this.#options = labels.map((label) => ({
      parts: [make("span", { className: "words" }, labelName(label), label.description && make("small", { dir: "auto" }, label.description)), ticked.has(label.id) && make("span", { className: "badge accent" }, "ticked")],
      choose: () => this.picker.choose(label.id),
    }));
    if (addLabel && typed && !scheme.hasName(typed)) {
      this.#options.push({ parts: [make("span", {}, ...sentence`Add the label “${typed}”`), !labels.length && make("kbd", { ariaHidden: "true" }, "↓")], choose: () => this.#add(typed) });
    }
    // Never the new label by itself, or a slip and Enter would make one.
    this.#active = labels.length ? 0 : -1;
    this.#drawOptions();
  }

  async #add(name) {
    const { card, screen } = this.picker;
    this.isAdding = true;
    const { reply, detail } = await post(addLabel, new URLSearchParams({ name }));
    this.isAdding = false;
    if (!reply) return refuse(detail ?? "The server did not confirm the new label. Try again.");
    clearNews();
    screen.adopt(reply.scheme);
    if (screen.card === card) this.picker.choose(reply.id);
  }

  #drawOptions() {
    const items = this.#options.map(({ parts }, place) => {
      const onmousedown = (event) => {
        event.preventDefault();
        this.#active = place;
        this.choose();
      };
      return make("li", { id: `match-${place}`, role: "option", ariaSelected: String(place === this.#active), onmousedown }, ...parts);
    });
    const nothing = make("li", { role: "option", ariaDisabled: "true", className: "muted" }, addLabel ? "That label is already here." : "No label matches. To propose one, flag the document and write a note.");
    matchList.replaceChildren(...(items.length ? items : [nothing]));
    matchList.hidden = !search.value.trim();
    search.ariaExpanded = String(!matchList.hidden);
    search.setAttribute("aria-activedescendant", items[this.#active]?.id ?? "");
    items[this.#active]?.scrollIntoView({ block: "nearest" });
  }
}
