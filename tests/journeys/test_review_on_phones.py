"""The review screen's buttons stay at the foot of a phone, and every other control scrolls beneath them."""

import pytest

from tests.annotator.screening.papers import CRITERIA, REASONS
from tests.journeys.screen import Screen
from tests.journeys.test_every_page import violations

WINDOWS = [(320, 568), (390, 664), (667, 375), (1280, 400)]  # Three phones, and a low window at a desk.
TEXTS = {"short": "Wheat is up.\n" * 12, "long": "Wheat is up, and so is the price of a barrel of oil. " * 7}
EXAMPLES = {
    "several": [["grain"], ["oil"], ["grain", "oil"]],
    "yes or no": [["grain"], []],
    "one": [["grain"], ["oil"]],
    "screening": [],
}
SCREENING = {"purpose": "find", "guidelines": CRITERIA, "exclusion_reasons": REASONS}
# A longer text moves the controls against the bar just as scrolling does, so this tries every length too.
TOO_CLOSE = """async () => {
    const found = new Set();
    const bar = document.querySelector("#finish"), panel = document.querySelector("#answer");
    const controls = [...document.querySelectorAll("#desk :is(a, button, input, summary)")];
    const peepsOut = (control) => [bar, panel].some((cover) => {
        const { top, bottom } = control.getBoundingClientRect(), edges = cover.getBoundingClientRect();
        return !cover.contains(control) && [edges.top - top, bottom - edges.bottom].some(
            (pixels) => pixels > 0 && pixels <= 4 && bottom - top > 4);
    });
    for (const box of [panel, document.documentElement]) {
        for (let y = 0; y <= box.scrollHeight - box.clientHeight; y += 4) {
            box.scrollTop = y;
            if (!controls.some(peepsOut)) continue;
            for (const { nodes } of (await axe.run("#desk", { runOnly: ["target-size"] })).violations) {
                nodes.forEach((node) => found.add(node.target[0]));
            }
        }
        box.scrollTop = 0;
    }
    return [...found];
}"""
HIDDEN_IN_FOCUS = """() => [...document.querySelectorAll("#desk :is(a, button, input, summary)")]
    .filter((control) => {
        control.focus();
        const { x, y, width, height } = control.getBoundingClientRect();
        return document.activeElement === control
            && !control.contains(document.elementFromPoint(x + width / 2, y + height / 2));
    })
    .map((control) => control.id || control.closest("label, button, summary").innerText)"""


@pytest.mark.parametrize(
    ("labels", "text"),
    [
        ("several", "short"),
        ("several", "long"),
        ("yes or no", "short"),
        ("yes or no", "long"),
        ("one", "list"),
        ("screening", "short"),
        ("screening", "long"),
    ],
)
def test_no_control_is_too_close_to_a_button_or_hidden_when_in_focus(visit, server, labels, text):
    rows = [
        {"text": f"News of {' and '.join(names)}, number {number}", "labels": names}
        for number, names in enumerate(EXAMPLES[labels] * 10)
    ]
    rows += [{"text": f"{TEXTS.get(text, 'Wheat is up')} {number}"} for number in range(10)]
    settings = SCREENING if labels == "screening" else {}
    screen = Screen(visit, server, server.new_project(rows, **settings))
    page, faults = screen.page, []
    assert screen.shown
    if text == "list":
        screen.press("=")
        page.locator("#rows li").first.wait_for()
    if labels == "screening":
        screen.press("Enter")  # Its bar is sticky only while it holds a refusal.
        page.locator("#finish #refusal").wait_for()
    assert not violations(page, ["target-size"])  # This also loads axe.
    for width, height in WINDOWS:
        page.set_viewport_size({"width": width, "height": height})
        faults += [f"{width} px: too close: {each}" for each in page.evaluate(TOO_CLOSE)]
        faults += [f"{width} px: hidden in focus: {each}" for each in page.evaluate(HIDDEN_IN_FOCUS)]
    assert not faults, "\n".join(faults)
