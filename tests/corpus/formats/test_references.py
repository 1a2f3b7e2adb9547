"""The same two papers, as each database and reference manager writes them."""

import gzip

import pytest

from corpus.formats import FormatError, citation_of, doi_of, load

EXPORTS = {
    "ris": """Provider: A database
Content: text/plain; charset="utf-8"

DB  - Shelf
ID  - 1
TI  - Café hours & costs
TY  - JOUR
AB  - Sales rose 5% in
a year.
AU  - Ash, B
AU  - Elm, C
UK  - London
ZZ  - Odd
JO  - Meals
Y1  - 2020/03//
SP  - 7
EP  - 9
DO  - https://doi.org/10.1000/Ab_1
ER  -
NL  - Meals

Link to the full text

2.
TY  - JOUR
ID  - 2
T1  - Soup
ER  -
NL  - Meals
""",
    "pubmed": """
PMID- 1
OWN - NLM
DP  - 2020 Mar
TI  - Café hours
      & costs
PG  - 7-9
LID - S0001 [pii]
LID - 10.1000/Ab_1 [doi]
AB  - Sales rose 5% in
      a year.
FAU - Ash, B
AU  - Ash B
FAU - Elm, C
AU  - Elm C
JT  - Meals

PMID- 2
BTI - Soup
""",
    "wos": """FN Clarivate Analytics Web of Science
VR 1.0
PT J
AU Ash, B
   Elm, C
TI Café hours
   & costs
SO Meals
ID HEAT; SALT
AB Sales rose 5% in
   a year.
ZR 0
PY 2020
BP 7
EP 9
DI 10.1000/Ab_1
UT 1
ER

EF
FN Clarivate Analytics Web of Science
VR 1.0
PT B
TI Soup
UT 2
ER

EF""",
    "bibtex": r"""% Saved by "a manager"
A database
EXPORT DATE: 1 March 2026

@string{meals = "Meals"}
@ARTICLE{1,
  Author = {Ash, B and
     Elm, C},
  Title = {{Caf{\'e} \textit{hours} \& costs}},
  abstract = "Sales rose 5% in
     a year.",
  journal = meals, year = 2020, pages = {7--9},
  doi = {10.1000/Ab\_1}
}
@comment{A remark}
@book{2, title={Soup}}
""",
    "endnote": """<?xml version="1.0" encoding="UTF-8" ?>
<xml><records><record><rec-number>1</rec-number><ref-type name="Journal Article">17</ref-type>
<contributors><authors><author><style face="normal">Ash, B</style></author><author>Elm, C</author></authors>
</contributors><titles><title><style>Café </style><style face="italic">hours</style> &amp; costs</title>
<secondary-title>Meals</secondary-title></titles><pages>7-9</pages><dates><year>2020</year></dates>
<label>Shelf 2</label><electronic-resource-num>DOI 10.1000/Ab_1</electronic-resource-num>
<abstract>Sales rose 5% in&#xD;a year.</abstract></record>
<record><rec-number>2</rec-number><titles><title>Soup</title></titles></record></records></xml>""",
    "scopus": """Authors,Title,Year,Source title,Page start,Page end,DOI,Abstract,EID
"Ash, B; Elm, C",Café hours & costs,2020,Meals,7,9,10.1000/Ab_1,Sales rose 5% in a year.,1
,Soup,,,,,,,2
""",
    "zotero": """Key,Item Type,Publication Year,Author,Title,Publication Title,DOI,Abstract Note,Pages
1,journalArticle,2020,"Ash, B; Elm, C",Café hours & costs,Meals,10.1000/Ab_1,Sales rose 5% in a year.,7–9
2,book,,,Soup,,,,
""",
}
SAVED_AS = {
    "clean": str.encode,
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "code page": lambda text: text.encode("cp1252"),
    "old mac": lambda text: text.replace("\n", "\r").encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
}


@pytest.mark.parametrize("way", SAVED_AS)
@pytest.mark.parametrize("export", EXPORTS)
def test_every_export_gives_the_same_papers_and_citation(saved, export, way):
    (paper, book), bad_rows = load(saved(SAVED_AS[way](EXPORTS[export])))

    assert bad_rows == []
    assert [(r.id, r.text, r.labels, r.doi) for r in (paper, book)] == [
        ("1", "Café hours & costs\n\nSales rose 5% in a year.", None, "10.1000/ab_1"),
        ("2", "Soup", None, None),
    ]
    assert citation_of(paper.metadata) == {
        "title": "Café hours & costs",
        "abstract": "Sales rose 5% in a year.",
        "authors": ["Ash, B", "Elm, C"],
        "year": "2020",
        "secondary_title": "Meals",
        "start_page": "7",
        "end_page": "9",
        "doi": "10.1000/Ab_1",
    }
    assert doi_of(paper.metadata, paper.text) == paper.doi


