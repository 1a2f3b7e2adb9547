// The review screen. The next documents are fetched ahead, so a key press waits for nothing.

import { Connection, Store } from "./connection.js";
import { byId, sentence } from "./elements.js";
import { List } from "./list.js";
import { clearNews, refuse, reportSaving, reveal, showEmpty, showProgress, showTrouble, tell } from "./messages.js";
import { isComplete, Queue, without } from "./queue.js";
import { Reading, showSimilar } from "./reading.js";
import { Scheme } from "./scheme.js";

const AHEAD = 3;
const RENEW_MS = 20_000;
const POLL_MS = 1000;
// Someone who has paused holds one document ahead; someone who has left lets them all run out.
const PAUSED_MS = 60_000;
const LEFT_MS = 5 * 60_000;
const UNDO_DEPTH = 50;

const { sync, user, store } = byId("screen").dataset;
const note = byId("note");

// A change starts from the saved answer, and a blind reading from nothing that was ticked with hints.
const draftName = (card) => `draft:${card.id}${card.is_change ? ":change" : ""}${card.blind ? ":blind" : ""}`;

export class Screen {
  card = null; // The one being answered: in a list, the open row.
  done = []; // For each save or skip, its cards with their `answer` and `action`.
  reopen = null;
  awaited = null; // "list" or "maybes": asked for, and shown as soon as it comes.
  activeAt = Date.now();
  heldUntil = Infinity;
  store = new Store(store);
  connection = new Connection(sync, this.store, this);
  reading = new Reading();
  list = new List(this);

  /** `Answerer` is the purpose's class of controls, such as `Picker`. */
  constructor(Answerer) {
    this.answerer = new Answerer(this);
    this.queue = new Queue(this.answerer.hasLists && Boolean(this.store.get("lists")));
  }

  get isList() {
    return this.queue.shown.length > 1;
  }

  // The exchange with the server

  request() {
    const wanted = 1 + (Date.now() - this.activeAt > PAUSED_MS ? 1 : AHEAD);
    return { ...this.queue.wants, user: Number(user), wanted, reopen: this.reopen, scheme: this.scheme?.version };
  }

  receive(reply, actions, request) {
    this.heldUntil = Date.now() + reply.held_seconds * 1000;
    showProgress(reply);
    if (reply.scheme) this.adopt(reply.scheme);
    this.follow(reply);
    if (this.reopen && (reply.reopened || reply.unchangeable)) this.openChange(reply);
    if (this.awaited === "list" && request.in_lists) this.openList();
    if (this.awaited === "maybes" && reply.recalled) this.openMaybes();
    for (const action of actions) {
      if (action.key in reply.refused) this.putBack(action, reply.refused[action.key]);
      if (action.key in reply.notices) tell([...sentence`Saved ${action.documentKey}. `, reply.notices[action.key]]);
      if (action.type === "review" || action.type === "undo") reveal(this.scheme, action, reply.said[action.key]);
    }
    if (!this.card) this.advance();
    if (!this.card && reply.empty) showEmpty(reply.empty, this.answerer);
    this.isResting = Date.now() - this.activeAt > LEFT_MS && Boolean(this.card);
    if (!this.isResting) this.connection.syncIn(this.isUnsure ? 0 : this.card && isComplete(this.card) ? RENEW_MS : POLL_MS);
    this.isUnsure = false;
    this.reportSaving();
  }

  adopt(scheme) {
    this.scheme = new Scheme(scheme);
    if (this.card) this.draw();
  }

  /** Bring the shown documents in line with what the server holds for this person. */
  follow(reply) {
    const { unsent } = this.connection;
    const held = this.queue.follow(reply, unsent);
    for (const card of this.queue.shown.filter(({ id, lease }) => lease && unsent.every((action) => action.document !== id))) {
      const fresh = held.get(card.id);
      if (card.id in reply.lost) {
        tell([...sentence`Document ${card.key} `, `${reply.lost[card.id]}.`]);
        this.remove([card]);
      } else if (fresh && this.isList && !fresh.list) {
        // It is now asked for in its own right, as by an audit.
        tell(sentence`Document ${card.key} has left the list, and will come by itself.`);
        this.remove([card]);
        this.isUnsure = true;
      } else if (fresh && fresh.audit !== card.audit) {
        this.interrupt([fresh]);
      } else if (fresh && fresh.blind !== card.blind) {
        card.lease = fresh.lease; // The share has changed, but what was seen stays.
      } else if (fresh) {
        const wasComplete = isComplete(card);
        Object.assign(card, { lease: fresh.lease, highlights: fresh.highlights, similar: fresh.similar });
        if (!wasComplete) this.drawDocuments();
      }
    }
  }

