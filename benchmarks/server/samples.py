"""From starting the server on a new data folder to each sample's result, in Chromium, by the pages' buttons.

It creates the first account, opens the sample, sees its first document, and simulates the reviews.
"""

import argparse
import os
import re
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Page

from benchmarks.server.rig import Meter, Rig
from benchmarks.speed.browser import window
from tests.basics import PASSWORD

# For each job: the link to its result, and words that only the result has.
JOBS = {
    "Label documents": ("See the results", "the commonest label"),
    "Check a model": ("See the scorecard", "Which is better?"),
    "Find the relevant documents": ("Open the report", "PRISMA flow of records"),
}


def walk(page: Page, first_link: str, job: str) -> float:
    """Returns the time at which the first document was shown."""
    page.goto(first_link)
    page.get_by_label("Username").fill("admin")
    for field in page.get_by_label(re.compile("^Password")).all():
        field.fill(PASSWORD)
    page.get_by_role("button", name="Create the account").click()
    page.get_by_role("region", name=job).get_by_role("button", name="Try the sample").click()
    page.get_by_role("link", name=re.compile("^Start (reviewing|screening)")).click()
    page.locator("[data-document-id]").wait_for()
    shown_at = time.monotonic()
    page.get_by_role("link", name="Dashboard").click()
    page.wait_for_load_state()
    page.get_by_role("button", name="Simulate").click()
    link, words = JOBS[job]
    page.get_by_role("link", name=link).first.click()
    page.get_by_text(words).first.wait_for()
    return shown_at


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--no-embeddings", dest="embeddings", action="store_const", const="off", default="")
    embeddings = parser.parse_args().embeddings
    for job in JOBS:
        with tempfile.TemporaryDirectory() as folder, window() as page:
            page.set_default_timeout(600_000)
            started = time.monotonic()
            with Rig(Path(folder), GAINSAY_EMBEDDINGS=embeddings) as server, Meter(server) as meter:
                shown_at = walk(page, server.first_link(), job)
                took = f"first document {shown_at - started:.0f} s, result {time.monotonic() - started:.0f} s"
            load = os.getloadavg()[0]
            print(f"{job}: {took}; {meter.cpu_seconds:.0f} CPU s once healthy; load {load:.1f}", flush=True)


if __name__ == "__main__":
    main()
