"""Keys pressed for a document in the single view and in lists, in Chromium against a real server.

A script that knows the true labels of a single-choice corpus reviews the whole queue in each view. It uses
only what the screen shows, takes the same way to any label that needs typing, and every press counts.
"""

import json
import random
from argparse import ArgumentParser, Namespace
from pathlib import Path

from playwright.sync_api import Page

from benchmarks.harness.basics import PASSWORD, chosen_encoder, json_lines
from benchmarks.harness.browser import window
from benchmarks.harness.cases import read_rows
from benchmarks.harness.server import Server, serving

DIGITS = "1234567890"
NEAR = 3  # Steps through guesses or matches that are taken instead of typing on.
PAUSE_AFTER = 50  # Documents. The script reads faster than a person, so it lets the model catch up.
PATIENCE = 1800  # Seconds.
REPORTED = 100, 300
SHOWN = """() => {
    const shown = [...document.querySelectorAll("[data-document-id]")];
    const given = (each) => each.closest("#rows ul")?.previousSibling.firstChild.textContent
        ?? document.querySelector("#choices [aria-pressed=true] .name")?.textContent;
    if (shown.length) return shown.map((each) => [each.dataset.documentId, given(each)]);
    return document.querySelector("#empty h2").textContent === "Finished" && [];
}"""


class Reviewer:
    def __init__(self, page: Page, truth: dict[str, str]) -> None:
        self.page, self.truth = page, truth
        self.keys = self.documents = self.alone = self.corrected = 0

    def press(self, *keys: str) -> None:
        for key in keys:
            self.page.keyboard.press(key)
        self.keys += len(keys)

    def place_of(self, label: str, within: str) -> int | None:
        names = self.page.evaluate(
            "(s) => [...document.querySelectorAll(s)].map((name) => name.textContent)", f"{within} .name"
        )
        return names.index(label) if label in names else None

    def find(self, label: str) -> None:
        for letter in label:
            self.press(letter)
            if (place := self.place_of(label, "#matches")) is not None and place < NEAR:
                return self.press(*["ArrowDown"] * place, "Enter")
        raise LookupError(label)

    def answer(self) -> bool:
        """All that is on the screen. Returns whether there was anything."""
        shown = self.page.wait_for_function(SHOWN).json_value()
        wrong = [(row, self.truth[key]) for row, (key, given) in enumerate(shown) if given != self.truth[key]]
        if len(shown) > 1:
            for row, label in wrong:
                self.press(DIGITS[row])
                if (place := self.place_of(label, "#choices")) and place <= NEAR:
                    self.press(*DIGITS[row] * (place - 1))
                else:
                    self.find(label)
            self.press("Enter")
        elif wrong:
            place = self.place_of(label := wrong[0][1], "#choices")
            self.find(label) if place is None or place >= len(DIGITS) else self.press(DIGITS[place])
        elif shown:
            self.press("Enter")
        self.documents += len(shown)
        self.alone += len(shown) == 1
        self.corrected += len(wrong)
        return bool(shown)

    def __str__(self) -> str:
        return (
            f"{self.documents:>5,} documents ({self.alone:,} alone), {self.corrected:,} corrected, "
            f"{self.keys:,} keys: {self.keys / self.documents:.2f} a document"
        )


def review_all(server: Server, page: Page, file: Path, truth: dict[str, str], view: str) -> float:
    """Keys for a document."""
    project = server.upload(file)
    server.await_ranking(project)
    server.settled(project, PATIENCE)
    page.goto(f"{server.url}/projects/{project}/review")
    reviewer, reported, paused_at = Reviewer(page, truth), list(REPORTED), 0
    if view == "list":
        page.wait_for_function(SHOWN)
        reviewer.press("=")
        page.locator("#rows li").first.wait_for()
    while reviewer.answer():
        if reviewer.documents >= paused_at + PAUSE_AFTER:
            paused_at = reviewer.documents
            page.locator("#screen[data-saved=true]").wait_for()
            server.settled(project, PATIENCE)
        if reported and reviewer.documents >= reported[0]:
            print(f"{view:<6} {reviewer}", flush=True)
            del reported[0]
    print(f"{view:<6} {reviewer}", flush=True)
    with server.api() as api:
        lines = api.get(f"/projects/{project}/export", params={"format": "jsonl"}).text.splitlines()
    saved = {row["id"]: row["labels"] for row in map(json.loads, lines) if row["source"] == "review"}
    right = sum(saved[key] == [truth[key]] for key in truth)
    print(f"{view:<6} saved as in the key: {right:,} of {len(truth):,}")
    return reviewer.keys / reviewer.documents


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--examples", type=int, help="default: all of the training split")
    parser.add_argument("--documents", type=int, help="default: all of the test split")


def run(args: Namespace) -> None:
    rows = read_rows(args.corpus)
    random.Random(0).shuffle(rows)
    examples = [row for row in rows if row["split"] == "train"][: args.examples]
    pool = [row for row in rows if row["split"] == "test"][: args.documents]
    truth = {row["id"]: row["labels"][0] for row in pool}

    with serving(encoder=chosen_encoder()) as server:
        file = server.folder / "rows.jsonl"
        file.write_bytes(json_lines(examples + [{"id": row["id"], "text": row["text"]} for row in pool]))
        with window() as page:
            page.goto(server.url)
            page.get_by_label("Username").fill("admin")
            page.get_by_label("Password").fill(PASSWORD)
            page.keyboard.press("Enter")
            page.locator(".topbar .menu").wait_for()
            listed, single = (review_all(server, page, file, truth, view) for view in ("list", "single"))
    print(f"Lists take {listed / single:.2f} of the single view's keys.")
