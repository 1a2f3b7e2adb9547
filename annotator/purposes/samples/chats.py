"""To check: two versions of a model that routes a bank's chats. The newer is better, but for fraud."""

import random
from collections.abc import Iterator

from annotator.purposes.samples.making import Row, Sample, phrase, sentence

POOL = 1_000
# For each team: how common it is, what it handles, the team it is mistaken for, and what customers write.
TEAMS = {
    "Card delivery": (
        16,
        "A card that was ordered and has not come.",
        "Lost card",
        """my {new|replacement} card {still has not arrived|is not here yet|was due {Monday|last week}}
        {how long does it take|when can I expect you} to {send|deliver|post} {a|my} card?
        can I {track|change the address for} the card {I ordered|you sent}?
        I ordered a card {ten days|two weeks} ago and {nothing has come|I think it is lost in the post}""",
    ),
    "Lost card": (
        12,
        "A card that is lost or stolen, with no payment in question.",
        "Fraud",
        """I {have lost|cannot find|think I dropped} my {card|wallet|purse} {on the bus|somewhere|in town}
        my {bag|wallet} was stolen {last night|at the gym} with the card in it
        {please|how do I} {freeze|block|cancel} my card, {it has gone missing|I left it in a taxi}
        the {cash machine|ATM} {kept|swallowed} my card""",
    ),
    "Declined payment": (
        18,
        "A card payment that did not go through.",
        "Transfers",
        """my card {was declined|got refused|would not work} {at the supermarket|online|at a petrol station}
        why {was my payment rejected|can't I pay} when {I have money in the account|it worked yesterday}?
        {contactless|paying by phone|chip and PIN} {keeps failing|has stopped working}
        I tried to {book a hotel|buy tickets} twice and it {says not authorised|won't go through}""",
    ),
    "Transfers": (
        20,
        "Money sent to or from another account.",
        "Refunds",
        """I sent £{40|150|600} to my {landlord|sister|builder} and {it has not arrived|it is still pending}
        how long does {a transfer|a payment to another bank|sending money abroad} take?
        my {salary|pension|friend's transfer} {is not showing|should have come in by now}
        I {typed the wrong account number|paid the wrong person}, can you {stop it|get it back}?""",
    ),
    "Refunds": (
        13,
        "Money that a shop owes back.",
        "Fees",
        """I returned {some shoes|a jacket|a kettle} and {the refund is not showing|have not had the money}
        the {shop|airline|seller} says they {refunded me|paid it back} but I cannot see it
        {the restaurant|a shop|the car park} charged me twice for the same {thing|bill}
        how do I get my money back for {an order that never came|a cancelled booking}?""",
    ),
    "Fees": (
        13,
        "What the bank itself charges.",
        "Refunds",
        """why was I charged {£2|£3.50|extra} for {taking out cash|paying in euros|a transfer}?
        what is this {monthly|overdraft|service} {fee|charge} on my statement?
        {is there a fee|do you charge|what does it cost} to {use my card abroad|replace a card}?
        your exchange rate was {worse than advertised|not what the app showed}, I want the difference back""",
    ),
    "Fraud": (
        8,
        "A payment that the customer did not make, or a scam.",
        "Fees",
        """there is a {payment|charge|withdrawal} of £{19|85|240} that {I did not make|I do not recognise}
        someone {has been using my card|has taken money from my account} {in another country|overnight}
        I {gave my code to|got a call from} someone who said they were from the bank
        what is this charge from a {website|company} I have never heard of?""",
    ),
}
OPENINGS = "{Hi,|Hello,|Hi there,|Good morning,|Sorry to bother you, but|Quick one:|Help,}"
CLOSINGS = """{Thanks|Please help|It is quite urgent|Can you look into it?|What should I do?|Thank you}
    I {have already checked the app|am abroad until {Friday|Sunday}|could not get through by phone}"""
# Each model's chance of a mistake: as a rule, and on fraud.
MODELS = {"router-v1": (0.24, 0.15), "router-v2": (0.09, 0.45)}


def rows(chance: random.Random) -> Iterator[Row]:
    for number in range(POOL):
        team = chance.choices(list(TEAMS), [weight for weight, *_ in TEAMS.values()])[0]
        *_, mistaken_for, patterns = TEAMS[team]
        text = phrase(chance, patterns)
        text = sentence(f"{phrase(chance, OPENINGS)} {text}" if chance.random() < 0.7 else text)
        if chance.random() < 0.7:
            text += f" {sentence(phrase(chance, CLOSINGS))}"
        said = {}
        for model, (usual, on_fraud) in MODELS.items():
            errs = chance.random() < (on_fraud if team == "Fraud" else usual)
            wrong = mistaken_for if chance.random() < 0.6 else chance.choice([t for t in TEAMS if t != team])
            said[model] = [wrong if errs else team]
        yield {
            "id": f"chat-{number + 1}",
            "text": text,
            "labels": [team],
            "split": "test",
            "sources": said,
            "channel": chance.choice(["App", "App", "Website"]),
        }


CHATS = Sample(
    name="Sample: chat router",
    file_name="synthetic-chats.jsonl",
    rows=rows,
    labels={name: description for name, (_, description, *_) in TEAMS.items()},
    single_choice=True,
    settings={
        "guidelines": "These messages and both models’ answers are synthetic. "
        "Choose the one team that should get the message."
    },
)