@pytest.mark.parametrize(
    ("cell", "authors"),
    [
        ("Ash B., Elm C.D.", ["Ash B.", "Elm C.D."]),
        ("Ash, B., Elm, C.", ["Ash, B.", "Elm, C."]),
        ("Ash, B.; Food and Drink Group", ["Ash, B.", "Food and Drink Group"]),
        ("Ash, B. and Elm, C.", ["Ash, B.", "Elm, C."]),
        ("B Ash|C Elm", ["B Ash", "C Elm"]),
    ],
)
def test_authors_are_parted_however_they_are_listed(cell, authors):
    assert citation_of({"Authors": cell})["authors"] == authors


def test_a_row_that_is_no_reference_has_no_citation():
    assert citation_of({"date": "2020-03-01", "title": "Soup", "number": 4}) == {}


def test_a_paper_is_known_by_its_doi_and_not_by_its_title(saved):
    table = "Title,DOI,coder\nEditorial,10.1000/a,p\nEditorial,10.1000/b,p\nEditorial.,doi:10.1000/A,p\n"

    first, other, again = load(saved(table))[0]

    assert (first.doi, again.doi, again.key) == ("10.1000/a", "10.1000/a", f"{first.key}-2")
    assert not other.key.startswith(first.key)
    assert load(saved("Title,DOI\nEditorial!,10.1000/b\n"))[0][0].key == other.key


def test_a_passage_from_a_paper_is_not_the_paper(saved):
    (record,), _ = load(saved("title,doi,sentence\nSoup,10.1000/a,It was cold.\n"))

    assert record.doi is None


def test_bibtex_loses_no_entry_to_a_repeated_key_or_a_broken_neighbour(saved):
    text = "@article{Ash2020,\n title={One}}\n@article{bad,\n title={Open\n@article{Ash2020,\n title={Two}}\n"

    records, (bad,) = load(saved(text))

    assert [(record.id, record.text) for record in records] == [("Ash2020", "One"), ("Ash2020-2", "Two")]
    assert bad.line == 3


@pytest.mark.parametrize(
    ("latex", "text"),
    [
        (r"M\"{u}ller, Garc\'{\i}a, Fran\c cois, Stra{\ss}e", "Müller, García, François, Straße"),
        (r"p {\textless} 0.05 for $\alpha$ in {\it E. coli}", "p < 0.05 for α in E. coli"),
        (r"From $5 to $10, or 9\% at \url{example.org}", "From $5 to $10, or 9% at example.org"),
        (r"From $5 (CI 4\%-6\%) to $10 a\_day", "From $5 (CI 4%-6%) to $10 a_day"),
        (r"US$5 in 9% of {\it all}, and US$ 6", "US$5 in 9% of all, and US$ 6"),
        (r"5$ for R\&D and more, or 10$ for $\beta$", "5$ for R&D and more, or 10$ for β"),
    ],
)
def test_latex_becomes_plain_text(saved, documents, latex, text):
    assert documents(saved(f"@misc{{a, title={{{latex}}}}}")) == [("a", text, None)]


def test_asreviews_decision_may_be_anywhere_in_a_note(saved, documents):
    notes = ["Read twice. ASReview_relevant", "ASReview_irrelevant; too old", "ASReview_validate_relevant"]

    found = documents(saved("".join(f"TY  - JOUR\nTI  - T\nN1  - {note}\nER  - \n" for note in notes)))

    assert [labels for _, _, labels in found] == [("relevant",), (), None]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (EXPORTS["endnote"][:-20], "damaged or cut short"),
        (EXPORTS["endnote"].replace("<xml>", '<!DOCTYPE xml [<!ENTITY a "b">]>\n<xml>'), "XML or HTML"),
    ],
)
def test_xml_that_is_cut_or_declares_entities_is_refused(saved, text, cause):
    with pytest.raises(FormatError, match=cause):
        load(saved(text))


@pytest.mark.parametrize("cell", ["TY  - JOUR", "PMID- 12", "@book{a, title={B}}"])
def test_a_reference_inside_a_cell_is_only_text(saved, documents, cell):
    assert documents(saved(f'id,text\n1,"See:\n{cell}\nthere"\n')) == [("1", f"See:\n{cell}\nthere", None)]


def test_a_repeated_bibtex_field_keeps_the_entry_and_both_values(saved):
    fields = (
        "title={Soup},\nfunder=fund,\nfunder={A {Trust}},\nfunding_text\xa01={Paid},\nyear=2020, year=2020"
    )

    (record,), bad_rows = load(saved(f'@string{{fund = "A Fund"}}\n@ARTICLE{{O\'Ash2020,\n{fields},\n}}'))

    assert (record.text, record.metadata["funder"], bad_rows) == ("Soup", "A Fund; A Trust", [])
    assert record.metadata["year"] == "2020"


