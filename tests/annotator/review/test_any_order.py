"""Several people do everything in any order, through the API and the screen's call, beside a reference model.

MODEL_TEST_SECONDS=1200 goes on with new seeds for that long.
"""

import json
import os
import time
import uuid
from datetime import timedelta

import pytest
from django.utils import timezone
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from annotator.jobs.attempts import claim, execute
from annotator.projects.setup import create_project
from corpus.models import Document
from tests.annotator.review.reference import Paper, Reference
from tests.support import Api, import_rows, run_jobs, signed_in

LABELS = ["grain", "oil", "ships", "trade"]
ROLES = {"lead": "lead", "annotator": "annotator", "second": "annotator"}
STORY = "The wheat harvest was loaded at the port on a rainy morning."

person = st.sampled_from([*ROLES, "admin"])
leader = st.sampled_from(["lead", "admin"])
labels = st.sets(st.sampled_from(LABELS), max_size=2)
which = st.integers(0, 5)


def pick(items, number):
    """Counted from the end, so that a small number means something recent."""
    return list(items)[-1 - number % len(items)] if items else None


class Team(RuleBasedStateMachine):
    def __init__(self, people):
        super().__init__()
        self.people, self.project = vars(people), create_project(people.admin, "Any order", blind_share=0.0)
        self.api = {name: Api(self.people[name], self.project) for name in [*ROLES, "admin"]}
        self.browser = {name: signed_in(self.people[name]) for name in self.api}
        self.admin, self.model = self.api["admin"], Reference(self.api)
        for name, role in ROLES.items():
            self.admin.post("/members", user=name, role=role)
        self.cards, self.versions, self.given, self.void = [], [], [], set()
        self.acts = []
        self.model.papers = {f"e{at}": Paper({name}) for at, name in enumerate(LABELS)}
        self.model.papers |= {"story": Paper(copies=("copy1", "copy2")), "d1": Paper(), "d2": Paper()}
        self.import_all()

    def import_all(self):
        rows = [
            {"id": name, "text": STORY if paper.copies else f"{key} {paper.example or 'grain oil'}"}
            | {"labels": paper.example and sorted(paper.example)}
            for key, paper in self.model.papers.items()
            for name in (key, *paper.copies)
        ]
        import_rows(self.project, self.people["admin"], rows)
        self.pks = dict(Document.objects.filter(project=self.project).values_list("key", "pk"))

    def ids(self):
        return {each["name"]: each["id"] for each in self.admin.get("/labels").json()}

    def sync(self, name, action=None, **body):
        actions = [{"key": uuid.uuid4().hex, **action}] if action else []
        body |= {"user": self.people[name].pk, "actions": actions}
        address = f"/projects/{self.project.pk}/review/sync"
        reply = self.browser[name].post(address, body, "application/json").json()
        for card in reply["cards"]:
            self.check_served(name, card["key"], card["blind"])
            self.keep(name, card, len(self.model.samples) * card["blind"])
        return reply

    def keep(self, name, card, audit):
        """A card stays on someone's screen for as long as the test likes, and so goes stale."""
        lease = self.project.leases.filter(pk=card.get("lease", 0)).first()
        since = lease.created_at if lease else timezone.now()
        self.cards.append({"person": name, "card": card, "audit": audit, "since": since, "ids": self.ids()})

    def check_served(self, name, key, blind):
        paper = self.model.papers[key]
        assert blind == (key in self.model.unread)
        assert blind or not (paper.final or paper.own(name) or paper.example is not None)

    def note(self, key, given, **handle):
        given.handle = {"at": timezone.now()} | handle
        self.given.append((key, given))

    def is_here(self, name):
        return name in self.model.members

    @initialize(double=st.booleans())
    def start(self, double):
        self.set_double_review(double)

    @rule(name=person)
    def open_the_screen(self, name):
        if self.is_here(name):
            self.sync(name, wanted=2)

    @precondition(lambda self: self.cards)
    @rule(number=which, chosen=labels, flagged=st.booleans(), twice=st.booleans())
    def save_a_card(self, number, chosen, flagged, twice):
        held = pick(self.cards, number)
        name, card = held["person"], held["card"]
        if not self.is_here(name):
            return
        key, paper = card["key"], self.model.papers[card["key"]]
        own, flagged = paper.own(name), flagged or card["answer"]["flagged"]
        chosen = {label for label in self.model.now(chosen) if label in held["ids"]}
        is_stale = own and own.handle["at"] > held["since"]
        given = None if is_stale else self.model.answer(name, key, chosen, held["audit"], self.is_kept(key))
        action = {"key": uuid.uuid4().hex, "type": "review", "document": card["id"], "ticket": card["ticket"]}
        action |= {"labels": [held["ids"][label] for label in chosen], "flagged": flagged, "note": ""}
        at = timezone.now()  # The same exchange may serve the document again, for an audit.
        for _ in range(1 + twice):
            reply = self.sync(name, action)
            assert bool(reply["refused"]) == (given is None)
            assert bool(reply["notices"]) == bool(given and not given.audit and self.model.is_disputed(key))
        if given:
            self.note(key, given, undoes=action["key"], at=at)
            paper.flags |= {name} if flagged and not card["answer"]["flagged"] else set()

    def is_kept(self, key):
        return self.project.assignments.filter(document=self.pks[key], blind=True, independent=True).exists()

    @rule(name=person, chosen=labels)
    def answer_the_next(self, name, chosen):
        if self.is_here(name) and (served := self.api[name].post("/next")).status_code == 200:
            self.check_served(name, served.json()["id"], served.json()["blind"])
            self.answer(name, served.json()["id"], chosen)

    @rule(name=person, number=which, chosen=labels)
    def answer_unasked(self, name, number, chosen):
        if self.is_here(name):
            self.answer(name, pick(self.model.papers, number), chosen)

    def answer(self, name, key, chosen):
        held = self.project.leases.filter(
            document=self.pks[key], holder=self.people[name], assignment__blind=True
        )
        given = self.model.answer(
            name, key, chosen, len(self.model.samples) * held.exists(), self.is_kept(key)
        )
        sent = {"labels": sorted(self.model.now(chosen)), "request_key": str(uuid.uuid4())}
        reply = self.api[name].post("/reviews", id=key, **sent)
        assert reply.status_code == (200 if given else 422), reply.content
        if given:
            self.note(key, given, review=reply.json()["review"])

    @precondition(lambda self: self.given)
    @rule(number=which)
    def open_from_history(self, number):
        key, given = pick(self.given, number)
        if self.is_here(given.person):
            own = None if key in self.model.unread else self.model.papers[key].own(given.person)
            card = self.sync(given.person, reopen=self.pks[key]).get("reopened")
            assert bool(card) == bool(own)
            if card:
                assert set(card["answer"]["labels"]) == {
                    self.ids()[name] for name in self.model.now(own.labels)
                }
                assert card["answer"]["flagged"] == (given.person in self.model.papers[key].flags)
                self.keep(given.person, card, 0)

    @precondition(lambda self: self.given)
    @rule(number=which)
    def undo(self, number):
        key, given = pick(self.given, number)
        if not self.is_here(given.person):
            return
        was_undone, handle = given.undone, given.handle
        is_allowed = was_undone or self.model.undo(key, given)
        if "review" in handle:
            assert self.api[given.person].delete(f"/reviews/{handle['review']}").status_code == (
                204 if is_allowed else 422
            )
            return
        action = {"type": "undo", "document": self.pks[key], "undoes": handle["undoes"]}
        assert bool(self.sync(given.person, action)["refused"]) != is_allowed

    @rule(name=person, bring_back=st.booleans())
    def skip(self, name, bring_back):
        if self.is_here(name) and (served := self.api[name].post("/next")).status_code == 200:
            key, blind = served.json()["id"], served.json()["blind"]
            assert self.api[name].post("/skips", id=key).status_code == (422 if blind else 204)
            after = self.api[name].post("/next")
            assert (after.status_code == 200 and after.json()["id"] == key) == blind
            if bring_back:
                self.sync(name, {"type": "restore-skipped"})

    @rule(name=person, number=which)
    def flag(self, name, number):
        if self.is_here(name):
            key = pick(self.model.papers, number)
            self.api[name].post("/flags", id=key, note="Please look")
            self.model.papers[key].flags.add(name)

    @rule(number=which)
    def open_a_document(self, number):
        key = pick(self.model.papers, number)
        version = self.admin.get("/document", id=key).json()["version"]
        self.versions.append((key, version, self.model.papers[key].state))

    @rule(name=leader, number=which, chosen=labels, from_page=st.booleans())
    def make_a_ruling(self, name, number, chosen, from_page):
        if not self.is_here(name):
            return
        key, version, seen = (from_page and pick(self.versions, number)) or (
            pick(self.model.papers, number),
            None,
            None,
        )
        is_stale = version and seen != self.model.papers[key].state
        given = None if is_stale else self.model.rule(name, key, chosen)
        sent = {"labels": sorted(self.model.now(chosen)), "version": version, "note": uuid.uuid4().hex}
        reply = self.api[name].post("/rulings", id=key, **sent)
        assert reply.status_code == (200 if given else 422), reply.content
        if given:
            self.note(key, given, review=reply.json()["review"])

    @rule(
        name=leader, numbers=st.sets(which, min_size=1), label=st.sampled_from(LABELS), missed=st.booleans()
    )
    def label_in_bulk(self, name, numbers, label, missed):
        """`missed`: the lead's page is from before the last act."""
        if not self.is_here(name):
            return
        keys, [label] = {pick(self.model.papers, number) for number in numbers}, self.model.now({label})
        known = [0, 0, *(act.id for act in self.acts)][-1 - missed]
        act = self.model.label_in_bulk(keys, label, known)
        ids = [pick((key, *self.model.papers[key].copies), len(keys)) for key in keys]
        reply = self.api[name].post("/bulk", ids=ids, labels=[label], after_act=known)
        assert reply.status_code == (200 if act else 422), reply.content
        if act:
            act.id = reply.json()["id"]
            self.acts.append(act)

    @precondition(lambda self: self.acts)
    @rule(name=leader, number=which)
    def undo_a_bulk_act(self, name, number):
        if self.is_here(name):
            act = pick(self.acts, number)
            assert self.api[name].delete(f"/bulk/{act.id}").status_code == 204
            act.undone = True

    @precondition(lambda self: len(self.model.heirs) < 2 and self.given)
    @rule(order=st.permutations(LABELS))
    def merge(self, order):
        name, heir, *_ = (label for label in order if label not in self.model.heirs)
        assert self.admin.post(f"/labels/{self.ids()[name]}/merge", into=self.ids()[heir]).status_code == 200
        self.model.merge(name, heir)
        self.void |= set(self.model.samples)

    @precondition(lambda self: not self.model.unread)
    @rule(size=st.integers(1, 3))
    def audit(self, size):
        run_jobs()
        reply = self.admin.post("/audits", size=size, seed=1, machine_only=False)
        assert reply.status_code == 200, reply.content
        run_jobs()
        sample = self.project.audits.get(number=reply.json()["number"]).sample
        self.model.unread = {key for key, pk in self.pks.items() if pk in sample}
        self.model.samples[reply.json()["number"]] = set(self.model.unread)
        assert self.model.unread <= self.model.papers.keys()

    @precondition(lambda self: len(self.model.papers) < 9)
    @rule()
    def import_again_with_one_more(self):
        self.model.papers[f"d{len(self.model.papers)}"] = Paper()
        self.import_all()

    @rule(name=st.sampled_from(list(ROLES)))
    def leave_or_return(self, name):
        if self.is_here(name):
            self.admin.delete(f"/members/{name}")
        else:
            self.admin.post("/members", user=name, role=ROLES[name])
        self.model.members ^= {name}
        self.model.rules_changed()

    @rule(double=st.booleans())
    def set_double_review(self, double):
        self.admin.patch(double_review_share=int(double))
        self.model.is_double = double
        self.model.rules_changed()

    @rule()
    def time_passes(self):
        self.project.leases.update(expires_at=timezone.now() - timedelta(seconds=1))

    @invariant()
    def export_and_counts_agree(self):
        exported = {
            key: None
            if row.get("withheld")
            else (row["source"], None if row["source"] == "suggestion" else set(row["labels"]))
            for key, row in self.admin.export().items()
        }
        assert exported == self.model.export()
        state = self.admin.get().json()
        assert {name: state[name] for name in self.model.counts()} == self.model.counts()
        listed = {each["id"]: each for each in self.admin.get("/documents").json()["documents"]}
        for key, paper in self.model.papers.items():
            hidden = paper.sealed or key in self.model.unread
            expected = hidden, not hidden and self.model.is_disputed(key), bool(paper.flags)
            assert tuple(listed[key][name] for name in ("sealed", "disputed", "flagged")) == expected, key
        assert self.project.groups.get().single_choice

    @invariant()
    def audits_agree(self):
        for job in self.project.jobs.filter(kind="audit-certify", state="queued"):
            execute(claim(job.pk, "test"))
        for number, sample in self.model.samples.items():
            audit = self.admin.get(f"/audits/{number}").json()
            answers = {key: self.model.papers[key].blind_answer(number) for key in sample}
            assert audit["labelled"] == sum(map(bool, answers.values()))
            assert (audit["state"] == "labelling") != all(answers.values())
            if all(answers.values()) and number not in self.void:
                lines = b"".join(self.admin.get(f"/audits/{number}/export").streaming_content).splitlines()
                frozen = {row["id"]: set(row["labels"]) for row in map(json.loads, lines)}
                wrong = sum(frozen[key] != self.model.now(answers[key].labels) for key in sample)
                assert audit["result"]["wrong_documents"] == wrong


@pytest.mark.django_db(transaction=True)
def test_whatever_people_do_the_export_the_counts_and_the_audits_follow_the_reference(people):
    seconds = float(os.environ.get("MODEL_TEST_SECONDS", 0))
    ends, number = time.monotonic() + seconds, int(time.time()) if seconds else 0
    options = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
    run = settings(max_examples=8, stateful_step_count=40, phases=[Phase.generate], **options)
    while not number or time.monotonic() < ends:
        print("Seed", number := number + 1)
        run_state_machine_as_test(seed(number)(lambda: Team(people)), settings=run)
