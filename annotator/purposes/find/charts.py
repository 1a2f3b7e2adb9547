"""The curve of finds, and the PRISMA flow diagram."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, replace

from annotator.charts import Axis, Chart, LineChart, Mark, Series
from annotator.charts.drawing import LINE_HEIGHT, Markup, Table, tag, text, text_width
from annotator.purposes.find.flow import Counted, Flow
from ranking.screening.progress import Progress

MOST_LISTED = 12
PADDING, ROW_GAP = 10, 28
# As attributes too, for programs that open a saved drawing without its styles.
OUTLINE = {"fill": "none", "stroke": "#59636e"}


def finds_chart(progress: Progress, *, ahead: bool = True) -> LineChart:
    x, y = [point.reviewed for point in progress.curve], [point.found for point in progress.curve]
    # Level until the review before each find, so that a dry run looks like one.
    steps = dict(zip((n - 1 for n in x[1:]), y, strict=False)) | dict(zip(x, y, strict=True))
    series, marks = [Series("Included", list(steps), list(steps.values()), colour=1)], []
    if ahead and progress.to_stop and progress.reviewed:
        marks.append(Mark("Stop, with no more finds", x=progress.reviewed + progress.to_stop))
    screened, found = Axis("Records screened", "integer", low=0), Axis("Found", "integer", low=0)
    return LineChart("Relevant records found", screened, found, series, marks)


def without_bands(chart: LineChart) -> LineChart:
    """Ranges of F rest on spot checks, and screening has none."""
    return replace(chart, series=[replace(series, low=None, high=None) for series in chart.series])


@dataclass(frozen=True)
class Box:
    head: Counted
    parts: Sequence[Counted] = ()

    def lines(self, width: float) -> list[tuple[str, bool]]:
        """Each with whether it is of the heading."""
        parts, rest = self.parts[:MOST_LISTED], self.parts[MOST_LISTED:]
        if rest:
            parts = [*parts, Counted(f"{len(rest):,} more", sum(part.count for part in rest))]
        return [(line, each is self.head) for each in (self.head, *parts) for line in wrapped(each, width)]


def wrapped(item: Counted, width: float) -> list[str]:
    words = f"{item.name} (n\xa0=\xa0{item.count:,})"
    attempts = (textwrap.wrap(words, length) for length in range(int(width / 7), 0, -1))
    return next(lines for lines in attempts if max(map(text_width, lines)) <= width)


@dataclass(frozen=True)
class FlowDiagram(Chart):
    """Down the left go the records that remain. To the right of each box are those that leave there."""

    flow: Flow
    title: str = "PRISMA flow of records"

    @property
    def rows(self) -> list[tuple[Box, list[Box]]]:
        flow = self.flow
        removed = [Counted("Duplicates", flow.duplicates)]
        removed += [Counted("Could not be imported", flow.unreadable)] * bool(flow.unreadable)
        elsewhere = [Counted("Of which before import", flow.decided_elsewhere)] * bool(flow.decided_elsewhere)
        undecided = [Box(Counted("Not yet decided", flow.undecided), flow.open_kinds)] * bool(flow.undecided)
        return [
            (
                Box(Counted("Records identified", flow.identified), flow.files),
                [Box(Counted("Removed before screening", flow.duplicates + flow.unreadable), removed)],
            ),
            (Box(Counted("Records to screen", flow.unique)), [Box(Counted("Not read", flow.not_read))]),
            (
                Box(Counted("Records screened", flow.screened), elsewhere),
                [Box(Counted("Records excluded", flow.excluded), flow.reasons), *undecided],
            ),
            (Box(Counted("Records included", flow.included)), []),
        ]

    def draw(self, width: int) -> tuple[list[Markup], float]:
        gap = width / 14
        size, top, above = (width - gap - 2) / 2, 1.0, 0.0
        parts: list[Markup] = []
        for remaining, leaving in self.rows:
            if above:
                parts.append(arrow(f"M{size / 2:.0f} {above:.0f}V{top:.0f}m-4-7l4 7l4-7"))
            above, beside = top + draw_box(parts, remaining, 1, top, size), top
            start, edge = top + PADDING + LINE_HEIGHT / 2, size + 1
            for box in leaving:
                end = beside + PADDING + LINE_HEIGHT / 2
                way = f"M{edge:.0f} {start:.0f}h{gap / 2:.0f}V{end:.0f}H{edge + gap:.0f}"
                parts.append(arrow(f"{way}m-7-4l7 4l-7 4"))
                beside += draw_box(parts, box, edge + gap, beside, size) + PADDING
            top = max(above, beside - PADDING) + ROW_GAP
        return parts, above + 1

    def table(self) -> Table:
        boxes = [box for remaining, leaving in self.rows for box in (remaining, *leaving)]
        rows = []
        for box in boxes:
            rows.append([box.head.name, "", str(box.head.count)])
            rows += [[box.head.name, part.name, str(part.count)] for part in box.parts]
        return ["Stage", "Part", "Records"], rows


def arrow(path: str) -> Markup:
    return tag("path", "chart-axis", d=path, **OUTLINE)


def draw_box(parts: list[Markup], box: Box, x: float, y: float, width: float) -> float:
    """Returns its height."""
    lines = box.lines(width - 2 * PADDING)
    height = len(lines) * LINE_HEIGHT + 2 * PADDING
    parts.append(tag("rect", "chart-axis", x=x, y=y, width=width, height=height, rx=4, **OUTLINE))
    for number, (line, is_head) in enumerate(lines):
        words = text(line, x + PADDING, y + PADDING + (number + 0.5) * LINE_HEIGHT)
        parts.append(tag("g", "", words, font_weight=600) if is_head else words)
    return height
