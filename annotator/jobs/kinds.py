"""Every kind of job. Job rows store their names."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum

from django.utils.module_loading import import_string

from annotator.purposes.lookup import purposes


class Lane(StrEnum):
    """Each has its own places in a worker, so that work in one never waits for work in another."""

    QUICK = "quick"  # A thread of the worker, which keeps what it loaded last time.
    LONG = "long"  # A child process, which can be stopped and holds no lock on the interpreter.
    BACKGROUND = "background"  # A child process that takes only spare processor time.
    LLM = "llm"  # A child process that mostly waits for the LLM. One place, so that its rate limit holds.


@dataclass(frozen=True)
class Kind:
    """`handler` is named, not imported, so that the web server never loads the engine.

    It is called as `handler(attempt, **arguments)`, and must be safe to run again after a crash.
    A project's jobs that share a `series` run one at a time, oldest first.
    """

    name: str
    title: str
    handler: str
    lane: Lane = Lane.LONG
    series: str = ""


KINDS: dict[str, Kind] = {}


def declare(name: str, title: str, handler: str, lane: Lane = Lane.LONG, series: str = "") -> Kind:
    KINDS[name] = Kind(name, title, f"annotator.{handler}", lane, series)
    return KINDS[name]


IMPORT = declare("import", "Importing", "transfers.imports.run_import", series="import")
UNDO_IMPORT = declare("undo-import", "Undoing an import", "transfers.imports.run_import", series="import")
MATCH = declare(
    "match", "Finding duplicates", "purposes.find.duplicates.matching.find_duplicates", series="import"
)
PART_ROWS = declare(
    "part-rows", "Parting duplicates", "purposes.find.duplicates.merged_rows.part_rows", series="import"
)

REFRESH = declare("refresh", "Ranking", "training.pipeline.refresh", Lane.QUICK)
FEATURIZE = declare("featurize", "Reading the documents", "training.pipeline.featurize_shard")
FIT = declare("fit", "Training the model", "training.pipeline.fit_run")
SCORE = declare("score", "Scoring the documents", "training.pipeline.score_shard")
DISTIL = declare("distil", "Making the model to use", "training.pipeline.distil_run")
# In spare time, so that it and the next fit cannot take every place from an import.
EXPLAIN = declare("explain", "Finding telling words", "training.explaining.explain", Lane.BACKGROUND)
INDEX_COLUMNS = declare("columns", "Reading the columns", "results.column_index.index_columns")

LOAD_ENCODER = declare(
    "load-encoder", "Fetching the encoder", "training.encoders.load_encoder", Lane.BACKGROUND
)
EMBED = declare("embed", "Computing embeddings", "training.pipeline.embed_shard", Lane.BACKGROUND)
# For the few that a model waits for, which must not queue behind another project's thousands.
EMBED_NOW = declare("embed-now", "Embedding new documents", "training.pipeline.embed_shard")

SETTLE = declare("settle", "Updating reviews", "review.settling.settle_rest", series="settle")
DOUBT = declare("doubt", "Finding doubtful examples", "review.doubtful.queue_doubtful", series="doubt")

SIZE_AUDIT = declare("audit-propose", "Working out audit sizes", "quality.audit.sampling.propose_sizes")
DRAW = declare("audit-draw", "Freezing the labels", "quality.audit.sampling.draw_audit")
CERTIFY = declare("audit-certify", "Working out the audit's result", "quality.audit.certifying.certify")

ASK = declare("llm", "Asking the LLM", "llm.job.ask", Lane.LLM, "llm")
# It waits behind the asking in their series, and so runs however that ends: done, failed or cancelled.
LEARN = declare("llm-learn", "Taking in the answers", "llm.errands.learn", Lane.QUICK, "llm")

FIND_THEMES = declare("themes", "Finding themes", "documents.themes.proposing.propose", series="themes")
NAME_THEMES = declare(
    "theme-names", "Naming the themes", "documents.themes.llm_names.name_themes", Lane.LLM, "themes"
)

SIMULATE = declare(
    "simulate", "Simulating an annotator", "projects.practice.simulate_reviews", Lane.QUICK, "simulate"
)
DELETE = declare("delete", "Deleting a project", "projects.deletion.remove_project")


def load_handlers(lanes: Collection[Lane]) -> None:
    """Import them now, so that the first job does not have to."""
    purposes()
    for kind in KINDS.values():
        if kind.lane in lanes:
            import_string(kind.handler)
