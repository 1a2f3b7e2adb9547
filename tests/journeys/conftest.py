"""Journeys drive Chromium against a real `gainsay serve`. Each makes its own project.

FIREFOX=PATH drives that stock Firefox instead, over WebDriver BiDi. It needs a Playwright of the same age,
such as 1.62 for Firefox 153.
"""

import os

import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.harness.basics import PASSWORD, require_program
from benchmarks.harness.server import Server

PATIENCE_MS = 60_000
CHROMIUM_OPTIONS = [
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
    "--no-proxy-server",
    # The address bar's two hidden pages treble the cost of each window. This list replaces Playwright's,
    # so it goes on with those of its entries that bear on pages or the network.
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,"
    "AimEnabled,AvoidCorsURLLoaderRestartOnRedirect,AvoidUnnecessaryBeforeUnloadCheckSync,"
    "DestroyProfileOnBrowserClose,HttpsFirstBalancedModeAutoEnable,HttpsUpgrades,LensOverlay,MediaRouter,"
    "NetworkTimeServiceQuerying,OptimizationHints,PaintHolding,PreconnectToSearch",
]

expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="session")
def server(tmp_path_factory, with_people):
    with with_people(Server(tmp_path_factory.mktemp("data"))) as server:
        yield server


@pytest.fixture(scope="module")
def browser():
    # Not for the whole session: Django refuses database calls while Playwright's event loop is open.
    with sync_playwright() as playwright:
        if firefox := os.environ.get("FIREFOX"):
            only_loopback = {"network.dns.disabled": True, "network.proxy.type": 0}
            yield playwright.firefox.launch(
                channel="moz-firefox", executable_path=firefox, firefox_user_prefs=only_loopback
            )
        else:
            yield playwright.chromium.launch(
                executable_path=require_program("chromium"), args=CHROMIUM_OPTIONS
            )


@pytest.fixture(scope="session")
def cookies():
    """By server and person. Checking a password is slow by design, so each signs in only when asked to."""
    return {}


@pytest.fixture
def visit(browser, server, cookies):
    """`visit("lead", path)` opens a new window, signed in. A script or CSP error fails the test."""
    contexts, faults = [], []

    def open_window(name, path="/", **options):
        contexts.append(browser.new_context(base_url=server.url, **options))
        contexts[-1].set_default_timeout(PATIENCE_MS)
        contexts[-1].add_cookies(cookies.get((server, name), []))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.goto(path)
        if name and not page.locator(".topbar .menu").count():
            page.get_by_label("Username").fill(name)
            page.get_by_label("Password").fill(PASSWORD)
            page.get_by_role("button", name="Sign in", exact=True).click()
            page.locator(".topbar .menu").wait_for()
            page.wait_for_load_state()  # A click returns before the next page's scripts have run.
            cookies[server, name] = page.context.cookies()
        return page

    yield open_window
    for context in contexts:
        context.close()
    assert not faults