@pytest.mark.parametrize(
    ("cells", "pages"),
    [
        ({"pages": "110-19"}, ("110", "119")),
        ({"pages": "1298-302; discussion 303-4"}, ("1298", "1302")),
        ({"pages": "S12-8"}, ("S12", "S18")),
        ({"start_page": "110", "end_page": "9"}, ("110", "119")),
        ({"pages": "98 – 102"}, ("98", "102")),
        ({"pages": "e101-e109"}, ("e101", "e109")),
        ({"PS": "i-iv, 1-74"}, ("i", "iv")),
        ({"pages": "pp. 1101-19"}, ("1101", "1119")),
        ({"pages": "e0123"}, ("e0123", None)),
    ],
)
def test_a_shortened_last_page_is_written_out(cells, pages):
    citation = citation_of({"authors": "Ash, B", **cells})

    assert (citation["start_page"], citation.get("end_page")) == pages


def test_zoological_record_gives_its_pages_and_no_address_in_a_name(saved):
    text = "PT J\nTI Soup\nAU Ash, Bo (b.ash@example.org) \n   Elm, C. c@example.org\nPS 134-141\nER\n"

    citation = citation_of(load(saved(text))[0][0].metadata)

    assert [citation[key] for key in ("authors", "start_page", "end_page")] == [
        ["Ash, Bo", "Elm, C."],
        "134",
        "141",
    ]


@pytest.mark.parametrize(
    "name",
    [
        "Elm, C.,c@example.org",
        "Elm, C. Electronic address: c@example.org.",
        "Elm, C. (E-mail: c@example.org)",
        "Elm, C. [Author, Reprint Author; E-mail: c@example.org]",
    ],
)
def test_an_address_leaves_with_its_caption_and_takes_none_of_the_name(name):
    assert citation_of({"authors": [name]})["authors"] == ["Elm, C."]


def test_a_repeated_bibtex_author_field_gives_each_name(saved):
    (record,), _ = load(saved("@article{a, title={Soup}, author={Ash, B and Elm, C}, author={Oak, D}}"))

    assert citation_of(record.metadata)["authors"] == ["Ash, B", "Elm, C", "Oak, D"]


@pytest.mark.parametrize("odd", ["<5%", "<half", "]]>"])
def test_a_bare_angle_bracket_costs_endnote_nothing(saved, odd):
    records, bad_rows = load(saved(EXPORTS["endnote"].replace("5%", odd)))

    assert (records[0].text.partition(" rose ")[2], bad_rows) == (f"{odd} in a year.", [])


@pytest.mark.parametrize(
    "text",
    [
        "TY  - JOUR\nT1  - Suppe\nJA  - Small Stud\nER  - \n",
        "TY  - JOUR\nT1  - Suppe\nJ2  - Small Stud\nER  - \n",
        "PMID- 1\nTI  - [Not Available].\nTT  - Suppe\nTA  - Small Stud\n",
    ],
)
def test_a_short_journal_name_or_an_untranslated_title_serves_where_there_is_no_other(saved, text):
    (record,), _ = load(saved(text))

    assert (record.text, citation_of(record.metadata)["secondary_title"]) == ("Suppe", "Small Stud")


def test_pubmeds_other_abstract_and_group_authors_are_read(saved):
    other = "OAB - It was\n      cold.\nOABL- eng\nOAB - Sie war kalt.\nOABL- ger\n"
    text = f"PMID- 1\nTI  - Soup\nFAU - Ash, B\nCN  - Soup and Bread Group\n{other}\n"
    text += f"PMID- 2\nTI  - Tea\nAB  - It was hot.\nCN  - Tea Group\n{other}"

    assert [(r.text, citation_of(r.metadata)["authors"]) for r in load(saved(text))[0]] == [
        ("Soup\n\nIt was cold.", ["Ash, B", "Soup and Bread Group"]),
        ("Tea\n\nIt was hot.", ["Tea Group"]),
    ]


@pytest.mark.parametrize("odd", ["\x0b", "\x02", "&#x1F;", "&#11;", "\uffff", "&nbsp;"])
def test_a_character_that_xml_forbids_costs_endnote_nothing(saved, odd):
    records, bad_rows = load(saved(EXPORTS["endnote"].replace("Sales rose", f"Sales{odd} rose")))

    assert ([r.text[-24:] for r in records], bad_rows) == (["Sales rose 5% in a year.", "Soup"], [])


@pytest.mark.parametrize("odd", [b"<i>", b"\xff"])
def test_a_damaged_endnote_record_costs_only_itself(saved, odd):
    records, (bad,) = load(saved(EXPORTS["endnote"].encode().replace(b"rose", odd)), encoding="utf-8")

    assert ([record.text for record in records], bad.line) == (["Soup"], 1)


def test_pubmed_is_read_whatever_became_of_its_spaces(saved, documents):
    assert documents(saved("PMID- 1\nTI\xa0\xa0-\xa0Soup\nAB\xa0\xa0- Cold\n")) == [
        ("1", "Soup\n\nCold", None)
    ]


def test_a_bare_er_ends_a_reference(saved, documents):
    assert documents(saved("TY  - JOUR\nTI  - Soup\nER\n\nTY  - JOUR\nTI  - Tea\nER\n")) == [
        (None, "Soup", None),
        (None, "Tea", None),
    ]
