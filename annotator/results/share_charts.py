"""Shares as charts, in which each bar and month leads to its documents."""

from itertools import groupby
from urllib.parse import urlencode

from django.urls import reverse

from annotator.charts import Axis, Bar, BarChart, Chart, LineChart, Mark, Series
from annotator.results.dates import MONTH
from annotator.results.shares import SHARE, Results, Share

MOST_LABELS, MOST_CHARTS, MOST_SEGMENTS, MOST_DIFFERENCES = 100, 6, 50, 5
MARKS = {None: "", "higher": "▲", "lower": "▼"}
COLOURS = {None: 1, "higher": 3, "lower": 2}


def link_to(results: Results, share: Share) -> str:
    query: dict[str, object] = {"label": share.label_id}
    if share.segment is not None:
        query |= {"by": results.by, "segment": share.segment}
    if upload := results.scope.upload:
        query["upload"] = upload.pk
    return f"{reverse('documents', args=[results.scope.project.pk])}?{urlencode(query)}"


def bar_of(results: Results, share: Share, name: str, *, linked: bool = True) -> Bar:
    note = f"{MARKS[share.differs]} {share.count:,} · ".lstrip()
    link = link_to(results, share) if linked else ""
    return Bar(name, share.value, share.low, share.high, COLOURS[share.differs], note, link)


def overall_chart(results: Results, *, linked: bool = True) -> Chart:
    bars = [bar_of(results, share, share.label, linked=linked) for share in results.overall[:MOST_LABELS]]
    title = "Each label" if len(bars) == len(results.overall) else f"The {len(bars)} commonest labels"
    return BarChart(f"{title}: count and share", "Label", SHARE, bars)


def split_charts(results: Results, label_id: int | None) -> list[Chart]:
    """Of that label, or of the commonest."""
    by_label = {pk: list(shares) for pk, shares in groupby(results.split, lambda share: share.label_id)}
    wanted = [share for share in results.overall if share.label_id == label_id] or results.overall
    draw = trend_chart if results.is_monthly else segment_chart
    return [draw(results, each, by_label[each.label_id]) for each in wanted[:MOST_CHARTS] if by_label]


def segment_chart(results: Results, overall: Share, shares: list[Share]) -> Chart:
    largest = set(sorted(shares, key=lambda share: -share.documents)[:MOST_SEGMENTS])
    bars = [bar_of(results, share, share.segment or "(blank)") for share in shares if share in largest]
    title = f"{overall.label}, by {results.by}" + f" (the {len(bars)} largest)" * (len(bars) < len(shares))
    whole = bar_of(results, overall, "All documents")
    return BarChart(title, results.by, SHARE, [whole, *bars])


def trend_chart(results: Results, overall: Share, shares: list[Share]) -> Chart:
    dated = {
        int(month[:4]) * 12 + int(month[5:]) - 1: share
        for share in shares
        if MONTH.fullmatch(month := share.segment or "")
    }
    value, low, high = ([getattr(each, end) for each in dated.values()] for end in ("value", "low", "high"))
    return LineChart(
        f"{overall.label}, by month of {results.by}",
        Axis("Month", "month"),
        SHARE,
        [Series(overall.label, list(dated), value, low, high)],
        [Mark(MARKS[share.differs], x, share.value) for x, share in dated.items() if share.differs],
        {x: link_to(results, share) for x, share in dated.items()},
    )


def differences(results: Results) -> list[tuple[Share, Share, str]]:
    """Those that concern the most documents, each with the label's overall share and a link."""
    usual = {share.label: share for share in results.overall}
    marked = [share for share in results.split if share.differs]
    marked.sort(key=lambda share: -abs(share.value - usual[share.label].value) * share.documents)
    return [(share, usual[share.label], link_to(results, share)) for share in marked[:MOST_DIFFERENCES]]
