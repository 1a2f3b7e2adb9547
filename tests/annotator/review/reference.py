"""The life cycle as the manual describes it, with no database: what the product is compared with."""

from dataclasses import dataclass, field


@dataclass(eq=False)
class Given:
    person: str
    labels: set
    kind: str  # "answer", "ruling", or "blind"
    audit: int = 0
    is_second: bool = False
    undone: bool = False
    handle: dict = field(default_factory=dict)  # What it takes to undo it.


@dataclass(eq=False)
class Act:
    label: str
    id: int = 0
    undone: bool = False


@dataclass
class Paper:
    example: set | None = None
    copies: tuple = ()
    history: list = field(default_factory=list)
    sealed: bool = False
    flags: set = field(default_factory=set)
    acts: list = field(default_factory=list)

    @property
    def in_bulk(self):
        """The acts that count: those that stand, while nobody has answered."""
        return [] if self.given else [act for act in self.acts if not act.undone]

    @property
    def state(self):
        return self.given or self.in_bulk

    @property
    def given(self):
        return [each for each in self.history if not each.undone]

    @property
    def ruling(self):
        return next((each for each in reversed(self.given) if each.kind == "ruling"), None)

    @property
    def answers(self):
        """Each person's latest since the ruling, oldest first."""
        since = self.given[self.given.index(self.ruling) + 1 :] if self.ruling else self.given
        return [
            each for at, each in enumerate(since) if all(x.person != each.person for x in since[at + 1 :])
        ]

    def own(self, person):
        return next((each for each in self.answers if each.person == person), None)

    @property
    def final(self):
        return self.ruling or (self.answers[-1] if self.answers and not self.sealed else None)

    def blind_answer(self, audit):
        return next((each for each in reversed(self.given) if each.audit == audit), None)


class Reference:
    def __init__(self, members):
        self.papers, self.members, self.heirs = {}, set(members), {}
        self.is_double = False
        self.samples, self.unread = {}, set()  # Each audit's documents, and those that the last still awaits.

    def now(self, labels):
        return {self.heirs.get(name, name) for name in labels}

    def merge(self, name, heir):
        self.heirs = {old: heir if new == name else new for old, new in self.heirs.items()} | {name: heir}

    def is_disputed(self, key):
        paper = self.papers[key]
        return len({frozenset(self.now(each.labels)) for each in [paper.ruling, *paper.answers] if each}) > 1

    def answer(self, person, key, labels, served_for_audit, is_kept):
        """Returns what was stored, or None. `is_kept`: an audit keeps the document from earlier readers."""
        paper, own = self.papers[key], self.papers[key].own(person)
        last, mine = len(self.samples), [each for each in paper.history if each.person == person]
        was_served = last in (served_for_audit, *(each.audit for each in mine))
        is_asked = key in self.unread and was_served and not (is_kept and any(not x.undone for x in mine))
        audit = last if is_asked else own.audit if own else 0
        is_second = paper.sealed and not own and not is_asked
        if paper.ruling and not audit:
            return None
        was_read = paper.final is not None
        paper.history.append(Given(person, labels, "blind" if audit else "answer", audit, is_second))
        self.unread -= {key} if is_asked else set()
        self.seal(paper, paper.sealed or not was_read)
        return paper.history[-1]

    def rule(self, person, key, labels):
        paper = self.papers[key]
        if paper.sealed or key in self.unread:
            return None
        paper.history.append(Given(person, labels, "ruling"))
        return paper.history[-1]

    def label_in_bulk(self, keys, label, known_act):
        """Returns the act, or None. The labels are a single choice, so the last act decides."""
        papers = [self.papers[key] for key in keys if key not in self.unread]
        papers = [paper for paper in papers if paper.example is None and not paper.given]
        if any(act.id > known_act for paper in papers for act in paper.in_bulk):
            return None
        if all(paper.in_bulk and self.now({paper.in_bulk[-1].label}) == {label} for paper in papers):
            return None
        act = Act(label)
        for paper in papers:
            paper.acts.append(act)
        return act

    def undo(self, key, given):
        paper = self.papers[key]
        if any(each.kind == "ruling" for each in paper.given[paper.given.index(given) + 1 :]):
            return False
        if given.audit and sum(each.audit == given.audit for each in paper.given) == 1:
            if given.audit != len(self.samples) or not self.unread:
                return False
            self.unread.add(key)
        given.undone = True
        self.seal(paper, paper.sealed or any(each.is_second for each in paper.history))
        return True

    def seal(self, paper, may):
        first = paper.answers[0] if len(paper.answers) == 1 and not paper.ruling else None
        can = first and first.kind == "answer" and self.members - {first.person} and paper.example is None
        paper.sealed = bool(may and can and self.is_double)

    def rules_changed(self):
        for paper in self.papers.values():
            self.seal(paper, paper.sealed)

    def export(self):
        """By id, the source and the trusted labels; None for a row that is withheld."""
        rows = {}
        for key, paper in self.papers.items():
            if paper.final:
                row = "review", self.now(paper.final.labels)
            elif paper.in_bulk:
                row = "bulk", self.now({paper.in_bulk[-1].label})
            else:
                row = ("suggestion", None) if paper.example is None else ("example", self.now(paper.example))
            rows |= dict.fromkeys((key, *paper.copies), None if key in self.unread else row)
        return rows

    def counts(self):
        pool = [paper for paper in self.papers.values() if paper.example is None]
        return {
            "documents": sum(1 + len(paper.copies) for paper in self.papers.values()),
            "examples": len(self.papers) - len(pool),
            "reviewed": sum(bool(paper.final) for paper in pool),
            "bulk": sum(1 + len(paper.copies) for paper in pool if paper.in_bulk),
            "waiting": sum(1 + len(paper.copies) for paper in pool if not (paper.final or paper.in_bulk)),
        }
