// The document's side of the desk: its reference, text, columns and highlights, and similar documents.

import { byId, make, sentence } from "./elements.js";
import { directionOf, drawText } from "./text.js";
import { counted } from "./words.js";

export class Reading {
  #labels = [];
  #explained;

  /** `labels` are those on offer, the most doubtful first. */
  show(scheme, card, labels) {
    Object.assign(this, { scheme, card });
    byId("document").dataset.documentId = card.key;
    byId("document").toggleAttribute("data-blind", card.blind);
    byId("document-name").replaceChildren(...sentence`Document ${card.key}`);
    byId("blind").hidden = !card.blind;
    byId("duplicates").hidden = !card.duplicates;
    byId("set-apart").hidden = card.audit;
    byId("duplicates").firstChild.textContent = `Also stands for ${counted(card.duplicates, "duplicate")}`;
    byId("columns").replaceChildren(...card.columns.map(column));
    byId("columns").hidden = !card.columns.length;
    drawReference(card.reference);
    this.#labels = [...new Set(labels)].filter((id) => card.highlights[id]);
    this.#explained = this.#labels.find((id) => card.highlights[id].length);
    this.draw();
  }

  explain(labelId) {
    if (!this.card?.highlights[labelId] || labelId === this.#explained) return;
    this.#explained = labelId;
    this.draw();
  }

  explainNext() {
    this.explain(this.#labels[(this.#labels.indexOf(this.#explained) + 1) % this.#labels.length]);
  }

  draw() {
    if (!this.card) return;
    const { text, highlights, reference } = this.card;
    const on = byId("highlighting").checked;
    const keywords = on ? this.scheme.keywords : [];
    drawText(byId("text"), text, (on && highlights[this.#explained]) || [], keywords);
    drawText(byId("title"), reference?.title ?? "", [], keywords, "span");
    byId("no-abstract").hidden = Boolean(text.trim()) || !reference;
    byId("legend-words").hidden = !on || !this.#explained;
    byId("legend-label").textContent = this.scheme.names([this.#explained]);
  }

  clear() {
    this.card = null;
    delete byId("document").dataset.documentId;
    delete byId("document").dataset.blind;
  }
}

const column = ([name, cell]) => make("div", {}, make("dt", { dir: "auto" }, name), make("dd", { className: "prose directed", dir: directionOf(cell) }, cell));

function drawReference(reference) {
  byId("reference").hidden = !reference;
  if (!reference) return;
  const { title, authors, journal, year, doi, link } = reference;
  const joined = (parts, gap) => parts.filter(Boolean).flatMap((part, place) => [place ? gap : "", make("bdi", {}, part)]);
  byId("title").hidden = !title;
  byId("authors").replaceChildren(...joined(authors, "; "));
  byId("published").replaceChildren(...joined([journal, year], ", "));
  Object.assign(byId("doi"), { hidden: !doi, href: link, textContent: `doi:${doi}` });
}

export function showSimilar(scheme, similar) {
  const item = ({ key, excerpt, labels }) =>
    make("li", {}, make("div", { className: "actions" }, make("bdi", {}, key), ...badges(scheme, labels)), make("p", { className: "hint", dir: directionOf(excerpt) }, `${excerpt}…`));
  byId("similar").hidden = !similar.length;
  byId("similar").querySelector("ul").replaceChildren(...similar.map(item));
}

export function badges(scheme, labelIds) {
  const found = scheme.names(labelIds).map((name) => make("bdi", { className: "badge accent" }, name));
  return found.length ? found : [make("span", { className: "badge" }, "None applies")];
}
