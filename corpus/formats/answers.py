"""People's answers as labelling programs write them, restated as plain cells with a row for each person."""

import re
from collections.abc import Iterator
from typing import Any

from corpus.formats import names, values
from corpus.formats.layout import Layout
from corpus.formats.records import ASKED, UNCLEAR, VOTES, BadRow, Cells, Chosen, RowError, Rows
from corpus.formats.values import as_labels, as_text, is_missing, label_name, structure_in

RAYYAN_VOTES = re.compile(r"RAYYAN-INCLUSION:\s*\{([^}]*)")
ARGILLA_KEY = re.compile(r"(.+)\.(responses|suggestion)(\.\w+)?")


def restated(rows: Rows, layout: Layout) -> Rows:
    """Label Studio's tasks are told row by row, since our own exports come in that shape too."""
    restate = RESTATERS.get(layout.origin)
    subheaders = []  # They come again where files were joined.
    for row in rows:
        if not isinstance(row, BadRow) and (row[0] < layout.first_row or row[1] in subheaders):
            subheaders += [row[1]] if row[0] < layout.first_row else []
            continue
        if isinstance(row, BadRow) or not (restate or (layout.is_json and is_task(row[1]))):
            yield row
            continue
        try:
            yield from [(row[0], cells) for cells in (restate or label_studio)(row[1], layout)]
        except RowError as error:
            yield BadRow(row[0], str(error))


def items_in(value: Any) -> list[Any]:
    value = structure_in(value)
    return value if isinstance(value, list) else []


def objects_in(value: Any) -> list[Cells]:
    """An export may list bare ids in place of the objects."""
    return [item for item in items_in(value) if isinstance(item, dict)]


def mapping(value: Any) -> Cells:
    value = structure_in(value)
    return value if isinstance(value, dict) else {}


def suggested(by_question: dict[str, list[str]], score: Any, layout: Layout) -> list[str] | Chosen:
    """A model's answer. `score` is one number, or one for each label."""
    labels = [
        f"{names.without_label(question)}/{name}" if layout.label_style == "groups" else name
        for question, chosen in by_question.items()
        for name in chosen
    ]
    scores = score if isinstance(score, list) else [score] * len(labels)
    try:
        return Chosen(zip(labels, map(values.as_probability, scores), strict=True)) or labels
    except ValueError:  # No score, or one that is no probability, takes nothing from the labels.
        return labels


def is_task(cells: Cells) -> bool:
    return isinstance(cells.get("data"), dict) and not names.matching(cells, names.TEXT)


def choices(answer: Cells) -> dict[str, list[str]]:
    """The labels that each Choices or Taxonomy control gives to the whole text."""
    chosen: dict[str, list[str]] = {}
    for result in objects_in(answer.get("result")):
        value = mapping(result.get("value"))
        if ("choices" in value or "taxonomy" in value) and "start" not in value:
            chosen.setdefault(as_text(result.get("from_name")), []).extend(as_labels(value, "") or ())
    return chosen


def is_standing(annotation: Cells) -> bool:
    """Neither skipped, nor rejected by its last review and left so."""
    reviews = sorted(objects_in(annotation.get("reviews")), key=lambda review: str(review.get("created_at")))
    action = annotation.get("last_action")
    is_rejected = bool(reviews) and reviews[-1].get("accepted") is False and action != "updated"
    return not (annotation.get("was_cancelled") or is_rejected or action == "rejected")


def label_studio(task: Cells, layout: Layout) -> Iterator[Cells]:
    cells = {"id": task.get("id"), **task["data"]}
    cells |= dict.fromkeys(("annotation_id", "annotator", "lead_time"))
    for prediction in objects_in(task.get("predictions")):
        if (predicted := choices(prediction)) or not prediction.get("result"):
            cells |= {control: {"choices": None} for control in predicted}
            name = as_text(prediction.get("model_version")) or "suggestions"
            answer = suggested(predicted, prediction.get("score"), layout)
            cells["sources"] = mapping(cells.get("sources")) | {name: answer}
    answers = [*filter(is_standing, objects_in(task.get("annotations", task.get("completions"))))]
    # An answer marked as ground truth has already settled any disagreement.
    answers = [annotation for annotation in answers if annotation.get("ground_truth")] or answers
    for position, annotation in enumerate(answers, 1):
        person = annotation.get("completed_by")
        person = person.get("email", person.get("id")) if isinstance(person, dict) else person
        chosen = {control: {"choices": labels} for control, labels in choices(annotation).items()}
        if chosen or not annotation.get("result"):
            yield {**cells, "annotator": f"#{position}" if person is None else person, **chosen}
        else:
            yield {**cells, UNCLEAR: True}
    if not answers:
        yield cells


