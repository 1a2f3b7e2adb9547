// What the screen says about answers, the queue and the connection.

import { sentence } from "./elements.js";

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const documentsAre = (count) => `${counted(count, "document")} ${count === 1 ? "is" : "are"}`;

export function question(name) {
  return name.endsWith("?") ? sentence`${name}` : sentence`Is it “${name}”?`;
}

export function answerInWords(scheme, labelIds) {
  if (scheme.isBinary) return labelIds.length ? "yes" : "no";
  return scheme.names(labelIds).join(", ") || "none applies";
}

const TROUBLES = {
  offline: "The server cannot be reached. This page keeps trying.",
  server: "The server could not save. This page keeps trying.",
  "signed-out": "You have been signed out.",
  removed: "This project is gone, or you are no longer one of its members.",
};

export function trouble(cause, unsent, isHeld) {
  const kept = unsent ? ` Not saved yet, and kept in this browser: ${counted(unsent, "answer")}.` : "";
  const lapsed = isHeld ? "" : " Your documents may have gone to someone else by now. If you both answer one, a lead sees a dispute.";
  return TROUBLES[cause] + kept + lapsed;
}

const NOT_READY = {
  fetching: ["Fetching your documents"],
  empty: ["No documents yet", "An admin of this project can import some."],
  importing: ["Importing documents", "The first one will appear here by itself."],
  training: ["Finding the documents that gain most", "The first one will appear here by itself."],
  "needs-labels": ["This project has no labels yet", "A lead can add some on the Labels page."],
  failed: ["The queue could not be opened", "The cause is named above."],
};

/** A title, then the lines that say why the queue is empty. */
export function emptyQueue({ state, held_by_others, skipped, for_another_reviewer, being_ranked, accepted }, answerer) {
  if (state in NOT_READY) return NOT_READY[state];
  const reasons = [
    held_by_others && ["Held by others", `${documentsAre(held_by_others)} with other people. Any that they leave will appear here.`],
    skipped && answerer.onlySkippedLeft(skipped),
    for_another_reviewer && ["Nothing more for you", `${documentsAre(for_another_reviewer)} waiting for a second person.`],
    being_ranked && ["More are on their way", `${documentsAre(being_ranked)} being ranked.`],
    accepted && [
      "The next review is no longer worth its cost",
      `${documentsAre(accepted)} accepted from the machine, and open to audit.`,
    ],
  ].filter(Boolean);
  return reasons.length ? [reasons[0][0], ...reasons.map(([, line]) => line)] : ["Finished", "Every document has been reviewed."];
}
