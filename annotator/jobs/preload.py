"""Imported by the fork server alone, so that each child starts with its handler loaded."""

from annotator.jobs.kinds import Lane, load_handlers
from annotator.server.startup import loading, start_django

with loading():
    start_django()
    load_handlers([Lane.LONG, Lane.BACKGROUND, Lane.LLM])
