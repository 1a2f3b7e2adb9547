"""A synthetic corpus of support messages, made from a seed, with an answer key."""

import random
from collections.abc import Iterator
from typing import Any

# For each label: how common it is, what it means, and the things and complaints that messages are made of.
TOPICS = {
    "billing": (
        30,
        "Charges, invoices and payment methods.",
        "invoice|monthly bill|card payment|direct debit|receipt|statement|VAT line|renewal fee|price",
        "was taken twice|is higher than the quote|shows the wrong amount|lists a fee I never agreed to"
        "|is in the wrong currency|was declined by my bank|does not add up",
    ),
    "delivery": (
        26,
        "Late, lost or misdirected shipments.",
        "parcel|shipment|tracking page|courier|package|dispatch note|pallet|second box|order",
        "is still at the depot|went to the wrong street|has not moved for a week|never reached me"
        "|was left with a neighbour|is stuck at customs|missed the agreed slot",
    ),
    "damage": (
        16,
        "Goods that arrived broken or have stopped working.",
        "kettle|lamp|screen|handle|glass lid|charger|hinge|blender|frame",
        "is cracked|arrived in pieces|smells of burning|has a deep scratch|fell apart on first use"
        "|leaks from the base|will not switch on",
    ),
    "account": (
        12,
        "Signing in, passwords and profile details.",
        "password|sign-in code|profile|user name|reset link|login|security question|second factor",
        "is rejected every time|has been locked|expired before I could use it|belongs to an old phone"
        "|is no longer recognised|sends me round in circles",
    ),
    "refund": (
        9,
        "Getting money back, and returns.",
        "refund|return|credit note|repayment|returns label|deposit|money",
        "was promised a month ago|has not come back to me|covers only half|was refused without a reason"
        "|is still pending|should go to my card",
    ),
    "app": (
        6,
        "Faults in the app or the website.",
        "app|website|search box|basket|latest update|checkout page|tablet version",
        "crashes on opening|freezes halfway|shows a blank page|loads very slowly|throws an error"
        "|drains my battery",
    ),
    "cancellation": (
        3,
        "Ending a subscription or an order.",
        "subscription|membership|contract|trial|standing order|plan",
        "should end this month|needs to be stopped|must not renew|is of no more use to me"
        "|was meant to be closed",
    ),
    "privacy": (
        2,
        "Personal data and unwanted messages.",
        "personal data|phone number|home address|purchase history|consent",
        "was passed to another firm|should be erased|is visible to strangers|is being used for adverts",
    ),
}
VAGUE = "is not what I expected|needs looking at|is a problem again|seems wrong to me|has let me down"
OPENINGS = "Hello,|Good morning.|Hi there.|Dear support team,|I hope you can help.|This is my second message."
ASIDES = (
    "I have been a customer for years.|I tried to phone but nobody answered.|The reference is {number}."
    "|I have attached a photo.|It was meant as a present.|I first noticed it {days} days ago."
    "|I am away from Friday.|Your help page did not cover this."
)
HARMLESS = (
    "This time the {thing} was fine.|I have no complaint about the {thing}.|I did check the {thing} first."
)
CLOSINGS = "Thank you.|Please let me know.|Can you sort this out?|Kind regards.|I would like an answer soon."


def sample_rows(examples: int = 150, pool: int = 1_000, seed: int = 0) -> Iterator[dict[str, Any]]:
    """Rows in the native format. The pool's labels are its answer key."""
    chance = random.Random(seed)
    weights = [weight for weight, *_ in TOPICS.values()]
    for number in range(examples + pool):
        labels = sorted(set(chance.choices(list(TOPICS), weights, k=chance.choice([1, 1, 1, 2]))))
        split = "train" if number < examples else "test"
        yield {"id": f"m{number + 1}", "text": message(chance, labels), "labels": labels, "split": split}


def message(chance: random.Random, labels: list[str]) -> str:
    def pick(options: str) -> str:
        return chance.choice(options.split("|"))

    sentences = []
    for label in labels:
        _, _, things, complaints = TOPICS[label]
        complaint = pick(VAGUE if chance.random() < 0.3 else complaints)
        sentences.append(f"{pick('My|The')} {pick(things)} {complaint}.")
    # Mentions of things that are fine are what mislead the model, as in real mail.
    if chance.random() < 0.5:
        other = chance.choice([label for label in TOPICS if label not in labels])
        sentences.append(pick(HARMLESS).format(thing=pick(TOPICS[other][2])))
    for aside in chance.sample(ASIDES.split("|"), chance.randint(1, 3)):
        sentences.append(aside.format(number=chance.randint(10_000, 99_999), days=chance.randint(2, 12)))
    chance.shuffle(sentences)
    return f"{pick(OPENINGS)}\n\n{' '.join(sentences)}\n\n{pick(CLOSINGS)}"
