"""A plan in words. No Django."""

from annotator.wording import duration
from ranking.joint.explanations import HardWord
from ranking.joint.plan import ProfitPlan


def money(amount: float) -> str:
    decimals = 0 if abs(amount) >= 1000 else 4 if 0 < abs(amount) < 0.01 else 2
    return f"{amount:z,.{decimals}f}".replace("-", "−")


def advice(plan: ProfitPlan) -> str:
    hard, easy, total = plan.hard.documents, plan.easy.documents, plan.all.documents
    over_machine, over_people = money(plan.joint - plan.machine_only), money(plan.joint - plan.human_only)
    if not total:
        return "No document is waiting, so there is nothing to divide."
    if total == 1:
        return f"The one waiting document is {'' if hard else 'not '}worth the cost of its review."
    if not hard:
        return (
            f"No review is worth its cost: accept the machine's labels on all {total:,} waiting documents. "
            f"Reviewing them all is expected to lose {over_people}."
        )
    if not easy:
        return (
            f"Every review is worth its cost: send all {total:,} waiting documents to people (about "
            f"{duration(plan.hard.hours)}). That is expected to earn {over_machine} more than the machine "
            "alone."
        )
    return (
        f"Send the {hard:,} hardest of {total:,} waiting documents to people ({hard / total:.0%}, about "
        f"{duration(plan.hard.hours)}) and accept the rest from the machine. That is expected to earn "
        f"{over_machine} more than the machine alone, and {over_people} more than reviewing everything."
    )


def linked_labels(word: HardWord) -> str:
    return ", ".join(f"{label} ({share:.0%})" for label, share in word.labels) or "no label in particular"
