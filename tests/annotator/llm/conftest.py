"""A small trained project, and an LLM that knows its true labels."""

import pytest

from tests.ranking.topics import topic_texts
from tests.support import import_rows

TEXTS, LABELS = topic_texts(70)


@pytest.fixture
def rows():
    """The examples d0 to d9, and 60 documents whose labels are a hidden answer key."""
    return [
        {"id": f"d{n}", "text": text, "labels": sorted(labels), "split": "test" if n >= 10 else "train"}
        for n, (text, labels) in enumerate(zip(TEXTS, LABELS, strict=True))
    ]


@pytest.fixture
def upload(project, people, rows, llm):
    truth = {row["text"]: row["labels"] for row in rows}
    llm.answer = lambda body: {"labels": truth.get(body["messages"][-1]["content"], [])}
    return import_rows(project, people.admin, rows)
