"""Which records are one paper, which go to a person, and which are plainly two."""

import pytest

from benchmarks.harness.searches import Search
from corpus.references import grouping
from corpus.references.comparing import Likeness, compare
from corpus.references.fields import reference_of
from corpus.references.grouping import match

SAME, DOUBTFUL, DIFFERENT = Likeness.SAME, Likeness.DOUBTFUL, Likeness.DIFFERENT
TITLE = "Sleep after night shifts in oedematous nurses"
ABSTRACT = "We studied sleep after night shifts in 40 volunteers over two seasons, and report what changed."
RECORD = {"title": TITLE, "authors": "Quill, Ann; Brindle, Bo", "year": "2019", "volume": "8", "issue": "2"}
RECORD |= {"journal": "Journal of Small Studies", "pages": "101-109", "doi": "10.5555/a"}
UNPLACED = dict.fromkeys(("volume", "issue", "pages", "doi"), "")
ON_ONE_PAGE = {"pages": "S10"}


def reference(**changes):
    return reference_of(RECORD | changes, "")


@pytest.mark.parametrize(
    ("both", "other", "likeness"),
    [
        ({}, {"doi": "", "title": f"[{TITLE.upper()}]. [German]", "pages": "101-9"}, SAME),
        ({}, {"doi": "NA", "authors": "Quill A.Brindle B.", "journal": "J Small Stud"}, SAME),
        ({}, {"title": "Schlaf nach Nachtschichten", "doi": ""}, SAME),
        ({}, {"year": "2020", "abstract": ABSTRACT}, SAME),
        ({}, UNPLACED | {"title": TITLE.replace("nurses", "nursses")}, SAME),
        ({}, UNPLACED | {"title": TITLE.replace("oede", "ede")}, SAME),
        ({"title": f"{TITLE} versus porters"}, UNPLACED | {"title": f"{TITLE} vs. porters"}, SAME),
        ({}, {"volume": "8 (2) (no pagination)", "issue": "101", "pages": ""}, SAME),
        ({"issue": "Suppl. 1"}, {"volume": "1", "issue": ""}, SAME),
        ({"issue": "3-4"}, {"issue": "03-Apr"}, SAME),
        (ON_ONE_PAGE, {"title": f"{TITLE}: a survey"}, SAME),
        ({}, UNPLACED | {"year": "2017", "doi": RECORD["doi"]}, SAME),
        ({}, {"doi": "(doi:10.5555/a)"}, SAME),
        ({}, {"doi": "https://example.org/doi/10.5555/a/abstract"}, SAME),
        ({}, {"volume": "8 Suppl 1", "issue": ""}, SAME),
        ({}, {"volume": "0", "issue": "0", "pages": "1-9"}, SAME),
        ({"issue": "2 Suppl 1"}, {"issue": "SUPPL. 1"}, SAME),
        ({"issue": "2 Suppl 1"}, {"volume": "8 Suppl 1", "issue": ""}, SAME),
        ({}, {"volume": "VIII", "issue": "Summer"}, SAME),
        ({"title": "夜班护士的睡眠质量调查", "doi": ""}, {"pages": ""}, SAME),
        ({"volume": "8.0"}, {"volume": "9.0"}, DOUBTFUL),
        ({"volume": "8 Suppl 1"}, {"volume": "9 Suppl 1"}, DOUBTFUL),
        ({"volume": "VIII"}, {"volume": "IX"}, DOUBTFUL),
        ({"issue": "2 Pt 1"}, {"issue": "3 Pt 1"}, DOUBTFUL),
        ({"issue": "2 Suppl 1"}, {"issue": "2 Suppl 2"}, DOUBTFUL),
        ({"issue": "Spring"}, {"issue": "Autumn"}, DOUBTFUL),
        (UNPLACED | {"title": "Editorial", "pages": "1"}, {"year": "2020"}, DIFFERENT),
        ({"pages": "S5-S312"}, {"title": "Salt in school meals"}, DOUBTFUL),
        (ON_ONE_PAGE, {"title": f"{TITLE} in Kenya", "pages": "S11"}, DOUBTFUL),
        (UNPLACED | {"title": f"{TITLE} [Part 1]"}, {"title": f"{TITLE} [Part 2]"}, DOUBTFUL),
        (UNPLACED | {"title": f"{TITLE}: microvessels"}, {"title": f"{TITLE}: macrovessels"}, DOUBTFUL),
        (UNPLACED | {"authors": "Wang, L; Chen, Y"}, {"authors": "Wang, X; Zhou, Q"}, DOUBTFUL),
        ({}, {"year": "2017", "doi": ""}, DOUBTFUL),
        ({}, {"volume": "9"}, DOUBTFUL),
        ({"abstract": ABSTRACT}, {"issue": "3"}, DOUBTFUL),
        ({}, {"doi": "10.5555/b"}, DOUBTFUL),
        ({"pmid": "1"}, {"pmid": "2"}, DOUBTFUL),
        (ON_ONE_PAGE, {"title": f"Erratum: {TITLE}"}, DOUBTFUL),
        (ON_ONE_PAGE, {"title": TITLE.replace("in ", "in non-")}, DOUBTFUL),
        (ON_ONE_PAGE, {"title": "Salt in school meals"}, DOUBTFUL),
        (dict.fromkeys(RECORD.keys() - {"title"}, ""), {}, DOUBTFUL),
        (ON_ONE_PAGE, {"title": "Salt in school meals", "authors": "Marsh, C."}, DIFFERENT),
        (UNPLACED, {"authors": "Marsh, C.", "year": "2005"}, DIFFERENT),
        (UNPLACED | {"title": "Editorial"}, {}, DIFFERENT),
        ({"title": "Editorial"}, {"issue": "3", "doi": "10.5555/b"}, DIFFERENT),
    ],
)
def test_two_records(both, other, likeness):
    a, b = reference(**both), reference(**both | other)
    assert compare(a, b)[0] == compare(b, a)[0] == likeness


@pytest.mark.parametrize("seed", range(3))
def test_a_synthetic_search_loses_no_paper_and_keeps_few_duplicates(seed):
    papers, records = zip(*Search(seed).records(1_000), strict=True)
    found = match({number: reference_of(record, "") for number, record in enumerate(records)})

    assert [(records[a], records[b]) for a, b in found.same if papers[a] != papers[b]] == []
    assert len(found.same) >= 0.99 * (len(records) - len(set(papers)))
    assert found.doubtful
    assert all(abs(papers[a] - papers[b]) <= 2 for a, b in found.doubtful), "Only look-alikes are in doubt."


def test_a_scant_record_does_not_tie_two_papers_together():
    records = [reference(doi=""), reference(**UNPLACED), reference(volume="9", doi="")]
    found = match(dict(enumerate(records)))
    assert len(found.same) == len(found.doubtful) == 1


def test_people_outrank_any_likeness():
    records = dict(enumerate([reference(), reference(), reference(), reference(volume="9")]))
    assert match(records, {(0, 3): True}).papers == dict.fromkeys(range(4), 0)
    assert match(records, {(0, 2): False}).papers == {0: 0, 1: 0}
    assert match(records, parted={0, 1}).papers == {0: 0, 2: 0}


def test_a_crowd_with_one_title_and_doi_is_not_compared_all_with_all():
    crowd = {n: reference(title="Editorial", volume=str(1 + n // 2), pages="5") for n in range(600)}
    assert len(grouping.candidates(crowd)) <= 2 * grouping.NEIGHBOURS * len(crowd)
    assert len(match(crowd).same) == 300
