"""Finds the papers among many records, comparing only those that have something in common."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping
from dataclasses import dataclass

from corpus.references.comparing import Likeness, agreements, compare
from corpus.references.fields import Reference

Pair = tuple[int, int]  # Two records' numbers, the lower first.

TITLE_END = 20  # Letters.
NEIGHBOURS = 12  # Thousands of records can share “Editorial”, or the DOI of a supplement.


@dataclass(frozen=True)
class Matches:
    """`same` has just enough pairs to join each paper's records. `doubtful` has one for two groups."""

    same: list[Pair]
    doubtful: list[Pair]
    papers: dict[int, int]  # For each record that has duplicates, the lowest number among them.


def match(
    references: Mapping[int, Reference],
    verdicts: Mapping[Pair, bool] | None = None,
    parted: Collection[int] = (),
) -> Matches:
    """`verdicts` are people's, on whether a pair is one paper, and outrank any likeness.

    People took the `parted` records out of their groups, so only later ones can join them.
    """
    groups, verdicts = Groups(references, parted), verdicts or {}
    for pair in (pair for pair, is_same in verdicts.items() if not is_same):
        groups.keep_apart(pair)
    pairs = ((a, b) for a, b in candidates(references) if b not in parted)
    compared = ((compare(references[a], references[b]), (a, b)) for a, b in pairs)
    alike = sorted((-likeness, -fields, pair) for (likeness, fields), pair in compared if likeness)
    same, doubtful = [], dict[frozenset[int], Pair]()
    # The surest come first, so that a scant record cannot tie two papers together.
    for likeness, _, pair in alike:
        if -likeness == Likeness.SAME and groups.are_open(pair) and groups.fit(pair):
            groups.join(pair)
            same.append(pair)
    for pair in filter(verdicts.get, verdicts):
        groups.join(pair)
    for *_, pair in alike:
        if groups.are_open(pair):
            doubtful.setdefault(frozenset(map(groups.leader, pair)), pair)
    return Matches(
        same, list(doubtful.values()), {n: groups.leader(n) for n in [*groups.leaders, *groups.members]}
    )


def candidates(references: Mapping[int, Reference]) -> set[Pair]:
    def place(number: int) -> tuple[object, ...]:
        each = references[number]
        return each.title, each.year, *(sorted(map(str, n)) for n in (each.volume, each.issue)), each.pages

    blocks: dict[Hashable, list[int]] = defaultdict(list)
    for number in sorted(references, key=place):
        for key in keys_of(references[number]):
            blocks[key].append(number)
    return {
        (min(number, other), max(number, other))
        for block in blocks.values()
        for at, number in enumerate(block, 1)
        for other in block[at : at + NEIGHBOURS]
    }


def keys_of(each: Reference) -> Iterator[Hashable]:
    """Two records of one paper are all but sure to have one of these in common."""
    yield from {*filter(None, (each.title[:TITLE_END], each.title[-TITLE_END:], each.doi, each.pmid))}
    if each.authors:
        yield each.authors[0], each.year
    if each.pages:
        yield each.volume, each.year, each.pages[0]


class Groups:
    """A union-find that remembers what each group holds, and which records people said are other papers."""

    def __init__(self, references: Mapping[int, Reference], parted: Collection[int] = ()) -> None:
        self.references, self.with_parted = references, set(parted)
        self.leaders: dict[int, int] = {}
        self.members: dict[int, set[Reference]] = {}
        self.others: dict[int, set[int]] = defaultdict(set)

    def leader(self, number: int) -> int:
        while (above := self.leaders.get(number, number)) != number:
            self.leaders[number] = self.leaders.get(above, above)
            number = above
        return number

    def held_by(self, leader: int) -> Collection[Reference]:
        return self.members.get(leader) or [*filter(None, [self.references.get(leader)])]

    def keep_apart(self, pair: Pair) -> None:
        for one, other in (pair, pair[::-1]):
            self.others[self.leader(one)].add(other)

    def are_open(self, pair: Pair) -> bool:
        """Whether they are two groups that nobody has told apart."""
        a, b = map(self.leader, pair)
        return a != b and not {a, b} <= self.with_parted and b not in map(self.leader, self.others.get(a, ()))

    def fit(self, pair: Pair) -> bool:
        a, b = (self.held_by(self.leader(number)) for number in pair)
        return not any(agreements(one, other).is_apart for one in a for other in b)

    def join(self, pair: Pair) -> None:
        a, b = sorted(map(self.leader, pair))
        if a != b:
            self.members[a] = {*self.held_by(a), *self.held_by(b)}
            self.members.pop(b, None)
            self.others[a] |= self.others.pop(b, set())
            self.with_parted.update([a] * (b in self.with_parted))
            self.leaders[b] = a
