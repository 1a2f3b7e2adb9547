"""The manual's examples run, and its links lead somewhere."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.harness.server import Server

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))]


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def examples(page):
    return "\n".join(re.findall(r"^```python\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE))


def links(page):
    """Each as a path, which is empty within the page, and an anchor."""
    return re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text())


def run(code, folder, **environment):
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=folder, env=os.environ | environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=name_of)
def test_a_pages_python_examples_run_in_order(page, tmp_path, with_people):
    if "GAINSAY_TOKEN" not in examples(page):
        run(examples(page), tmp_path)
        return
    with with_people(Server(tmp_path)) as server:
        run(examples(page), tmp_path, GAINSAY_URL=server.url, GAINSAY_TOKEN=server.tokens["admin"])


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_to_a_file_and_a_heading(page):
    for path, anchor in links(page):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]


def test_every_page_and_picture_is_linked_from_another():
    linked = {
        (page.parent / path).resolve() for page in PAGES for path, _ in links(page) if path != page.name
    }
    files = [each for each in ROOT.glob("docs/**/*") if each.suffix in (".md", ".png")]
    assert [name_of(each) for each in files if each.resolve() not in linked] == []
