"""Whether two records are one paper. No one field is enough, and a doubt keeps both."""

import re
from enum import IntEnum
from typing import NamedTuple

from rapidfuzz import fuzz
from rapidfuzz.distance import OSA, Levenshtein

from corpus.formats.wording import count_words
from corpus.references.fields import Numbering, Reference

ALIKE, UNLIKE = 80, 60  # Percentages of letters that two texts share, in order.
TELLING_TITLE = 4  # Words. Fewer may name a journal's regular column.
LONGEST_ARTICLE = 100  # Pages. A longer range may be that of a whole supplement.
SHORTEST_MISSPELT = 5  # Letters. A shorter word with one changed is another word.
# Added to a title, these make it that of another paper: one about the first, or beside it.
SEQUEL = re.compile(
    r"\b(errat|corrigend|correction|retract|withdrawn|repl[yi]|respon[sd]|comment|addend|protocol|updat|part\b)"
)

Agreement = bool | None  # None where a record is silent, or the two neither agree nor differ.


class Likeness(IntEnum):
    DIFFERENT = 0
    DOUBTFUL = 1
    SAME = 2


class Agreements(NamedTuple):
    authors: Agreement
    abstract: Agreement
    year: Agreement
    journal: Agreement
    volume: Agreement
    issue: Agreement
    pages: Agreement
    identifier: Agreement

    @property
    def is_placed(self) -> bool:
        """At one DOI or page. Several abstracts of a conference can be."""
        where = self.volume or (self.year and self.journal is not False)
        return bool(self.identifier or (self.pages and where))

    @property
    def is_apart(self) -> bool:
        """Published in two places. Nothing outweighs that, as a journal's editorials differ in no more.

        Databases name a journal and number its pages in their own ways, so those count for less.
        """
        if False in (self.volume, self.issue, self.identifier, self.identifier or self.year):
            return True
        return False in (self.journal, self.pages) and not (self.is_placed or (self.volume and self.issue))


def compare(a: Reference, b: Reference) -> tuple[Likeness, int]:
    """Also gives the number of fields that agree, to rank a record's matches."""
    is_extended = extends(a, b) or extends(b, a)
    is_alike = is_extended or bool(a.title and fuzz.ratio(a.title, b.title) >= ALIKE)
    if not (is_alike or same_pages(a, b) or shared(a.doi, b.doi) or shared(a.pmid, b.pmid)):
        return Likeness.DIFFERENT, 0

    has = agreements(a, b)
    is_telling = has_telling_title(a) and has_telling_title(b)
    is_written_alike = (has.authors or has.abstract) and False not in (has.authors, has.abstract)
    # Unlike abstracts on a page, no two articles have one PMID, or fill the same pages.
    is_one_article = shared(a.pmid, b.pmid) or (has.is_placed and fill_same_pages(a, b))
    is_titled_alike = is_alike and same_words(a.words, b.words)
    is_same: Agreement
    is_close: Agreement
    if is_titled_alike:
        if has.pages is False and not is_one_article:
            is_same = is_written_alike and is_telling and (has.identifier or a.supplement == b.supplement)
        elif has.is_placed:
            is_unopposed = is_telling and False not in (has.authors, has.abstract)
            is_same = is_written_alike or is_one_article or has.abstract or is_unopposed
        else:
            is_same = is_written_alike and (has.abstract or (is_telling and (has.year or has.volume)))
    elif is_alike:
        is_same = is_written_alike and (
            is_one_article or (is_extended and has.is_placed and has.pages is not False)
        )
    else:
        is_translated = bool(a.title and b.title) and has.authors and (has.issue or has.identifier)
        is_same = is_written_alike and is_one_article and is_translated
    if is_same and not has.is_apart:
        return Likeness.SAME, has.count(True)

    if is_alike:
        is_unsigned = is_titled_alike and has.authors is None
        is_close = has.is_placed or has.abstract or (is_telling and (has.authors or is_unsigned))
    else:
        is_close = is_written_alike and has.is_placed and a.pages == b.pages
    # One slip in a record is common. Two mean another paper, such as a study's abstract and its article.
    return Likeness.DOUBTFUL if is_close and has.count(False) < 2 else Likeness.DIFFERENT, has.count(True)


