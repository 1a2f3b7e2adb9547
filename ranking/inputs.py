"""Checks of what a library user passes in. Each error names the argument and the cause."""

import copy
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from numbers import Integral, Real
from typing import Any

import numpy as np

from ranking.columns import encode
from ranking.problem import Scheme
from ranking.suggestions import UNNAMED, Suggestion, Suggestions

Suggested = set[str] | dict[str, float] | None


def texts(values: Iterable[str], name: str) -> list[str]:
    items = _listed(values, name, "a list of strings")
    for position, item in enumerate(items):
        if not isinstance(item, str):
            raise TypeError(f"{name}[{position}] must be a string, not {type(item).__name__}")
    return items


def columns(given: Mapping[str, Iterable[object]] | None, expected: int) -> np.ndarray | None:
    if given is None:
        return None
    if not hasattr(given, "items"):
        raise TypeError("columns must map each column's name to its cells")
    listed = {name: _listed(cells, f"columns[{name!r}]", "a list of cells") for name, cells in given.items()}
    for name, cells in listed.items():
        if len(cells) != expected:
            raise ValueError(
                f"columns[{name!r}] has {len(cells)} cells, and there are {expected} examples and texts"
            )
    return encode(list(listed.values()))


def label_set(labels: Iterable[str], name: str) -> set[str]:
    items = _listed(labels, name, 'a set of labels, such as {"grain"} or set()')
    for item in items:
        if not isinstance(item, str):
            raise TypeError(f"{name} must hold strings, not {item!r}")
        if not item.strip():
            raise ValueError(f"{name} holds a label without a name")
    return set(map(str, items))


def label_sets(values: Iterable[Collection[str]], expected: int) -> list[set[str]]:
    items = _listed(values, "train_labels", "a list of sets of labels")
    if len(items) != expected:
        raise ValueError(f"There are {expected} train_texts but {len(items)} train_labels")
    return [label_set(item, f"train_labels[{position}]") for position, item in enumerate(items)]


def sources(
    values: Iterable[Any] | Mapping[str, Iterable[Any]] | None, expected: int
) -> dict[str, list[Suggested]]:
    """Each source's answers by its name. An answer is None, a set of labels, or {label: probability}."""
    if values is None:
        return {}
    if not isinstance(values, Mapping):
        return {UNNAMED: source(values, "suggestions", expected)}
    names = texts(values.keys(), "The names of suggestions")
    return {name: source(values[name], f"suggestions[{name!r}]", expected) for name in names}


def suggestions(name: str, answers: list[Suggested], scheme: Scheme) -> Suggestions:
    """A source that gives one value for each text, and names different labels, states its confidence."""
    stated = [answer for answer in answers if isinstance(answer, Mapping) and answer]
    chooses = all(len(set(a.values())) == 1 for a in stated) and len(set(map(frozenset, stated))) > 1
    column = {label: at for at, label in enumerate(scheme.names)}
    rows: list[Suggestion] = []
    for answer in answers:
        if isinstance(answer, Mapping):
            rows.append({column[label]: p for label, p in answer.items()})
        else:
            rows.append(None if answer is None else {column[label] for label in answer})
    return Suggestions.of(rows, scheme, name, [chooses or getattr(a, "chosen", False) for a in answers])


def scheme(
    examples: list[set[str]],
    suggested: Iterable[list[Suggested]],
    labels: Collection[str] | Mapping[str, str],
    single_choice: Collection[str] | None,
) -> Scheme:
    """Every label that is named anywhere, in alphabetical order."""
    described = dict(labels) if isinstance(labels, Mapping) else {}
    named = label_set(described.keys() if isinstance(labels, Mapping) else labels, "labels")
    names = tuple(sorted(named.union(*examples, *(a for answers in suggested for a in answers if a))))
    if not names:
        raise ValueError("There are no labels: give examples that have some, suggestions, or labels=[...]")
    plain = Scheme(names, tuple(texts([described.get(name, "") for name in names], "descriptions")))
    guessed = Scheme.guess(names, plain.encode(examples), plain.descriptions)
    if single_choice is None:
        return guessed
    groups, chosen = plain.groups, texts(single_choice, "single_choice")
    for group in chosen:
        if group not in groups:
            raise ValueError(f"single_choice names {group!r}, but the groups are {sorted(groups)}")
        if examples and groups[group] not in guessed.single_choice:
            raise ValueError(f"{group!r} cannot be single-choice: not every example has exactly one of it")
    return replace(plain, single_choice=tuple(g for name, g in groups.items() if name in chosen))


def sought(find: str, examples: list[set[str]], labels: Collection[str] | Mapping[str, str]) -> Scheme:
    """The label to find, alone."""
    if not isinstance(find, str) or not find.strip():
        raise ValueError(f"find must be a label's name, not {find!r}")
    named = scheme(examples, [], labels or ([] if any(examples) else [find]), ())
    if find not in named.names:
        raise ValueError(f"find is {find!r}, but the labels are {list(named.names)}. Add it to labels=[...]")
    return Scheme((find,), (named.descriptions[named.names.index(find)],))


def count(value: int) -> int:
    if not isinstance(value, Integral) or value < 0:
        raise ValueError(f"count must be a whole number from 0, not {value!r}")
    return int(value)


def positions(values: Iterable[int], size: int) -> np.ndarray:
    """Each once, ascending."""
    items = _listed(values, "positions", "a list of positions in texts")
    if not items:
        raise ValueError("Shares need at least one text")
    for item in items:
        if not isinstance(item, Integral) or isinstance(item, bool):
            raise TypeError(f"positions must hold whole numbers, not {item!r}")
        if not 0 <= int(item) < size:
            raise IndexError(f"position {item} is not among the {size} texts")
    return np.unique(np.array(items, np.int64))


def widened(scheme: Scheme, answers: list[Suggested]) -> Scheme:
    """With any labels that only the `answers` name, after its own."""
    new = sorted({name for answer in answers for name in answer or ()}.difference(scheme.names))
    return Scheme((*scheme.names, *new), (), scheme.single_choice)


def source(values: Any, name: str, expected: int) -> list[Suggested]:
    items = _listed(values, name, "a list with an entry for each text")
    if len(items) != expected:
        raise ValueError(f"There are {expected} texts but {len(items)} {name}")
    return [None if item is None else _suggestion(item, f"{name}[{i}]") for i, item in enumerate(items)]


def _suggestion(item: Any, name: str) -> Suggested:
    if not isinstance(item, Mapping):
        return label_set(item, name)
    for label in label_set(item.keys(), name):
        if not isinstance(item[label], Real) or not 0 <= item[label] <= 1:
            raise ValueError(f"{name}[{label!r}] must be a probability from 0 to 1, not {item[label]!r}")
    return copy.copy(item) if isinstance(item, dict) else dict(item)


def _listed(values: Any, name: str, wanted: str) -> list[Any]:
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable):
        raise TypeError(f"{name} must be {wanted}, not {type(values).__name__}")
    return list(values)
