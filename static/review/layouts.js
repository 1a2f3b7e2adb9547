// Keyboard layouts. A shortcut goes by the character, or by the key's place where the layout lacks that.

const OTHER_SCRIPT = /^(?!\p{sc=Latin})[\p{L}\p{M}]$/u;
// Russian has № for #, and on a French Mac or a Belgian keyboard ! is on the row of digits.
const STAND_INS = { "№": "#", "+": "!" };
const latinOf = new Map();

/** A digit, a sign, a Latin letter in lower case, or a name such as "Enter". */
export function shortcutOf(event) {
  const { key, code } = event;
  // AZERTY needs Shift for its digits. Software that types for a person may send a sign without the Shift.
  const digit = code.match(/^Digit(\d)$/)?.[1];
  if (digit && !event.shiftKey && !event.getModifierState("AltGraph") && key !== ")!@#$%^&*("[digit]) return digit;
  if (OTHER_SCRIPT.test(key) && /^Key[A-Z]$/.test(code)) latinOf.set(key, code.at(-1).toLowerCase());
  return STAND_INS[key] ?? latinOf.get(key) ?? (key.length === 1 ? key.toLowerCase() : key);
}

/** What the same keys would have typed on an English layout. */
export const asLatin = (typed) => [...typed].map((letter) => latinOf.get(letter) ?? letter).join("");
