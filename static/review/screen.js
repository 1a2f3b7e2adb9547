// The review screen. The next documents are fetched ahead, so a key press waits for nothing.

import { Connection, Store } from "./connection.js";
import { byId, make } from "./elements.js";
import { listenToKeys } from "./keys.js";
import { Picker } from "./picker.js";
import { Scheme } from "./scheme.js";
import { drawText } from "./text.js";
import { answerInWords, counted, emptyQueue, trouble } from "./words.js";

const AHEAD = 3;
const RENEW_MS = 20_000;
const POLL_MS = 1000;
// Someone who has paused holds one document ahead; someone who has left lets them all run out.
const PAUSED_MS = 60_000;
const LEFT_MS = 5 * 60_000;
const UNDO_DEPTH = 50;

const { sync, user, store } = byId("screen").dataset;
const note = byId("note");

// Highlights are learnt just after the queue opens, so the first cards are fetched again.
const isComplete = (card) => !card.chances.length || Object.keys(card.evidence).length > 0;
// A change starts from the saved answer, and a blind reading from nothing that was ticked with hints.
const draftName = (card) => `draft:${card.id}${card.lease ? "" : ":change"}${card.blind ? ":blind" : ""}`;

class Screen {
  card = null;
  ahead = [];
  done = [];
  activeAt = Date.now();
  heldUntil = Infinity;
  reopen = Number(new URLSearchParams(location.search).get("document")?.match(/^\d{1,15}$/)) || null;
  store = new Store(store);
  connection = new Connection(sync, this.store, this);
  picker = new Picker(this);

  request() {
    const held = [this.card, ...this.ahead].filter((card) => card && isComplete(card));
    return {
      user: Number(user),
      wanted: 1 + (Date.now() - this.activeAt > PAUSED_MS ? 1 : AHEAD),
      shown: this.card?.lease ? this.card.id : null,
      have: held.map((card) => card.lease).filter(Boolean),
      reopen: this.reopen,
      scheme: this.scheme?.version,
    };
  }

  receive(reply, actions) {
    byId("trouble").hidden = true;
    this.heldUntil = Date.now() + reply.held_seconds * 1000;
    byId("counts").textContent = `${reply.reviewed.toLocaleString("en")} reviewed, ${reply.waiting.toLocaleString("en")} waiting`;
    byId("queue-note").textContent = (!reply.empty?.accepted && reply.note) || "";
    if (reply.scheme) {
      this.scheme = new Scheme(reply.scheme);
      if (this.card) this.picker.show(this.scheme, this.card, [...this.picker.ticked]);
    }
    this.follow(reply);
    if (this.reopen && (reply.reopened || reply.unchangeable)) this.openChange(reply);
    for (const action of actions) {
      if (action.key in reply.refused) this.putBack(action, reply.refused[action.key]);
      if (action.key in reply.notices) this.tell(`Saved ${action.documentKey}. ${reply.notices[action.key]}`);
    }
    if (!this.card) this.advance();
    if (!this.card && reply.empty) this.showEmpty(reply.empty);
    this.isResting = Date.now() - this.activeAt > LEFT_MS && Boolean(this.card);
    if (!this.isResting) this.connection.syncIn(this.isUnsure ? 0 : this.card && isComplete(this.card) ? RENEW_MS : POLL_MS);
    this.isUnsure = false;
    this.reportSaving();
  }

  /** Keep to the documents that the server still holds for this person. */
  follow({ order, cards, lost }) {
    // The reply was made before the newest actions, so it may know nothing of their documents.
    const unsent = this.connection.unsent;
    const isAnswered = ({ id }) => unsent.findLast((action) => action.document === id)?.type.match(/review|skip/);
    const known = new Map([...this.ahead, ...cards].map((card) => [card.lease, card]));
    const held = order.map((lease) => known.get(lease)).filter((card) => card && !isAnswered(card));
    this.ahead = held.filter((card) => card.id !== this.card?.id);
    if (!this.card?.lease || unsent.some((action) => action.document === this.card.id)) return;
    const fresh = held.find((card) => card.id === this.card.id);
    if (lost?.id === this.card.id) {
      this.tell(`Document ${this.card.key} ${lost.cause}.`);
      this.advance();
    } else if (fresh && fresh.blind !== this.card.blind) {
      this.show(fresh);
    } else if (fresh) {
      const wasComplete = isComplete(this.card);
      Object.assign(this.card, { lease: fresh.lease, evidence: fresh.evidence, similar: fresh.similar });
      if (!wasComplete) this.showEvidence(this.card);
    }
  }

