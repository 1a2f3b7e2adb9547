"""Sheets as people keep them come again, corrected or with a new wave, in any order.

WAVE_SEEDS=200 tries that many histories.
"""

import csv
import io
import os
import random
from collections import Counter
from dataclasses import dataclass, replace
from itertools import count

import pytest
from django.core.files.base import ContentFile

from annotator.transfers.imports import start_import, undo_import
from annotator.transfers.preview import Preview
from annotator.transfers.uploads import change_options, receive_upload
from tests.annotator.transfers.files import run_imports

STOCK = ["Nothing", "Nothing", "No", "Love it!", "All good", "Nothing that I can think of"]
WORDS = """parcel invoice driver counter basket refund voucher queue password delivery address receipt
late broken missing friendly confusing cheap wrong quick cold helpful noisy crowded yesterday again never
twice online outside today always""".split()  # noqa: SIM905
EDITS = [
    lambda text: text.replace(" ", "  ", 1) + ".",
    lambda text: text[:6] + text[7:] + "s",
    lambda text: f"{text} (sic)",
    str.upper,
]


@dataclass(frozen=True)
class Answer:
    truth: int
    number: int
    text: str
    month: str
    region: str


class Survey:
    """Its first column, if it has a heading, counts from 1 in each wave, counts on, or numbers lines."""

    def __init__(self, seed):
        self.random, self.truths = random.Random(seed), count(1)
        headings = ["id", "#", "Respondent", "Slip", ""]
        self.heading = headings[seed % len(headings)]
        self.counts = self.random.choice(["from 1", "on", "lines"] if self.heading else ["on"])
        self.columns = self.random.choice([[], ["month"], ["region"], ["month", "region"]])
        self.has_ids, self.waves = bool(self.heading) and self.counts != "lines", []

    def answer(self, month, number):
        pick, truth = self.random, next(self.truths)
        text = (
            pick.choice(STOCK) if pick.random() < 0.35 else " ".join(pick.sample(WORDS, pick.randint(5, 9)))
        )
        return Answer(truth, truth if self.counts == "on" else number, text, month, pick.choice("NESW"))

    def new_wave(self):
        month = f"2026-{len(self.waves) + 1:02}"
        self.waves.append([self.answer(month, n + 1) for n in range(self.random.randint(8, 30))])
        return self.waves[-1]

    def corrected(self, sheet, everyone):
        """Some texts are edited, and then rows may be added, dropped or sorted."""
        pick, sheet = self.random, list(sheet)
        for at in pick.sample(range(len(sheet)), len(sheet) // 5):
            sheet[at] = replace(sheet[at], text=pick.choice(EDITS)(sheet[at].text))
        step = pick.choice(["none", "add", "drop", "sort"])
        if step == "add":
            last = max(each.number for each in everyone if each.month == sheet[0].month)
            sheet += [self.answer(sheet[0].month, last + n + 1) for n in range(3)]
        elif step == "drop":
            del sheet[pick.randrange(len(sheet))]
        elif step == "sort":
            pick.shuffle(sheet)
        return sheet

    def file(self, sheet):
        written = io.StringIO()
        rows = [[self.heading, "text", *self.columns]]
        for line, each in enumerate(sheet, 1):
            cells = [getattr(each, column) for column in self.columns]
            rows.append([line if self.counts == "lines" else each.number, each.text, *cells])
        csv.writer(written).writerows(row[not self.heading :] for row in rows)
        return ContentFile(written.getvalue().encode(), "survey.csv")

    def told_by(self, text, cells):
        return text, *(cells[column] for column in self.columns)


@pytest.mark.parametrize("seed", range(int(os.environ.get("WAVE_SEEDS", 10))))
def test_no_answer_is_doubled_lost_or_moved(api, people, project, seed):
    survey, history, reviewed = Survey(seed), [], set()
    pick, asked = survey.random, 0
    api.post("/labels", labels=[{"name": "good"}, {"name": "bad"}])

    def truth():
        return {each.truth: each for *_, sheet in history for each in sheet}

    for step in ["wave", *pick.choices(["wave", "correction", "correction", "undo"], k=6)]:
        if step == "undo" and len(history) > 1:
            upload, wave, _ = history.pop()
            undo_import(upload, people.admin)
            survey.waves[wave] = next((sheet for _, w, sheet in history[::-1] if w == wave), [])
        else:
            open_waves = [at for at, sheet in enumerate(survey.waves) if sheet]
            if step == "correction":
                wave = pick.choice(open_waves)
                survey.waves[wave] = sheet = survey.corrected(survey.waves[wave], truth().values())
            else:
                wave, sheet = len(survey.waves), survey.new_wave()
            upload = receive_upload(project, people.admin, survey.file(sheet))
            project.refresh_from_db()
            if Preview(upload).overlap.is_unsure:
                asked += 1
                change_options(upload, rows_are="correction" if step == "correction" else "more")
            history.append((start_import(upload), wave, sheet))
        run_imports()

        answers, export = truth(), api.export()
        told = {truth: survey.told_by(each.text, vars(each)) for truth, each in answers.items()}
        found = {key: survey.told_by(row["text"], row) for key, row in export.items()}
        assert Counter(found.values()) == Counter(told.values()), step
        notes = {int(row["note"]): found[key] for key, row in export.items() if row.get("note")}
        assert notes == {truth: told[truth] for truth in notes}, step
        assert step == "undo" or notes.keys() >= reviewed, step

        # The note names the answer that was read. Of two that nothing tells apart, neither is.
        reviewed, times = set(notes), Counter(told.values())
        for chosen in pick.sample(sorted(told.keys() - reviewed), min(4, len(told.keys() - reviewed))):
            if times[told[chosen]] == 1 and (survey.has_ids or len(told[chosen][0]) > 40):
                key = next(key for key in found if found[key] == told[chosen])
                assert api.post("/reviews", id=key, labels=["good"], note=str(chosen)).status_code == 200
                reviewed.add(chosen)
    assert asked <= 2