  /** Give back an answer that the server refused, as it was typed, if the document is still theirs to answer. */
  putBack(action, cause) {
    const card = this.done.flat().find((each) => each.action.key === action.key);
    this.done = this.done.map((cards) => cards.filter((each) => each !== card)).filter((cards) => cards.length);
    if (card) this.restore([{ ...card, undoes: action.undoes }]);
    // The answer stands, so a single card becomes a change of it.
    const undone = action.type === "undo" && this.queue.shown.find(({ id }) => id === action.document);
    if (undone && !this.isList) this.reopen = undone.id;
    if (undone) this.remove([undone]);
    const outcome = { review: "Not saved", skip: "Not skipped", undo: "Not undone" }[action.type] ?? "Not done";
    refuse([outcome, ...sentence`: ${action.documentKey ?? "an earlier answer"}. `, cause]);
    this.isUnsure = true;
  }

  fail(cause) {
    showTrouble(cause, this.connection.unsent.length, Date.now() < this.heldUntil);
  }

  wake() {
    this.activeAt = Date.now();
    if (this.isResting) this.connection.syncIn(0);
    this.isResting = false;
  }

  reportSaving() {
    reportSaving(this.done.at(-1), !this.connection.unsent.length, this.answerer);
  }

  // Answering

  answerTo(card) {
    return this.store.get(draftName(card)) ?? card.answer;
  }

  get answer() {
    return { ...this.answerer.answer, note: note.value, flagged: byId("flag").ariaPressed === "true" };
  }

  changed() {
    this.store.set(draftName(this.card), this.answer);
    if (this.isList) this.list.update(this.card);
  }

  /** One choice is the whole answer. In a list, that of its row. */
  decide() {
    if (this.isList) this.relabel(this.card, this.answer.labels);
    else this.save();
  }

  relabel(card, labels) {
    this.store.set(draftName(card), { ...this.answerTo(card), labels });
    byId("desk").classList.remove("fixing");
    this.open(card);
  }

  save() {
    if (!this.card) return;
    const unanswered = this.isList && this.queue.shown.find((card) => this.scheme.lacksChoice(this.answerTo(card).labels));
    if (unanswered) this.tap(unanswered, true);
    if (this.answerer.objection) refuse(this.answerer.objection);
    else this.finish("review", this.queue.shown);
  }

  skip() {
    if (this.card.audit) refuse("An audit’s documents cannot be skipped. Give your best answer, and flag it if in doubt.");
    else if (this.answerer.objectionToSkip) refuse(this.answerer.objectionToSkip);
    else this.finish("skip", [this.card]);
  }

  /** Each action names what the card showed, and this screen's earlier action on it. */
  send(type, { id, key, ticket, undoes }, fields) {
    return this.connection.add({ type, document: id, documentKey: key, ticket, undoes, ...fields });
  }

  /** The rows of a list share its time, so that the pace is still that of a document. */
  finish(type, cards) {
    const spent = (performance.now() - this.shownAt) / 1000 / this.queue.shown.length;
    const finished = cards.map((card) => {
      const answer = card === this.card ? this.answer : this.answerTo(card);
      const seconds = (card.seconds ?? 0) + spent;
      const action = this.send(type, card, { seconds, listed: this.isList, ...answer });
      this.store.set(draftName(card), null);
      return { ...card, answer, seconds, action, undoes: action.key };
    });
    this.done = [...this.done.slice(1 - UNDO_DEPTH), finished];
    this.awaited = null;
    clearNews();
    this.remove(cards);
    this.reportSaving();
  }

  undo() {
    const cards = this.done.pop();
    // A Maybe that was left as one has nothing to take back.
    for (const card of cards) if (!card.is_maybe || card.action.type !== "skip") this.send("undo", card);
    this.restore(cards);
    this.reportSaving();
  }

