"""A project's model to use. It costs twice a fit, so it is made only when a training's is first asked for."""

import io
import time
from contextlib import suppress
from functools import lru_cache
from typing import Any

from django.http import FileResponse
from django.utils.text import slugify

from annotator.jobs.kinds import DISTIL
from annotator.jobs.presence import missing_service
from annotator.jobs.queue import STOPPED, ensure
from annotator.training import artefacts
from annotator.training.models import Ranking, ranking_of
from corpus.errors import Refusal
from corpus.models import Project
from corpus.projects import locked
from ranking.embeddings import EmbeddingsUnavailable
from ranking.model import Model

MOST_TEXTS, MOST_PROBABILITIES = 10_000, 2_000_000
PATIENCE, PAUSE = 50, 0.1  # Seconds. Proxies commonly give up after 60.


def model_of(project: Project) -> Model:
    """That of the published training, or of a later one. Whoever asks before it is there waits for it."""
    wanted, deadline = ranking_of(project).run_id, time.monotonic() + PATIENCE
    if not wanted:
        raise Refusal("There is no model until the project has documents and labels, and is trained.")
    has_asked = False
    while True:
        made_from = ranking_of(project).model_run
        if made_from and made_from >= wanted:
            with suppress(artefacts.ArtefactMissing):
                return load_saved(project.pk, project.created_at, made_from)
        # A job that was under way may have made an earlier training's.
        if made_from or not has_asked:
            with locked(project.pk):
                if Ranking.objects.filter(project=project, model_run=made_from).update(model_run=0):
                    ensure(DISTIL, project)
            has_asked = True
        if stopped := project.jobs.filter(kind=DISTIL.name, state__in=STOPPED).first():
            raise Refusal(f"The model could not be made: {stopped.error or 'it was cancelled.'} See Jobs.")
        if missing_service() or time.monotonic() > deadline:
            raise Refusal("The model is being made, which needs a worker. Try again in a moment.")
        time.sleep(PAUSE)


@lru_cache(maxsize=4)
def load_saved(project_id: int, created_at: object, run_id: int) -> Model:
    """The time is part of the key because a restored database may use an id again."""
    return artefacts.fetch(project_id, f"saved-{run_id}", Model)


def predict(project: Project, texts: list[str]) -> list[dict[str, Any]]:
    model = model_of(project)
    if len(texts) > (most := min(MOST_TEXTS, MOST_PROBABILITIES // len(model.labels))):
        raise Refusal(f"A call takes at most {most:,} texts in this project, not {len(texts):,}.")
    try:
        return list(model.answers(texts))
    except EmbeddingsUnavailable as error:
        raise Refusal(f"The model needs its encoder. {error}") from error


def model_response(project: Project) -> FileResponse:
    model_of(project).save(file := io.BytesIO())
    file.seek(0)
    name = f"{slugify(project.name, allow_unicode=True) or 'model'}.gainsay"
    return FileResponse(file, as_attachment=True, filename=name, content_type="application/octet-stream")
