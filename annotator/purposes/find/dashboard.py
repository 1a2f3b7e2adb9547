"""A screening's dashboard: what is found, and how far the stop is."""

from typing import Any

from annotator.purposes.dashboard import Dashboard
from annotator.purposes.find.charts import finds_chart, without_bands
from annotator.purposes.find.duplicates.warnings import warnings_of
from annotator.purposes.find.stop import in_words, percent, progress_of
from annotator.quality.dashboard import curves
from annotator.review.rulings import disputes
from annotator.training.figures import read_figures
from annotator.visibility import visible_documents
from annotator.wording import duration
from corpus.errors import version_of
from corpus.models import Document, Project
from corpus.reviews import SECOND_REVIEW


class ScreeningDashboard(Dashboard):
    live_parts = ("progress",)

    def overview(self, project: Project) -> dict[str, Any]:
        found = read_figures(project)
        progress = progress_of(project, found)
        shown = {
            "verdict": in_words(project, progress),
            "disputed": disputes(project).count(),
            "maybe": visible_documents(project).filter(pk__in=project.skips.values("document")).count(),
            "awaiting_second": project.assignments.filter(batch=SECOND_REVIEW).count(),
            "warnings": warnings_of(project).in_words,
            "flagged": project.flags.values("document").distinct().count(),
        }
        version = version_of(found.taken_at, shown)
        return {"project": project, "figures": found, "progress": progress, "version": version, **shown}

    def details(self, context: dict[str, Any]) -> dict[str, Any]:
        project, found, progress = context["project"], context["figures"], context["progress"]
        if not progress:
            return {}
        hours_each = (found.seconds_each or 0) * (1 + project.double_review_share) / 3600
        copies = Document.objects.filter(project=project, original__isnull=False).exclude(example_labels=None)
        total = progress.reviewed + progress.unread + project.example_count - copies.count()
        stops = [
            {
                "recall": percent(stop.recall),
                "is_target": stop.recall == progress.recall,
                "reviews": stop.reviews,
                "time": duration(stop.reviews * hours_each) if hours_each else "",
                "unread": progress.unread - stop.reviews,
            }
            for stop in progress.stops
        ]
        return {
            "recall": percent(progress.recall),
            "total": total,
            "screened": total - progress.unread + progress.undecided,
            "stops": stops,
            "finds_chart": finds_chart(progress),
            "f_chart": without_bands(curves.f_chart(found, ahead=False)),
            "reduction_chart": curves.reduction_chart(found),
        }
