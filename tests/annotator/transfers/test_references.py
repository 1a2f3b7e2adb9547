"""Papers: their DOIs, their citations, and decisions for ASReview."""

from collections import defaultdict

import pytest
import rispy

from tests.annotator.transfers.files import content, imported, tallies

SCOPUS = (
    "Authors,Title,Year,Source title,Volume,DOI,Abstract,EID,included\n"
    '"Quill A.; Brindle B.C.",Sleep and recall,2019,Journal of Rest,12,10.1000/a1,We slept.,2-s2.0-1,1\n'
    "Marsh D.,Editorial,2020,Field Notes,3,10.1000/b2,,2-s2.0-2,0\n"
    "Fenn E.,Naps at work,2021,Field Notes,4,10.1000/c3,We napped.,2-s2.0-3,\n"
)
ZOTERO = (
    "Key,Item Type,Publication Year,Author,Title,Publication Title,DOI,Abstract Note\n"
    'K1,journalArticle,2019,"Quill, A.; Brindle, B.C.",Sleep and recall,Journal of Rest,'
    "10.1000/a1,We slept.\n"
)


def ris(title, doi, key=None):
    return f"TY  - JOUR\nTI  - {title}\nDO  - {doi}\n" + (f"ID  - {key}\n" if key else "") + "ER  - \n"


def exported(api):
    return rispy.loads(content(api.get("/export", format="ris")).decode())


@pytest.mark.parametrize(
    ("table", "authors"), [(SCOPUS, ["Quill A.", "Brindle B.C."]), (ZOTERO, ["Quill, A.", "Brindle, B.C."])]
)
def test_ris_from_a_table_has_the_citations_own_tags(api, table, authors):
    imported(api, table)

    cited = {"type_of_reference": "JOUR", "authors": authors, "year": "2019", "doi": "10.1000/a1"}
    cited |= {"title": "Sleep and recall", "abstract": "We slept.", "secondary_title": "Journal of Rest"}
    assert exported(api)[0].items() >= cited.items()


def test_decisions_are_in_asreviews_words_and_a_suggestion_is_none(api):
    imported(api, SCOPUS)

    assert [each["notes"][0] for each in exported(api)] == [
        "ASReview_relevant",
        "ASReview_irrelevant",
        "ASReview_not_seen",
    ]


def test_outside_a_screening_too_neither_one_doi_nor_one_id_makes_two_papers_one(api):
    imported(api, SCOPUS)

    outcome = imported(
        api, ris("Salt in meals", "10.1000/c3", "77") + ris("A word to our readers", "10.1000/z", "2-s2.0-2")
    )

    assert tallies(outcome) == (2, 0, 0, 0)
    assert len(api.review(defaultdict(lambda: ["relevant"]), 5)) == 3
