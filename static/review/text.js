// Drawing a document's text, with its highlights.

import { make } from "./elements.js";

// A long text is drawn in blocks, which the browser lays out only as they come into view.
const BLOCK = 4000;
const MOST_KEYWORD_MARKS = 2000;
const MOST_PARAGRAPHS = 2000;
const RIGHT_TO_LEFT = /[\u0590-\u08FF\uFB1D-\uFDFF\uFE70-\uFEFC]/;
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u;

/** `highlights` holds [start, end, weight] in code points. */
export function drawText(element, text, highlights, keywords, tag = "div") {
  const isMixed = RIGHT_TO_LEFT.test(text);
  const marks = [...keywordMarks(text, keywords), ...highlightMarks(text, highlights)].sort((a, b) => a.start - b.start);
  const blocks = [];
  for (let start = 0, next = 0; start < text.length; ) {
    // Where directions may differ, each paragraph is a block with its own.
    const end = Math.min(blockEnd(text, start), (isMixed && blocks.length < MOST_PARAGRAPHS && text.indexOf("\n", start) + 1) || Infinity);
    const block = make(tag, { className: end - start >= BLOCK && start ? "later" : "" });
    if (isMixed) block.dir = directionOf(text.slice(start, end));
    for (; next < marks.length && marks[next].start < end; next++) {
      const mark = marks[next];
      if (mark.start < start || mark.end > end) continue;
      block.append(text.slice(start, mark.start), make("mark", { className: mark.kind }, text.slice(mark.start, mark.end)));
      start = mark.end;
    }
    block.append(text.slice(start, end));
    blocks.push(block);
    start = end;
  }
  element.replaceChildren(...blocks);
}

/** By most of its words. A browser goes by the first letter, which may be a Latin brand in Arabic. */
export function directionOf(text) {
  const starts = text.slice(0, BLOCK).split(/\s+/).map((word) => word.match(/\p{L}/u)?.[0]).filter(Boolean);
  const lead = starts.reduce((sum, letter) => sum + (RIGHT_TO_LEFT.test(letter) ? 1 : -1), 0);
  return lead ? (lead > 0 ? "rtl" : "ltr") : "auto";
}

/** At a line break if there is one in reach, else at a space or a full stop. */
function blockEnd(text, start) {
  const reach = text.slice(start + BLOCK, start + 3 * BLOCK);
  const cut = [/\n/, /[ 。]/].map((gap) => reach.search(gap)).find((place) => place >= 0);
  return cut === undefined ? text.length : start + BLOCK + cut + 1;
}

function highlightMarks(text, highlights) {
  // JavaScript counts a character beyond U+FFFF as two.
  const searched = text.slice(0, 2 * (highlights.at(-1)?.[1] ?? 0));
  const wide = [...searched.matchAll(/[\u{10000}-\u{10FFFF}]/gu)].map((found, before) => found.index - before);
  const place = (point) => point + wide.filter((at) => at < point).length;
  return highlights.map(([start, end, weight]) => ({ start: place(start), end: place(end), kind: weight > 0 ? "for" : "against" }));
}

function keywordMarks(text, keywords) {
  if (!keywords.length) return [];
  const longestFirst = [...keywords].sort((a, b) => b.length - a.length);
  const patterns = longestFirst.map((keyword) => {
    const literal = keyword.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replace(/\s+/g, "\\s+");
    return UNSPACED.test(keyword) ? literal : `(?<![\\p{L}\\p{N}])${literal}`;
  });
  const marks = [];
  for (const found of text.matchAll(new RegExp(patterns.join("|"), "giu"))) {
    if (marks.push({ start: found.index, end: found.index + found[0].length, kind: "keyword" }) === MOST_KEYWORD_MARKS) break;
  }
  return marks;
}
