// The documents that this person holds: those on the screen, and those fetched ahead.

const FEW_MAYBES = 3;

// Highlights are learnt just after the queue opens, so the first cards are fetched again. A list has none.
export const isComplete = (card) => Boolean(card.list) || !card.chances.length || Object.keys(card.highlights).length > 0;

export class Queue {
  shown = []; // One card, the rows of a list, or none.
  #ahead = [];
  #maybes = [];
  #maybesAfter = null;

  constructor(inLists) {
    this.inLists = inLists;
  }

  /** Its part of a request. */
  get wants() {
    return {
      in_lists: this.inLists,
      shown: this.shown.filter((card) => card.lease).map((card) => card.id),
      have: [...this.shown, ...this.#ahead].filter((card) => card.lease && isComplete(card)).map((card) => card.lease),
      maybes_after: this.#maybes.length < FEW_MAYBES ? this.#maybesAfter : null,
    };
  }

  /** Keep to what the server still holds. Returns today's cards of the shown documents, by id. */
  follow({ order, cards, recalled }, unsent) {
    // The reply was made before the newest actions, so it may know nothing of their documents.
    const isOpen = ({ id }) => !unsent.findLast((action) => action.document === id)?.type.match(/review|skip/);
    const known = new Map([...this.#ahead, ...cards].map((card) => [card.lease, card]));
    const held = order.map((lease) => known.get(lease)).filter((card) => card && isOpen(card));
    this.#ahead = without(held, this.shown);
    if (recalled) {
      this.#maybes.push(...without(recalled.filter(isOpen), [...this.shown, ...this.#maybes]));
      this.#maybesAfter = recalled.at(-1)?.id ?? null;
    }
    return new Map(held.map((card) => [card.id, card]));
  }

  advance() {
    const [first] = this.#ahead;
    if (this.#maybes.length) this.shown = [this.#maybes.shift()];
    else this.shown = this.inLists && first?.list ? this.#listOf(first) : this.#ahead.slice(0, 1);
    this.#ahead = without(this.#ahead, this.shown);
  }

  /** Show these now. What was shown comes next. */
  interrupt(cards) {
    const back = without(this.shown, cards);
    this.#maybes = [...back.filter((card) => card.is_maybe), ...without(this.#maybes, cards)];
    this.#ahead = [...back.filter((card) => !card.is_maybe), ...without(this.#ahead, cards)];
    this.shown = cards;
  }

  /** The rows of the first list ahead, if there is one. */
  get nextList() {
    const first = this.#ahead.find((card) => card.list);
    return first && this.#listOf(first);
  }

  get hasMaybes() {
    return this.#maybes.length > 0;
  }

  /** They come first, once the server has sent them. */
  recallMaybes() {
    this.#maybesAfter = 0;
  }

  #listOf({ list }) {
    return this.#ahead.filter((card) => card.list === list);
  }
}

export const without = (cards, others) => cards.filter((card) => others.every((other) => other.id !== card.id));