  openChange({ reopened, unchangeable }) {
    this.reopen = null;
    history.replaceState(null, "", location.pathname);
    if (!reopened) return this.tell(unchangeable);
    this.store.set(draftName(reopened), null);
    this.interrupt(reopened);
  }

  fail(cause) {
    byId("trouble-text").textContent = trouble(cause, this.connection.unsent.length, Date.now() < this.heldUntil);
    byId("sign-in-again").hidden = cause !== "signed-out";
    byId("trouble").hidden = false;
  }

  wake() {
    this.activeAt = Date.now();
    if (this.isResting) this.connection.syncIn(0);
    this.isResting = false;
  }

  get answer() {
    return { labels: [...this.picker.ticked], note: note.value, flagged: byId("flag").ariaPressed === "true" };
  }

  changed() {
    this.store.set(draftName(this.card), this.answer);
  }

  save() {
    if (!this.card) return;
    if (this.picker.objection) this.refuse(this.picker.objection);
    else this.finish("review");
  }

  skip() {
    if (this.card.blind) this.refuse("An audit’s documents cannot be skipped. Give your best answer, and flag it if in doubt.");
    else this.finish("skip");
  }

  /** Each action names what the card showed, and this screen's earlier action on it. */
  send(type, { id, key, ticket, undoes }, fields) {
    return this.connection.add({ type, document: id, documentKey: key, ticket, undoes, ...fields });
  }

  finish(type) {
    const { card, answer } = this;
    const seconds = (card.seconds ?? 0) + (performance.now() - this.shownAt) / 1000;
    const action = this.send(type, card, { seconds, ...answer });
    this.store.set(draftName(card), null);
    this.done = [...this.done.slice(1 - UNDO_DEPTH), { card: { ...card, answer, seconds, undoes: action.key }, action }];
    byId("refusal").hidden = byId("notice").hidden = true;
    this.advance();
    this.reportSaving();
  }

  undo() {
    const { card } = this.done.pop();
    this.send("undo", card);
    this.interrupt(card);
    this.changed();
    this.reportSaving();
  }

  /** Give back an answer that the server refused, as it was typed, if the document is still theirs to answer. */
  putBack(action, cause) {
    const entry = this.done.find((each) => each.action.key === action.key);
    this.done = this.done.filter((each) => each !== entry);
    if (entry) {
      this.interrupt({ ...entry.card, undoes: action.undoes });
      this.changed();
    }
    // The answer stands, so the card becomes a change of it.
    if (action.type === "undo" && this.card?.id === action.document) {
      this.reopen = action.document;
      this.advance();
    }
    const outcome = { review: "Not saved", skip: "Not skipped", undo: "Not undone" }[action.type] ?? "Not done";
    this.refuse(`${outcome}: ${action.documentKey ?? "an earlier answer"}. ${cause}`);
    this.isUnsure = true;
  }

  tell(news) {
    byId("notice").textContent = news;
    byId("notice").hidden = false;
  }

  refuse(cause) {
    byId("refusal").textContent = cause;
    byId("refusal").hidden = false;
  }

  interrupt(card) {
    this.ahead = [this.card, ...this.ahead].filter((each) => each && each.id !== card.id);
    this.show(card);
  }

  advance() {
    this.show(this.ahead.shift() ?? null);
  }

  show(card) {
    this.card = card;
    byId("desk").hidden = !card;
    if (!card) {
      this.showEmpty({ state: "fetching" });
      delete byId("document").dataset.documentId;
      return;
    }
    const answer = this.store.get(draftName(card)) ?? card.answer;
    this.shownAt = performance.now();
    this.picker.show(this.scheme, card, answer.labels);
    note.value = answer.note ?? "";
    byId("note-field").hidden = !note.value;
    byId("flag").ariaPressed = String(Boolean(answer.flagged));
    byId("empty").hidden = true;
    byId("document").dataset.documentId = byId("document-key").textContent = card.key;
    byId("blind").hidden = !card.blind;
    byId("duplicates").hidden = !card.duplicates;
    byId("set-apart").hidden = card.blind;
    byId("duplicates").firstChild.textContent = `Also stands for ${counted(card.duplicates, "duplicate")}`;
    byId("reason").textContent = card.reason;
    this.showEvidence(card);
    if (scrollY) scrollTo(0, 0);
    byId("answer").scrollTop = 0;
  }

  showEvidence({ evidence, similar }) {
    this.showSimilar(similar);
    this.explained = [...this.picker.inDoubt, ...this.picker.rows].find((id) => evidence[id]?.length);
    this.drawDocument();
  }

