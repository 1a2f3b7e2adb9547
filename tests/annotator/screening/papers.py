"""Synthetic references, and the files that PubMed and Scopus would write for them."""

import csv
import io
import random
from dataclasses import dataclass

CRITERIA = "Include trials of naps or sleep on memory and recall in adults."
REASONS = ["Wrong topic", "Wrong design"]
WANTED = "sleep naps memory recall adults trial dreaming slumber retention bedtime"
OTHER = (
    "soil rivers bridges steel harvest tariffs glaciers enzymes turbines coral lichen ports "
    "granite fungi cables orchards tides alloys comets dialects pottery canals"
)


@dataclass(frozen=True)
class Paper:
    number: int
    title: str
    abstract: str
    is_relevant: bool

    @property
    def doi(self):
        return f"10.5555/synthetic.{self.number}"

    @property
    def pmid(self):
        return str(90_000_000 + self.number)

    @property
    def eid(self):
        return f"2-s2.0-{self.number}"


def papers(count, every=5):
    """One in `every` is relevant."""
    found = []
    for number in range(count):
        is_relevant, draw = number % every == 0, random.Random(number)
        words = draw.choices((WANTED if is_relevant else OTHER).split(), k=28)
        title = f"Synthetic study {number} of {' and '.join(words[:3])}"
        found.append(Paper(number, title, " ".join(words[3:]).capitalize() + ".", is_relevant))
    return found


def pubmed(some):
    return "".join(
        f"PMID- {p.pmid}\nDP  - 2020 Mar\nTI  - {p.title}.\nLID - {p.doi} [doi]\nAB  - {p.abstract}\n"
        f"FAU - Author, First\nFAU - Author, Second\nJT  - Journal of Synthetic Results\n\n"
        for p in some
    )


def scopus(some, *, with_doi=True):
    file = io.StringIO()
    writer = csv.writer(file)
    writer.writerow(["Authors", "Title", "Year", "Source title", "DOI", "Abstract", "EID"])
    for p in some:
        cited = "Author F.; Author S.", p.title, 2020, "Journal of Synthetic Results", p.doi * with_doi
        writer.writerow([*cited, p.abstract, p.eid])
    return file.getvalue()


def key_of(some):
    """The right labels, by either id."""
    return {key: ["relevant"] * p.is_relevant for p in some for key in (p.pmid, p.eid)}