  // What is on the screen

  toggleLists() {
    this.queue.inLists = !this.queue.inLists;
    this.store.set("lists", this.queue.inLists);
    this.awaited = this.queue.inLists ? "list" : null;
    if (this.isList && !this.queue.inLists) this.interrupt([this.card]);
    else this.drawSwitch();
    this.connection.syncIn(0);
  }

  openList() {
    this.awaited = null;
    if (this.queue.nextList) this.interrupt(this.queue.nextList);
    else tell("The next documents come one at a time: they are long, blind, few, or asked for by themselves.");
  }

  recallMaybes() {
    this.awaited = "maybes";
    this.queue.recallMaybes();
    this.connection.syncIn(0);
  }

  openMaybes() {
    this.awaited = null;
    if (!this.queue.hasMaybes || this.card?.is_maybe) return;
    this.queue.interrupt([]);
    this.advance();
  }

  openChange({ reopened, unchangeable }) {
    this.reopen = null;
    if (!reopened) return tell(unchangeable);
    this.store.set(draftName(reopened), null);
    this.interrupt([reopened]);
  }

  restore(cards) {
    for (const card of cards) this.store.set(draftName(card), card.answer);
    this.interrupt(cards);
  }

  interrupt(cards) {
    this.queue.interrupt(cards);
    this.show();
  }

  remove(cards) {
    const place = this.queue.shown.indexOf(this.card);
    const left = (this.queue.shown = without(this.queue.shown, cards));
    if (!left.length) return this.advance();
    if (!left.includes(this.card)) this.card = left[place] ?? left.at(-1);
    this.draw();
  }

  advance() {
    this.queue.advance();
    this.show();
  }

  show() {
    this.card = this.queue.shown[0] ?? null;
    this.shownAt = performance.now();
    this.shownFirst = this.card;
    showEmpty(this.card ? null : { state: "fetching" });
    if (!this.card) {
      byId("rows").replaceChildren();
      return this.reading.clear();
    }
    byId("desk").classList.remove("fixing");
    this.draw();
    if (scrollY) scrollTo(0, 0);
  }

  step(by) {
    const { shown } = this.queue;
    this.tap(shown.at((shown.indexOf(this.card) + by) % shown.length));
  }

  /** On a phone, a row's labels take half the window, so they show only from one tap on it to the next. */
  tap(card, opens = card !== this.card || undefined) {
    byId("desk").classList.toggle("fixing", opens);
    this.open(card);
  }

  /** A row of the list. */
  open(card) {
    this.card = card;
    this.drawAnswer();
    showSimilar(this.scheme, card.similar);
    this.list.update(card);
    this.list.reveal(card);
  }

  draw() {
    byId("desk").classList.toggle("long", this.isList || !this.card.is_short);
    byId("desk").classList.toggle("listing", this.isList);
    byId("rows").hidden = !this.isList;
    byId("single").hidden = this.isList;
    byId("save").firstChild.textContent = this.isList ? `Save all ${this.queue.shown.length} ` : "Save and next ";
    this.drawSwitch();
    this.drawAnswer();
    this.drawDocuments();
  }

  drawSwitch() {
    byId("lists").disabled = byId("lists").hidden = !this.answerer.hasLists || !(this.queue.inLists || this.card?.is_short);
    byId("lists").ariaPressed = String(this.queue.inLists);
  }

  drawAnswer() {
    const answer = this.answerTo(this.card);
    this.answerer.show(this.scheme, this.card, answer);
    note.value = answer.note ?? "";
    byId("note-field").hidden = !note.value;
    byId("flag").ariaPressed = String(Boolean(answer.flagged));
    byId("why").replaceChildren(...(this.isList ? sentence`For the marked row, ${this.card.key}.` : [this.card.why]));
    byId("answer").scrollTop = 0;
  }

  drawDocuments() {
    showSimilar(this.scheme, this.card.similar);
    if (this.isList) {
      this.reading.clear();
      this.list.show(this.scheme, this.queue.shown);
      this.list.update(this.card);
    } else {
      byId("rows").replaceChildren();
      this.reading.show(this.scheme, this.card, this.answerer.offered);
    }
  }
}
