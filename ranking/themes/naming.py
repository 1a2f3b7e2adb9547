"""The words and phrases that tell groups of texts apart, in any script."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse
from scipy.special import entr
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer

from ranking.highlights import UNSPACED_RANGES, WORD

TELLING, CANDIDATES = 10, 50
LONGEST_WORD, LONGEST_RUN = 30, 4  # In characters. A run stands for a word where there are no spaces.
WHOLE = 0.6  # A phrase takes the place of its part if it is in this share of the same texts.
LEAST_LIFT = 1.5
# A word is filler if it is in this share of the texts, and the group tells less than this share of where.
COMMON, EVEN, FILLER_WORTH = 0.02, 0.27, 0.4
EVEN_IF_LISTED = 0.5  # The list of English filler also has words such as "fire" and "top".
NAMED_BY, NEARLY_AS_TELLING = 3, 0.4

APOSTROPHES = "'", "’"
RUN = re.compile(f"[{UNSPACED_RANGES}]+")


def telling_words(texts: Sequence[str], groups: np.ndarray) -> list[dict[str, float]]:
    """For each group, its terms with their weights, best first. None repeats part of another."""
    # The empty term is in every text, so it tells nothing, and there is always a vocabulary.
    counter = CountVectorizer(analyzer=lambda text: {"", *_terms(text)}, min_df=2, dtype=np.float32)
    holds, terms = counter.fit_transform(texts), counter.get_feature_names_out()
    members = sparse.csr_array((np.ones(len(groups), np.float32), (groups, np.arange(len(groups)))))
    inside, sizes, found = sparse.csr_array(members @ holds), np.bincount(groups), []
    inside.sort_indices()  # Or ties would follow the order of a set, which differs from run to run.
    overall, worth = inside.sum(0), _worth(terms, inside, sizes)
    for group, size in enumerate(sizes):
        cells = slice(*inside.indptr[group : group + 2])
        columns, counts = inside.indices[cells], inside.data[cells]
        lift = counts / size / ((overall[columns] - counts + 1) / (len(groups) - size + 1))
        # The share of the group that has it, and the share of its texts that are in the group, both count.
        weights = np.sqrt(counts / size) * counts / (overall[columns] + size / 2)
        weights *= worth[columns] * (lift >= LEAST_LIFT) * (counts > 1)
        best = [at for at in np.argsort(-weights, kind="stable")[:CANDIDATES] if weights[at]]
        found.append(_distinct([(terms[columns[at]], counts[at], float(weights[at])) for at in best]))
    return found


def names_from(tables: Sequence[dict[str, float]]) -> list[str]:
    """A different one for each."""
    names: list[str] = []
    for number, table in enumerate(tables, 1):
        terms, least = list(table), NEARLY_AS_TELLING * max(table.values(), default=0)
        shortest = max(sum(table[term] >= least for term in terms[:NAMED_BY]), 1)
        choices = (", ".join(terms[:count]) for count in range(shortest, len(terms) + 1))
        names.append(next((name for name in choices if name not in names), f"theme {number}"))
    return names


def _terms(text: str) -> Iterator[str]:
    """Words, pairs of words with only a space or a hyphen between them, and runs of unspaced characters."""
    text, last, last_end = unicodedata.normalize("NFKC", text).lower(), "", 0
    for found in WORD.finditer(text):
        if (word := found[1]) and 1 < len(word) <= LONGEST_WORD and not word[0].isdecimal():
            before, after = text[found.start() - 1 : found.start()], text[found.end() : found.end() + 1]
            if after in APOSTROPHES or (before in APOSTROPHES and len(word) == 2):
                continue  # Half of "didn't" or "we've".
            yield word
            if last and text[last_end : found.start()] in (" ", "-"):
                yield f"{last} {word}"
            last, last_end = word, found.end()
    for run in RUN.findall(text):
        for length in range(2, LONGEST_RUN + 1):
            yield from (run[at : at + length] for at in range(len(run) - length + 1))


def _worth(terms: np.ndarray, inside: sparse.csr_array, sizes: np.ndarray) -> np.ndarray:
    """Less for filler, and nothing for a pair that has some, or for English filler such as "my"."""

    def entropy(share: np.ndarray) -> np.ndarray:
        return entr(share) + entr(1 - share)

    shares = inside.sum(0) / sizes.sum()
    is_listed = np.array([term in ENGLISH_STOP_WORDS for term in terms])
    usual = np.flatnonzero((shares >= COMMON) | is_listed)
    left = sizes / sizes.sum() @ entropy(inside[:, usual].toarray() / sizes[:, None])
    even = usual[left >= (1 - np.where(is_listed[usual], EVEN_IF_LISTED, EVEN)) * entropy(shares[usual])]
    filler = set(terms[even])
    worth = np.array([filler.isdisjoint(term.split()) for term in terms], float)
    worth[even] = FILLER_WORTH * ~is_listed[even]
    return worth


def _distinct(candidates: list[tuple[str, float, float]]) -> dict[str, float]:
    """From each one's term, count and weight, best first."""
    chosen: dict[str, float] = {}
    for term, count, weight in candidates:
        wholes = [each for each, also in ((c[0], c[1]) for c in candidates) if also >= WHOLE * count]
        term = max((each for each in wholes if _is_part(term, each)), key=len)
        if len(chosen) < TELLING and not any(_overlap(term, other) for other in chosen):
            chosen[term] = weight
    return chosen


def _is_part(term: str, whole: str) -> bool:
    return term in whole if RUN.match(term) else term in (whole, *whole.split())


def _overlap(first: str, second: str) -> bool:
    return bool(_pieces(first) & _pieces(second))


def _pieces(term: str) -> set[str]:
    """Characters, or the openings of words, so that two forms of one word count as the same."""
    return set(term) if RUN.match(term) else {word[:5].removesuffix("s") for word in term.split()}
