// Building the page. Strings become text nodes, so users' text never turns into markup.

export const byId = (id) => document.getElementById(id);

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter((child) => child || child === 0));
  return element;
}

/** For a template: each value keeps its own direction, and leaves the sentence's alone. */
export const sentence = (words, ...values) => words.flatMap((part, place) => (place < values.length ? [part, make("bdi", {}, values[place])] : [part]));

export const DIGITS = [..."1234567890"];
export const keyCap = (key) => make("kbd", { ariaHidden: "true", className: key ? "" : "none" }, key);

/** One of several answers, of which a press is the whole. */
export const choice = (key, pressed, onclick, ...parts) =>
  make("button", { className: "choice", ariaPressed: String(Boolean(pressed)), onclick }, keyCap(key), make("span", { className: "dot" }), ...parts);

// A browser would otherwise break a long snake_case name in the middle of a word.
export const breakable = (name) => name.split(/(?<=_)/).flatMap((part) => [part, make("wbr")]);
export const labelName = ({ group, name }) =>
  make("span", { className: "name" }, group.name && make("bdi", { className: "group" }, group.name), make("bdi", {}, ...breakable(name)));
