"""Questions that have one home, and that the rest of the source must not ask for itself."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
FOLDERS = ("annotator", "corpus", "static", "templates")


def files_with(pattern):
    paths = (path for folder in FOLDERS for path in (ROOT / folder).rglob("*"))
    sources = (p for p in paths if p.suffix in (".py", ".html", ".js") and "migrations" not in p.parts)
    return {p.relative_to(ROOT).as_posix() for p in sources if re.search(pattern, p.read_text("utf-8"))}


def test_only_those_that_store_or_offer_a_purpose_name_one():
    asking = files_with(r"\.purpose\b|Purpose\b|purpose\.name ?[=!]=|(?i:is_?screening)")
    assert {name for name in asking if "/purposes/" not in name} == {
        "corpus/models/projects.py",
        "annotator/api/projects.py",
        "annotator/projects/forms.py",
        "annotator/projects/setup.py",
        "templates/projects/new.html",
    }


def test_outside_visibility_only_the_queue_looks_for_blind_readings():
    assert files_with(r"blind=True|asked\.blind") == {
        "annotator/visibility.py",
        "annotator/review/assignments.py",
        "annotator/review/leasing.py",
        "annotator/review/marks.py",  # Whether the document that is being skipped was served blind.
        "annotator/training/care.py",  # Who has answered a card that was drawn blind.
    }
