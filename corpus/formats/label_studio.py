"""Label Studio's tasks: read as the rows of its flat exports, one for each annotation, and written."""

from collections.abc import Iterator
from typing import Any

from corpus.formats import names
from corpus.formats.layout import Layout
from corpus.formats.records import BadRow, Cells, RowError, Rows
from corpus.formats.values import as_labels, as_text

BOOKKEEPING = ("annotation_id", "annotator", "created_at", "updated_at", "lead_time", "agreement", "history")


def is_task(cells: Cells) -> bool:
    return isinstance(cells.get("data"), dict) and not names.matching(cells, names.TEXT)


def flattened(rows: Rows, layout: Layout) -> Rows:
    for row in rows:
        if isinstance(row, BadRow) or not is_task(row[1]):
            yield row
            continue
        try:
            yield from [(row[0], cells) for cells in rows_of(row[1], layout)]
        except RowError as error:
            yield BadRow(row[0], str(error))


def objects_in(value: Any) -> list[Cells]:
    """An export may list bare ids in place of the objects."""
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def choices(answer: Cells) -> dict[str, list[str]]:
    """The labels chosen in each Choices or Taxonomy control."""
    chosen: dict[str, list[str]] = {}
    for result in objects_in(answer.get("result")):
        value = result.get("value")
        if isinstance(value, dict) and ("choices" in value or "taxonomy" in value):
            chosen.setdefault(as_text(result.get("from_name")), []).extend(as_labels(value, "") or ())
    return chosen


def rows_of(task: Cells, layout: Layout) -> Iterator[Cells]:
    cells = {
        "id": task.get("id"),
        **task["data"],
        "annotation_id": None,
        "annotator": None,
        "lead_time": None,
    }
    if predictions := objects_in(task.get("predictions")):
        predicted = choices(predictions[-1])
        cells |= {control: {"choices": None} for control in predicted}
        cells["suggestions"] = [
            f"{names.without_label(control)}/{name}" if layout.label_style == "groups" else name
            for control, chosen in predicted.items()
            for name in chosen
        ]
        if (score := predictions[-1].get("score")) is not None:
            cells["score"] = score
    annotations = objects_in(task.get("annotations", task.get("completions")))
    answers = [annotation for annotation in annotations if not annotation.get("was_cancelled")]
    # An answer marked as ground truth has already settled any disagreement.
    answers = [answer for answer in answers if answer.get("ground_truth")] or answers
    for position, answer in enumerate(answers, 1):
        chosen = choices(answer)
        person = answer.get("completed_by")
        person = person.get("email", person.get("id")) if isinstance(person, dict) else person
        yield {
            **cells,
            "annotator": f"#{position}" if person is None else person,
            **{control: {"choices": labels} for control, labels in chosen.items()},
        }
    if not answers:
        yield cells
