"""Pairing the rows of a correction that neither an id nor a long text gives away: by place and likeness."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import lru_cache
from itertools import islice, pairwise
from typing import TYPE_CHECKING

from django.db.models.functions import Substr

from corpus.importing.pairing import AT_ONCE, Entry, Pairs, entries
from corpus.models import Document
from corpus.tables import batched

if TYPE_CHECKING:
    from corpus.importing.overlap import Comparison

ALIKE = 0.55
COMPARED_CHARACTERS = 1_000
MOST_DOCUMENTS, MOST_COMPARISONS = 50_000, 250_000


def load_texts(documents: Iterable[Entry]) -> None:
    for some in batched(documents, AT_ONCE):
        found = Document.objects.filter(pk__in=[each.number for each in some])
        texts = dict(found.values_list("pk", Substr("text", 1, COMPARED_CHARACTERS)))
        for each in some:
            each.text = texts.get(each.number, "")


@lru_cache(maxsize=1_024)
def trigrams(text: str) -> frozenset[str]:
    plain = f"  {' '.join(text.casefold().split())} "
    return frozenset(plain[at : at + 3] for at in range(len(plain) - 2))


def likeness(one: str, other: str) -> float:
    """From 0 to 1. The shorter text counts most, so that a remark may be added or a name cut."""
    first, second = trigrams(one[:COMPARED_CHARACTERS]), trigrams(other[:COMPARED_CHARACTERS])
    fewer, more = sorted((len(first), len(second)))
    return len(first & second) / (fewer + 0.15 * (more - fewer))


def add_by_place(pairs: Pairs, compared: "Comparison", taken: Collection[int]) -> None:
    """`pairs` has the sure ones. A column that serves as an id comes before a row's place among them."""
    held, paired = compared.earlier.rows.all(), {each.number for each in pairs.values()}
    if compared.size > MOST_DOCUMENTS:
        held = held.filter(document__pk__range=(min(paired) - AT_ONCE, max(paired) + AT_ONCE))
    lines = held.values_list("document", "lines")[:MOST_DOCUMENTS]
    order = [pk for _, pk in sorted((int(numbers.partition(" ")[0] or 0), pk) for pk, numbers in lines)]
    free = [pk for pk in order if pk not in paired and pk not in taken]
    documents = {
        e.number: e for e in entries(compared.earlier.project_id, Document.objects.all(), "pk", free)
    }
    if compared.is_renumbered:
        documents = {pk: replace(each, key=None, id=None) for pk, each in documents.items()}
    rows = compared.rows
    for name in compared.keys[:1]:
        pairs.add(
            (row for row in rows if name in row.columns), documents.values(), "", [name, *compared.questions]
        )
        rows = [row for row in rows if row in pairs or name not in row.columns]
    others = [row.text for row in islice(pairs, 20)]
    for gap_rows, gap in gaps(pairs, rows, order, documents):
        found = Pairs()
        found.add_by_text(gap_rows, gap, [*compared.steady, *compared.questions])
        left = [*{*gap}.difference(found.values())]
        if 0 < (len(gap_rows) - len(found)) * len(left) <= MOST_COMPARISONS:
            add_alike(found, [row for row in gap_rows if row not in found], left, others, compared)
        pairs.update(found)


def gaps(
    pairs: Pairs, rows: list[Entry], order: list[int], documents: dict[int, Entry]
) -> list[tuple[list[Entry], list[Entry]]]:
    """The free rows and documents that follow each pair. In a file that was sorted anew, all are one gap."""
    place = {pk: at for at, pk in enumerate(order)}
    places = [place[pairs[row].number] for row in rows if row in pairs and pairs[row].number in place]
    is_in_order = sum(one < other for one, other in pairwise(places)) >= 0.9 * (len(places) - 1)
    found: dict[int, tuple[list[Entry], list[Entry]]] = defaultdict(lambda: ([], []))
    before, paired = 0, {each.number for each in pairs.values()}
    for row in rows:
        if row not in pairs:
            found[before][0].append(row)
        elif is_in_order:
            before = pairs[row].number
    before = 0
    for pk in order:
        if pk not in paired and pk in documents:
            found[before][1].append(documents[pk])
        elif is_in_order and pk in paired:
            before = pk
    return [gap for gap in found.values() if all(gap)]


def add_alike(
    pairs: Pairs, rows: list[Entry], documents: list[Entry], others: list[str], compared: "Comparison"
) -> None:
    """A row must be more like its document than like `others`, which may all share a form.

    One row alone in the place of one document, with the same columns, is that document however it reads.
    """
    load_texts(documents)
    is_alone = len(rows) == len(documents) == 1 and compared.share >= 0.7
    scored = []
    for row in rows:
        needed = min(1, max([ALIKE, *(likeness(row.text, other) + 0.02 for other in others)]))
        for each in documents:
            if not (row.id and each.id) and (score := likeness(row.text, each.text)) >= needed * (
                not is_alone
            ):
                differences = row.differences(each, compared.steady)
                if differences <= (score >= needed) and not row.differences(each, compared.questions):
                    scored.append((differences, -score, row.number, each.number, row, each))
    taken = set()
    for *_, row, each in sorted(scored, key=lambda item: item[:4]):
        if row not in pairs and each not in taken:
            pairs[row] = each
            taken.add(each)
