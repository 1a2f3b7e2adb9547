// Sends what the person did, in order, until the server has it. Until then it is kept in the browser's
// storage, so a reload, a dropped connection or an expired sign-in loses nothing.

const MOST_AT_ONCE = 100;
const TIMEOUT_MS = 20_000;
const LONGEST_RETRY_MS = 4000;

export class Store {
  constructor(prefix) {
    this.prefix = `${prefix}:`;
  }

  get(name) {
    return JSON.parse(localStorage.getItem(this.prefix + name));
  }

  set(name, value) {
    if (value === null) localStorage.removeItem(this.prefix + name);
    else localStorage.setItem(this.prefix + name, JSON.stringify(value));
  }

  /** The values of the names that start so, in the order of their names. */
  all(start) {
    const names = Object.keys(localStorage).filter((name) => name.startsWith(this.prefix + start));
    return names.sort().map((name) => JSON.parse(localStorage.getItem(name)));
  }
}

// crypto.randomUUID is missing on plain http, which a team may use on its own network.
const randomKey = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");

/** Gives the `reply`, or the `cause` that there is none and any `detail` that the server named. */
export async function post(url, body, keepalive = false) {
  try {
    const response = await fetch(url, {
      method: "POST",
      keepalive,
      redirect: "manual",
      signal: AbortSignal.timeout(TIMEOUT_MS),
      // Read anew each time: signing in again, in any window, changes it.
      headers: { "Content-Type": typeof body === "string" ? "application/json" : "application/x-www-form-urlencoded", "X-CSRFToken": document.cookie.match(/gainsay_csrf=(\w+)/)?.[1] },
      body,
    });
    if (response.ok) return { reply: await response.json() };
    if (response.type === "opaqueredirect" || [401, 403].includes(response.status)) return { cause: "signed-out" };
    return { cause: response.status === 404 ? "removed" : "server", detail: response.status === 422 ? (await response.json()).detail : undefined };
  } catch {
    return { cause: "offline" };
  }
}

export class Connection {
  #busy = false;
  #again = false;
  #failures = 0;
  #timer;
  #lastTime = 0;

  /** `screen` gives `request()`, and takes `receive(reply, actions, request)` and `fail(cause)`. */
  constructor(url, store, screen) {
    Object.assign(this, { url, store, screen });
  }

  /** An entry each, so that two windows cannot overwrite each other's. */
  get unsent() {
    return this.store.all("action:");
  }

  add(fields) {
    this.#lastTime = Math.max(Date.now(), this.#lastTime + 1);
    const key = randomKey();
    const action = { ...fields, key, name: `action:${this.#lastTime}:${key}` };
    this.store.set(action.name, action);
    this.syncIn(0);
    return action;
  }

  syncIn(milliseconds) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#sync(), milliseconds);
  }

  /** One last word from a page that is closing. Its reply goes unread, so it carries no actions. */
  leave(request) {
    if (!this.unsent.length) this.#post(request, true);
  }

  #post(body, keepalive) {
    return post(this.url, JSON.stringify(body), keepalive);
  }

  async #sync() {
    if (this.#busy) {
      this.#again = true;
      return;
    }
    this.#busy = true;
    this.#again = false;
    const actions = this.unsent.slice(0, MOST_AT_ONCE);
    const request = this.screen.request();
    const { reply, cause } = await this.#post({ ...request, actions });
    this.#busy = false;
    if (!reply) {
      this.syncIn(Math.min(250 * 2 ** this.#failures++, LONGEST_RETRY_MS));
      this.screen.fail(cause);
      return;
    }
    this.#failures = 0;
    for (const action of actions) this.store.set(action.name, null);
    this.screen.receive(reply, actions, request);
    if (this.#again || this.unsent.length) this.syncIn(0);
  }
}
