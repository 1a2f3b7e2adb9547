"""To label: what rail passengers wrote in a survey. The lines differ in what goes wrong."""

import random
from collections.abc import Iterator

from annotator.purposes.samples.making import Row, Sample, phrase, sentence

EXAMPLES, POOL = 120, 1_200
# For each theme: what it means, and what people say.
THEMES = {
    "Delays": (
        "Late or cancelled trains, and missed connections.",
        """we were {ten|20|25|40} minutes late{| again| getting in| for the third time this week}
        {my|the} {7.42|8.15|17.30|last train|first train} {was cancelled|never turned up|ran late}
        I missed {my connection|my flight|a hospital appointment|the start of my shift|the last bus}
        we {sat|were held|stood} {outside the station|at a red signal|in a tunnel} for {ages|half an hour}
        {just run|please run|try running} {on time|to the timetable|the trains you advertise}
        {signal failures|engineering works|driver shortages} {nearly every week|again|ruin the service}
        I {have to|now} leave {an hour|a train} earlier {to be safe|as I cannot rely on it}
        a {30|45} minute trip took {two hours|twice that|most of the evening}""",
    ),
    "Crowding": (
        "No seat, no room, or too few carriages.",
        """I {had to stand|stood|was on my feet} {the whole way|for an hour|as far as the junction}
        {only two|too few|not enough} {carriages|coaches} {at rush hour|on a match day|for so many people}
        it was {packed|rammed|heaving|overcrowded}{| as usual| from the first stop}
        {no|never any} seats {free|left} {after 7|in the morning|by my stop}
        people were {sitting on the floor|left on the platform|squeezed against the doors}
        {put on|we need|please run} {longer trains|more coaches|something bigger}{| at peak times}
        {nowhere|no room} to {put a suitcase|move|breathe}""",
    ),
    "Fares": (
        "What tickets cost, and how they are priced.",
        """{the fare|my season ticket|a return} {has gone up again|is far too expensive|costs a fortune}
        {it is|it would be} cheaper to {drive|fly|take the coach|share a taxi}
        £{18|24|37|52} {for half an hour|for that|each way} is {a joke|too much|hard to justify}
        {bring back|there should be} a {discount|lower price|deal} for {students|families|part-timers}
        I was {charged|made to pay} {peak rate|extra|double} for leaving five minutes early
        {poor|terrible|not good} value for {money|what you get}
        I can {barely|no longer} afford to {get to work|visit my family}""",
    ),
    "Cleanliness": (
        "Dirt, litter, smells and the state of the toilets.",
        """the {toilet|carriage|table|floor} was {filthy|sticky|disgusting|dirty}
        {litter|cans|old coffee cups|food wrappers} {everywhere|all over the seats|from the night before}
        it {smelled|stank} of {drains|stale beer|the toilets}
        {the bins|the seats|the windows} {need|could do with} {some attention|a good clean}
        no {soap|water|paper} in the {toilet|loo}{| again}
        I got {chewing gum|something greasy} on my {coat|trousers}""",
    ),
    "Information": (
        "Announcements, screens and the app.",
        """{nobody told us|no word on|no announcement about} {what was going on|the change of platform}
        the {app|board|website} {said one thing and the guard another|showed the wrong platform}
        {announcements|the speakers} {are impossible to hear|were too quiet|made no sense}
        the {screens|displays} {were blank|were out of date|showed yesterday's stops}
        {better|clearer} signs to {the replacement bus|the exit|platform 4} would help
        {keep us informed|tell us sooner|be honest with us} when things go wrong""",
    ),
    "Wi-Fi and power": (
        "Getting online, and charging.",
        """the {wifi|Wi-Fi|internet} {kept dropping|never works|is too slow to send an email}
        {no|not enough|broken} {sockets|plugs|USB ports|charging points}
        I {could not|can never} {get online|join a call|get a signal}
        my {laptop|phone} died and there was nowhere to charge it""",
    ),
    "Staff": (
        "Rude, unhelpful or absent staff.",
        """the {guard|conductor|inspector|man at the barrier} was {rude|very short with me|unhelpful}
        {nobody|no one} {at the ticket office|around to ask|on duty} {after 6|at weekends}
        I was {spoken to like a criminal|laughed at|ignored} when I asked {for help|about my ticket}
        {staff|your people} {could be friendlier|need training|did not seem to care}""",
    ),
    "Accessibility": (
        "Lifts, ramps, steps and booked assistance.",
        """the lift {was out of order|has been broken for weeks|was locked}
        {no|nobody brought the} ramp for {my|my mother's} wheelchair
        I had to carry {the pram|my walking frame} {over the bridge|up two flights of stairs}
        the {gap|step} to the platform is too {much|big} for {someone with a stick|my knees}""",
    ),
}
# How often each theme comes up, in the order above.
LINES = {
    "Airport": (18, 10, 34, 6, 14, 10, 5, 3),
    "City": (22, 40, 12, 10, 6, 4, 4, 2),
    "Coast": (20, 12, 14, 22, 8, 15, 5, 4),
    "Valley": (44, 10, 11, 7, 14, 3, 5, 6),
}
TICKETS = ("Season", "Day return", "Advance")
CONTENT = """{nothing|can't think of anything|no complaints}, {all good|a pleasant trip|keep it up|thank you}
    {on time|quiet|comfortable} and {clean|good value|plenty of seats}, {thanks|no complaints|as usual}
    the {guard|conductor|driver} was {lovely|really helpful|very kind} {today|to my son|this morning}"""