def prodigy(task: Cells, layout: Layout) -> Iterator[Cells]:
    """A task offers options, or asks about one label. Rejecting options says only that they are wrong."""
    answer, label, view = task.get("answer"), task.get("label"), as_text(task.get("_view_id"))
    cells = {**task, "annotator": task.get("_annotator_id") or task.get("_session_id"), "accept": None}
    if isinstance(picked := structure_in(task.get("accept")), list):
        options = {as_text(option.get("id")): option for option in objects_in(task.get("options"))}
        # An option's id is its label, unless the options are only numbered.
        shown = {key: as_text(o.get("text", key)) if key.isdigit() else key for key, o in options.items()}
        if answer == "accept":
            cells["accept"] = [shown.get(key, key) for key in map(as_text, picked)]
            cells[ASKED] = frozenset(shown.values()) or None
    elif is_missing(label) or view.startswith(("ner", "span", "pos", "dep", "relations")):
        cells[UNCLEAR] = True
    elif answer in ("accept", "reject"):
        cells |= {"accept": [label] if answer == "accept" else [], ASKED: frozenset([label_name(label)])}
    yield cells


def spacy(cells: Cells, layout: Layout) -> Iterator[Cells]:
    """A label that `cats` leaves out is unknown, and a fraction is a model's score."""
    cats = {name: value for name, value in mapping(cells.get("cats")).items() if value is not None}
    if None not in map(values.as_flag, cats.values()):
        yield {**cells, "cats": cats or None, ASKED: frozenset(cats)}
    else:
        yield {**cells, "cats": None, "suggestions": cats}


def argilla_flat(record: Cells) -> Cells:
    """A nested record with the keys of a flat one."""
    flat = {key: value for key, value in record.items() if key not in ("responses", "suggestions", "vectors")}
    for question, given in mapping(record.get("responses")).items():
        flat[f"{question}.responses"] = [each.get("value") for each in objects_in(given)]
        flat[f"{question}.responses.users"] = [each.get("user_id") for each in objects_in(given)]
    for question, given in mapping(record.get("suggestions")).items():
        flat |= {f"{question}.suggestion.{k}".removesuffix(".value"): v for k, v in mapping(given).items()}
    return mapping(flat.pop("metadata", None)) | mapping(flat.pop("fields", None)) | flat


def argilla(record: Cells, layout: Layout) -> Iterator[Cells]:
    """Only submitted answers count. Where they have no status, the record must be complete."""
    flat = argilla_flat(record)
    cells = {k: None if ARGILLA_KEY.fullmatch(k) else v for k, v in flat.items()} | {"annotator": None}
    by_person: dict[str, Cells] = {}
    by_agent: dict[str, tuple[dict[str, list[str]], list[Any]]] = {}
    for question in dict.fromkeys(match[1] for match in map(ARGILLA_KEY.fullmatch, flat) if match):
        answers = items_in(flat.get(key := f"{question}.responses"))
        users = items_in(flat.get(f"{key}.users")) or range(len(answers))
        states = items_in(flat.get(f"{key}.status")) or [flat.get("status")] * len(answers)
        for answer, user, state in zip(answers, users, states, strict=False):
            if state in ("submitted", "completed") and (chosen := named(answer)) is not None:
                by_person.setdefault(as_text(user), {})[question] = {"choices": chosen}
            elif state != "discarded":
                cells[UNCLEAR] = True
        chosen = named(flat.get(key := f"{question}.suggestion"))
        # Until the label columns are known, a suggestion shows what kind of question this is.
        cells[question] = {"choices": chosen} if chosen and not layout.columns else None
        if chosen is not None and question in layout.label_columns:
            said, scores = by_agent.setdefault(as_text(flat.get(f"{key}.agent")) or "suggestions", ({}, []))
            said[question] = chosen
            scores += items_in(flat.get(f"{key}.score")) or [flat.get(f"{key}.score")] * len(chosen)
    cells["sources"] = {agent: suggested(*answer, layout) for agent, answer in by_agent.items()} or None
    yield from [{**cells, "annotator": person, **given} for person, given in by_person.items()] or [cells]


def named(answer: Any) -> list[str] | None:
    """The labels in an answer of Argilla's. None for a rating, a ranking or spans."""
    labels = [answer] if isinstance(answer := structure_in(answer), str) else answer
    return labels if isinstance(labels, list) and all(isinstance(n, str) and n for n in labels) else None


def rayyan(cells: Cells, layout: Layout) -> Iterator[Cells]:
    """The screeners' decisions are in the notes. Any “Maybe” or conflict leaves the paper to be screened."""
    notes = cells.get(names.first(cells, ["notes"]))
    found = RAYYAN_VOTES.findall(" ".join(map(str, notes)) if isinstance(notes, list) else as_text(notes))
    votes = re.findall(r'(?:=>|:)\s*"?(Included|Excluded|Maybe)', found[-1]) if found else []
    if len(set(votes)) > 1 or "Maybe" in votes:
        share = (votes.count("Included") + votes.count("Maybe") / 2) / len(votes)
        yield {**cells, UNCLEAR: True, "sources": {VOTES: {"relevant": share}}}
    else:
        yield {**cells, "included": int(votes[0] == "Included")} if votes else cells


RESTATERS = {"prodigy": prodigy, "spacy": spacy, "argilla": argilla, "rayyan": rayyan}
