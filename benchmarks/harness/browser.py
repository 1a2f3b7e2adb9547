"""Timing pages in Chromium."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from playwright.sync_api import Page, sync_playwright

from benchmarks.harness.basics import require_program

# From the key going down to the end of the first frame that shows another document.
STOPWATCH = """(selectors) => {
  const shown = () => {
    const parts = selectors.map((selector) => document.querySelector(selector));
    const isShown = (part) => part?.checkVisibility({opacityProperty: true}) && part.textContent.trim();
    return parts.every(isShown) ? parts.map((part) => part.textContent).join() : null;
  };
  const first = shown();
  window.stopwatch = new Promise((stop) => {
    const listening = new AbortController();
    addEventListener("keydown", async (press) => {
      if (press.key === "Control") return;
      listening.abort();
      do await new Promise(requestAnimationFrame); while ([null, first].includes(shown()));
      setTimeout(() => stop(performance.now() - press.timeStamp));
    }, {capture: true, signal: listening.signal});
  });
}"""


class Pace(NamedTuple):
    presses: int = 20
    visits: int = 5
    pause: float = 1.5  # Seconds of reading after each.


@contextmanager
def window() -> Iterator[Page]:
    """It can reach this machine only."""
    rules = "--host-resolver-rules=MAP localhost 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(
            executable_path=require_program("chromium"), args=[rules, "--no-proxy-server"]
        )
        page = chromium.new_page(viewport={"width": 1440, "height": 900})
        page.set_default_timeout(60_000)
        # The peers' servers would fetch these from the internet.
        devtools = page.context.new_cdp_session(page)
        devtools.send("Network.enable")
        devtools.send("Network.setBlockedURLs", {"urls": ["*heidi-tips*", "*api/datasets*", "*resolve_uri*"]})
        yield page


def key_to_next(page: Page, key: str, selectors: list[str], pace: Pace) -> list[float]:
    """Seconds, for each of a run of documents."""
    waits = []
    for _ in range(pace.presses):
        page.wait_for_timeout(1000 * pace.pause)
        page.evaluate(STOPWATCH, selectors)
        page.keyboard.press(key)
        waits.append(page.evaluate("window.stopwatch") / 1000)
    return waits


def kilobytes(page: Page) -> float:
    """All that the page has fetched so far."""
    entries = "[...performance.getEntriesByType('navigation'), ...performance.getEntriesByType('resource')]"
    return page.evaluate(f"{entries}.reduce((sum, entry) => sum + entry.transferSize, 0)") / 1000


def seconds_to_show(page: Page, address: str, selector: str, pace: Pace) -> list[float]:
    """From asking for the page to seeing that element, several times over."""
    times = []
    for _ in range(pace.visits):
        page.goto("about:blank")
        page.goto(address, wait_until="commit")
        seen = (
            "(s) => [...document.querySelectorAll(s)].some((e) => e.checkVisibility()) && performance.now()"
        )
        times.append(page.wait_for_function(seen, arg=selector).json_value() / 1000)
        page.wait_for_timeout(1000 * pace.pause)
    return times