# Praise for one thing beside a complaint about another is what misleads a model.
PRAISE = {
    "Delays": "{on time for once|no delays today}",
    "Crowding": "{I got a seat|there was plenty of room}",
    "Fares": "{the price is fair|my ticket was cheap}",
    "Cleanliness": "{the train was clean|the new carriages are spotless}",
    "Information": "{I like the app|the announcements were clear}",
    "Wi-Fi and power": "{the wifi worked|it is good to have sockets}",
    "Staff": "{the staff were friendly|the guard did her best}",
}
ASIDES = """I have {used this line|commuted} for {three|six|ten|twenty} years
    {not good enough|very disappointing|please sort it out|otherwise fine|it is the same every time}
    I was travelling {with two children|for work|to a wedding|with my dad|home from a night shift}
    I {have complained before|am thinking of going back to the car|would use it more otherwise}"""


def rows(chance: random.Random) -> Iterator[Row]:
    for number in range(EXAMPLES + POOL):
        line = chance.choice(list(LINES))
        count = chance.choices([0, 1, 2, 3], [6, 58, 30, 6])[0]
        themes = list(dict.fromkeys(chance.choices(list(THEMES), LINES[line], k=count)))
        yield {
            "id": str(1001 + number),
            "text": answer(chance, themes),
            "labels": themes,
            "split": "train" if number < EXAMPLES else "test",
            "line": line,
            "ticket": chance.choices(TICKETS, [5 if line == "City" else 2, 3, 2])[0],
            "stars": max(1, chance.randint(3, 4) - len(themes)) if themes else 5,
        }


def answer(chance: random.Random, themes: list[str]) -> str:
    parts = [phrase(chance, THEMES[theme][1]) for theme in themes] or [phrase(chance, CONTENT)]
    if len(parts) == 1 and themes and chance.random() < 0.3:
        # Never for the very thing that is complained of.
        parts[0] = f"{phrase(chance, praise_besides(themes[0]))}, but {parts[0]}"
    if len(parts) > 1 and chance.random() < 0.5:
        parts[-1] = f"{phrase(chance, '{also|and|on top of that,}')} {parts[-1]}"
    if themes and chance.random() < 0.6:
        parts.append(phrase(chance, ASIDES))
    return " ".join(map(sentence, parts))


def praise_besides(theme: str) -> str:
    return "\n".join(words for name, words in PRAISE.items() if name != theme)


SURVEY = Sample(
    name="Sample: passenger survey",
    file_name="synthetic-survey.jsonl",
    rows=rows,
    labels={name: description for name, (description, _) in THEMES.items()},
    settings={
        "guidelines": "These answers are synthetic. Passengers were asked: “What would have made your "
        "journey better?” Tick each thing that they complain of. Praise does not count.",
        "shown_columns": ["line", "ticket", "stars"],
    },
)
