"""Synthetic searches: known papers, some all but alike, and the records that databases make of them."""

import random
from dataclasses import dataclass, replace

SYLLABLES = [a + b for a in "bdfgklmnprstvz" for b in ("a", "e", "i", "o", "u", "ar", "en", "il")]


@dataclass(frozen=True)
class Paper:
    title: str
    authors: tuple[tuple[str, str], ...]
    year: int
    journal: str
    volume: int
    issue: int
    first_page: int
    last_page: int
    doi: str
    abstract: str


class Search:
    def __init__(self, seed):
        self.draw = random.Random(seed)
        self.vocabulary = [self.word() for _ in range(3_000)]
        self.journals = [f"Journal of {self.word(4).title()} {self.word(4).title()}" for _ in range(40)]

    def word(self, syllables=3):
        return "".join(self.draw.choices(SYLLABLES, k=syllables))

    def words(self, count):
        return " ".join(self.draw.choices(self.vocabulary, k=count)).capitalize()

    def paper(self):
        draw, page = self.draw, self.draw.randint(2, 3_000)
        authors = tuple((self.word().title(), self.word(2).title()) for _ in range(draw.randint(1, 6)))
        place = (
            draw.choice(self.journals),
            draw.randint(1, 90),
            draw.randint(1, 12),
            page,
            page + draw.randint(3, 15),
        )
        title = f"{self.words(draw.randint(5, 9))}: {self.words(4)}"
        return Paper(title, authors, draw.randint(1990, 2025), *place, self.doi(), self.words(120))

    def doi(self):
        return f"10.5555/{self.word(5)}"

    def look_alikes(self):
        """Different papers that a careless rule would take for one."""
        one, other = self.paper(), self.paper()
        short = replace(one, last_page=one.first_page)
        column = replace(short, title="Editorial", abstract="")
        elsewhere = {"first_page": one.first_page + 20, "last_page": one.first_page + 20, "doi": other.doi}
        return self.draw.choice(
            [
                # Abstracts on one page of a supplement, with its DOI.
                [short, replace(short, title=other.title, abstract=other.abstract)],
                [replace(short, title=f"{one.title} in {whom}") for whom in ("men", "women")],
                [column, *(replace(column, issue=one.issue + n, doi=self.doi()) for n in (1, 2))],
                [column, replace(column, volume=one.volume + 1, year=one.year + 1, doi=other.doi)],
                [one, replace(other, title=one.title)],
                [one, replace(one, title=f"Erratum: {one.title}", abstract="", **elsewhere)],
                [short, replace(short, title=f"{one.title}. Reply", abstract="", authors=other.authors)],
                [
                    replace(one, title=f"{one.title}. Part I"),
                    replace(one, title=f"{one.title}. Part II", **elsewhere),
                ],
                # A study at a conference, and then in a journal.
                [short, replace(other, title=one.title, authors=one.authors, abstract=one.abstract)],
            ]
        )

    def record(self, paper):
        draw = self.draw
        name, between = draw.choice([("{0}, {1}", " and "), ("{0} {1[0]}.", "; "), ("{0}, {1[0]}.", "; ")])
        titles = ["{}", "{}.", "[{}].", "{}. [German]", "{} [Review] [45 refs]", "<i>{}</i>"]
        title = draw.choice([str, str, str.upper, str.title])(draw.choice(titles).format(paper.title))
        abbreviated = " ".join(word[:5] for word in paper.journal.split() if word != "of")
        last = draw.choice([paper.last_page, paper.last_page % 100 or paper.last_page])
        return {
            "title": title,
            "abstract": paper.abstract
            and draw.choice(["", paper.abstract, f"{paper.abstract} © The authors."]),
            "authors": between.join(name.format(*each) for each in paper.authors[: draw.choice([3, 9])]),
            "year": str(paper.year),
            "journal": draw.choice([paper.journal, abbreviated]),
            "volume": str(paper.volume),
            "issue": str(paper.issue),
            "pages": draw.choice([f"{paper.first_page}-{last}", f"{paper.first_page}"]),
            "doi": draw.choice(["", paper.doi, f"https://doi.org/{paper.doi.upper()}"]),
        }

    def records(self, count):
        """About so many, shuffled, each with the number of its paper."""
        found, number = [], 0
        while len(found) < count:
            for paper in self.look_alikes() if self.draw.random() < 0.1 else [self.paper()]:
                number += 1
                found += [(number, self.record(paper)) for _ in range(self.draw.choice([1, 1, 2, 3]))]
        self.draw.shuffle(found)
        return found