  showSimilar(similar) {
    const item = ({ key, excerpt, labels }) => {
      const badges = this.scheme.names(labels).map((name) => make("span", { className: "badge accent" }, name));
      const answer = badges.length ? badges : [make("span", { className: "badge" }, "None applies")];
      return make("li", {}, make("div", { className: "actions" }, make("bdi", {}, key), ...answer), make("p", { className: "hint", dir: "auto" }, `${excerpt}…`));
    };
    byId("similar").hidden = !similar.length;
    byId("similar").querySelector("ul").replaceChildren(...similar.map(item));
  }

  explain(labelId) {
    if (!this.card?.evidence[labelId] || labelId === this.explained) return;
    this.explained = labelId;
    this.drawDocument();
  }

  explainNext() {
    const labels = this.picker.rows.filter((id) => this.card.evidence[id]);
    this.explain(labels[(labels.indexOf(this.explained) + 1) % labels.length]);
  }

  drawDocument() {
    const on = byId("highlighting").checked;
    drawText(byId("text"), this.card.text, (on && this.card.evidence[this.explained]) || [], on ? this.scheme.keywords : []);
    byId("legend-words").hidden = !on || !this.explained;
    byId("legend-label").textContent = this.scheme.names([this.explained]);
  }

  showEmpty(empty) {
    const [title, ...lines] = emptyQueue(empty);
    byId("empty").querySelector("h2").textContent = title;
    byId("empty-lines").replaceChildren(...lines.map((line) => make("p", {}, line)));
    for (const link of byId("empty").querySelectorAll("[data-when]")) link.hidden = link.dataset.when !== empty.state;
    byId("restore-skipped").hidden = !empty.skipped;
    byId("empty").hidden = false;
  }

  /** "Saved" is said only once the server has said so. */
  reportSaving() {
    const last = this.done.at(-1);
    const isSent = !this.connection.unsent.length;
    let words = "";
    if (last?.action.type === "skip") words = `Skipped ${last.card.key}`;
    else if (last) words = `${isSent ? "Saved" : "Saving"} ${last.card.key}: ${answerInWords(this.scheme, last.action.labels)}`;
    if (byId("last").textContent !== words) byId("last").textContent = words;
    byId("undo").disabled = !last;
    byId("screen").dataset.saved = isSent;
  }
}

const screen = new Screen();

const CLICKS = {
  save: () => screen.save(),
  skip: () => screen.skip(),
  undo: () => screen.undo(),
  flag() {
    byId("flag").ariaPressed = String(!screen.answer.flagged);
    screen.changed();
  },
  "add-note"() {
    byId("note-field").hidden = false;
    note.focus();
  },
  "set-apart"() {
    screen.send("set-apart", screen.card);
    screen.card.duplicates = 0;
    byId("duplicates").hidden = true;
  },
  "restore-skipped": () => screen.connection.add({ type: "restore-skipped" }),
  "show-keys": () => byId("keys").showModal(),
};
for (const [id, handler] of Object.entries(CLICKS)) byId(id).addEventListener("click", handler);
note.addEventListener("input", () => screen.card && screen.changed());

// After a click with the mouse, Enter should still save, not press the same thing again.
byId("screen").addEventListener("click", (event) => event.detail && event.target.closest("button, summary")?.blur(), true);

// The second half of a double click would land on the next document, unread.
let clickedOn;
function stopLateClick(event) {
  if (event.detail <= 1) clickedOn = screen.card;
  else if (clickedOn !== screen.card && byId("desk").contains(event.target)) {
    event.preventDefault();
    event.stopPropagation();
  }
}
byId("screen").addEventListener("click", stopLateClick, true);

const preferences = new Store("gainsay");
for (const id of ["highlighting", "character-keys"]) {
  byId(id).checked = preferences.get(id) ?? true;
  byId(id).addEventListener("change", () => {
    preferences.set(id, byId(id).checked);
    if (screen.card) screen.drawDocument();
  });
}

for (const event of ["keydown", "pointermove", "pointerdown", "scroll"]) addEventListener(event, () => screen.wake(), { capture: true, passive: true });
for (const event of ["online", "focus"]) addEventListener(event, () => screen.connection.syncIn(0));
// Another window has had an action saved, perhaps on the document that this one shows.
addEventListener("storage", ({ key, newValue }) => newValue === null && key?.startsWith(`${store}:action:`) && screen.connection.syncIn(0));
addEventListener("pagehide", () => screen.card && screen.connection.leave({ ...screen.request(), wanted: 1 }));
listenToKeys(screen);
screen.connection.syncIn(0);