def agreements(a: Reference, b: Reference) -> Agreements:
    ids = [each for each in (shared(a.doi, b.doi), shared(a.pmid, b.pmid)) if each is not None]
    # A paper may be online in one year and in print in the next.
    years = abs(a.year - b.year) if a.year and b.year else 1
    abstracts = fuzz.ratio(*cut_alike(a.abstract, b.abstract)) if a.abstract and b.abstract else UNLIKE
    return Agreements(
        authors=same_authors(a.authors, b.authors),
        abstract=None if UNLIKE <= abstracts < ALIKE else abstracts >= ALIKE,
        year=None if years == 1 else not years,
        journal=same_journal(a.journal, b.journal),
        volume=same_volume(a, b),
        issue=same_issue(a, b),
        pages=same_pages(a, b),
        identifier=all(ids) if ids else None,
    )


def has_telling_title(record: Reference) -> bool:
    """A title in a script without spaces is split into no words."""
    return len(record.words) >= TELLING_TITLE or count_words(record.title) >= TELLING_TITLE


def extends(longer: Reference, shorter: Reference) -> bool:
    """By a subtitle, a section's name, or the title in another language."""
    ends = longer.title[: len(shorter.title)], longer.title[-len(shorter.title) :]
    if not (shorter.title and shorter.title in ends):
        return False
    return {*SEQUEL.findall(" ".join(longer.words))} == {*SEQUEL.findall(" ".join(shorter.words))}


def same_words(a: tuple[str, ...], b: tuple[str, ...]) -> bool:
    """But for spacing and spelling. One word makes two trials: “in men” and “in women”."""
    if "".join(a) == "".join(b):
        return True
    shared_runs = Levenshtein.editops(a, b).as_matching_blocks()
    end_a = end_b = 0
    for run in shared_runs:
        one, other = a[end_a : run.a], b[end_b : run.b]
        if not is_respelt("".join(one), "".join(other), max(len(one), len(other))):
            return False
        end_a, end_b = run.a + run.size, run.b + run.size
    return True


def is_respelt(one: str, other: str, words: int) -> bool:
    if one == other or {one, other} == {"", "a"}:
        return True
    is_wordy = min(len(one), len(other)) >= SHORTEST_MISSPELT and (one + other).isalpha()
    return is_wordy and one[:2] == other[:2] and OSA.distance(one, other) <= words


def shared(a: str, b: str) -> Agreement:
    return a == b if a and b else None


def cut_alike(a: str, b: str) -> tuple[str, str]:
    return a[: len(b)], b[: len(a)]


def same_number(a: Numbering, b: Numbering) -> Agreement:
    """A figure says nothing of a word: issue 2 may be the summer's."""
    return bool(a & b) if {*map(type, a)} & {*map(type, b)} else None


def same_volume(a: Reference, b: Reference) -> Agreement:
    """Ovid may leave a supplement's number where the volume was."""
    is_lost = a.volume <= b.supplement - a.supplement or b.volume <= a.supplement - b.supplement
    return None if is_lost and not a.volume & b.volume else same_number(a.volume, b.volume)


def same_issue(a: Reference, b: Reference) -> Agreement:
    """An article's number may stand for one record's issue, and for the other's page."""
    if a.supplement and b.supplement:
        return bool(a.supplement & b.supplement) and same_number(a.issue, b.issue) is not False
    if (a.issue | a.supplement) & (b.issue | b.supplement):
        return True
    is_lost = any(
        one.issue == {*other.pages[:1]} and not one.pages for one, other in ((a, b), (b, a)) if one.issue
    )
    return None if is_lost else same_number(a.issue, b.issue)


def same_pages(a: Reference, b: Reference) -> Agreement:
    return a.pages[0] == b.pages[0] if a.pages and b.pages else None


def fill_same_pages(a: Reference, b: Reference) -> bool:
    """Three or more. Online journals start every article on page 1."""
    is_shared = a.pages == b.pages and len(a.pages) == 2
    return is_shared and a.pages[0] > 1 and 1 < a.pages[1] - a.pages[0] < LONGEST_ARTICLE


def same_authors(a: tuple[str, ...], b: tuple[str, ...]) -> Agreement:
    """One list may have given names, or stop after a few authors."""
    if not (a and b):
        return None
    common, fewer = len(set(a).intersection(b)), min(len(a), len(b))
    if fuzz.ratio(*cut_alike("".join(a), "".join(b))) >= ALIKE:
        return True
    return None if (common, fewer) == (1, 2) else 2 * common >= fewer  # Many teams have a Wang.


def same_journal(a: tuple[str, ...], b: tuple[str, ...]) -> Agreement:
    return abbreviates(a, b) or abbreviates(b, a) if a and b else None


def abbreviates(short: tuple[str, ...], full: tuple[str, ...]) -> bool:
    """Whether each word starts one of the full name's, in order, or the first is made of its initials."""
    rest = iter(full)
    return short[0] == "".join(word[0] for word in full) or all(
        any(word.startswith(start) for word in rest) for start in short
    )
