"""What all charts share: escaped SVG elements, text measurement and the outer frame."""

import re
import unicodedata
from abc import ABC, abstractmethod
from functools import cache
from html import escape
from pathlib import Path

WIDE, NARROW = 680, 340
LINE_HEIGHT = 18
NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")

Table = tuple[list[str], list[list[str]]]


class Markup(str):
    """Text that is already escaped. Django's templates honour `__html__`."""

    def __html__(self) -> str:
        return self


def _escaped(value: object) -> str:
    if isinstance(value, Markup):
        return value
    return escape(NOT_XML.sub(" ", f"{value:.1f}" if isinstance(value, float) else str(value)))


def tag(name: str, classes: str, *children: str, **attributes: object) -> Markup:
    """An element. Plain strings among its children and attributes are escaped."""
    pairs = {"class": classes, **attributes} if classes else attributes
    written = "".join(f' {key.replace("_", "-")}="{_escaped(value)}"' for key, value in pairs.items())
    return Markup(f"<{name}{written}>{''.join(map(_escaped, children))}</{name}>")


def linked(address: str, about: str, *children: Markup) -> list[Markup]:
    """The elements as a link, if there is an address."""
    return [tag("a", "", *children, href=address, aria_label=about)] if address else list(children)


def text(content: str, x: float, y: float, classes: str = "", anchor: str = "start") -> Markup:
    """Text whose middle is at height `y`."""
    return tag("text", classes, content, x=x, y=y + 4.5, text_anchor=anchor)


def tick(content: str, x: float, y: float, anchor: str = "middle") -> Markup:
    return text(content, x, y, "chart-tick", anchor)


def text_width(content: str) -> float:
    """A little more than the width in the chart's font, which only the browser knows."""
    return sum(
        13.5 if unicodedata.east_asian_width(c) in "WF" else 9.5 if c.isupper() or c == "%" else 7
        for c in content
    )


def shorten(content: str, width: float) -> str:
    if text_width(content) <= width:
        return content
    content = content[: int(width / 7)]
    while content and text_width(content + "…") > width:
        content = content[:-1]
    return content + "…"


@cache
def stylesheet() -> str:
    """The text of `charts.css`, for a file that must stand alone."""
    package = Path(__file__).resolve().parent.parent
    root = package / "assets" if (package / "assets").is_dir() else package.parent
    return (root / "static" / "charts.css").read_text(encoding="utf-8")


class Chart(ABC):
    title: str

    @abstractmethod
    def draw(self, width: int) -> tuple[list[Markup], float]:
        """The elements of the chart at this width, and the height that they take."""

    @abstractmethod
    def table(self) -> Table:
        """The header and rows behind the chart, written as on a page."""

    def svg(self, standalone: bool = False) -> Markup:
        """For a page, which shows the title itself; `standalone` gives a whole .svg file with the title.

        Scaling one drawing down would make its text unreadable on a phone, so a page gets a wide and a
        narrow drawing, and the stylesheet shows the one that fits.
        """
        if not standalone:
            wide, narrow = self._inline(WIDE, "chart-wide"), self._inline(NARROW, "chart-narrow")
            return tag("div", "chart", wide, narrow)
        elements, height = self.draw(WIDE)
        size = {"width": WIDE + 32, "height": round(height + 60)}
        parts = [
            tag("style", "", stylesheet()),
            tag("rect", "chart-paper", **size),
            text(shorten(self.title, WIDE * 0.9), 16, 24, "chart-title"),
            tag("g", "", *elements, transform="translate(16 46)"),
        ]
        frame = {"xmlns": "http://www.w3.org/2000/svg", "viewBox": "0 0 {width} {height}".format(**size)}
        return tag("svg", "chart-svg", *parts, **frame, **size, role="img", aria_label=self.title)

    def _inline(self, width: int, classes: str) -> Markup:
        elements, height = self.draw(width)
        box = f"0 0 {width} {height:.0f}"
        role = "group" if "<a " in "".join(elements) else "img"  # An image hides its links.
        return tag("svg", f"chart-svg {classes}", *elements, viewBox=box, role=role, aria_label=self.title)
