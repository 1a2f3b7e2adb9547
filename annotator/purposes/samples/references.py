"""To screen: a search for trials of exercise against depression in old age, with many near misses."""

import random
from collections.abc import Iterator

from annotator.purposes.samples.making import Row, Sample, phrase, sentence

POOL, RELEVANT_EVERY = 700, 7
# For each criterion: what meets it, and what does not.
PEOPLE = (
    "{older adults|adults over {60|65|70}|care home residents|elderly {women|men}|seniors living at home}",
    "{adolescents|university students|pregnant women|office workers|schoolchildren|young athletes|nurses}",
)
TREATMENTS = (
    "{aerobic exercise|resistance training|tai chi|a walking programme|group exercise|dance classes|yoga}",
    "{sertraline|vitamin D|music therapy|telephone counselling|light therapy|a Mediterranean diet|fish oil}",
)
OUTCOMES = (
    "{depression|depressive symptoms|major depression|low mood}",
    "{blood pressure|bone density|sleep quality|back pain|memory complaints|fatigue|glucose control}",
)
TRIAL = (
    "{a randomised controlled trial|a randomised trial|a pilot randomised trial|a cluster-randomised trial}",
    "We {randomly assigned|randomised} NUMBER PEOPLE to TREATMENT or {usual care|a waiting list} "
    "for {8|12|16|24} weeks. {Assessors were blind to allocation|Analysis was by intention to treat}.",
    "{Compared with controls, the intervention group improved|The groups did not differ|Gains were modest} "
    "at {the end of treatment|three months|six months}. {Adherence was high|No serious harms occurred}.",
)
OTHER_DESIGNS = (
    (
        "{a cohort study|a cross-sectional survey|an observational study}",
        "We {followed|surveyed} NUMBER PEOPLE, who reported their use of TREATMENT. "
        "Models were adjusted for {age and sex|income|smoking and education}.",
        "{A weak|A consistent|No} association was found. {Confounding is possible|Trials are needed}.",
    ),
    (
        "{a systematic review|a narrative review|a meta-analysis}",
        "We searched {three|four|six} databases for {studies|randomised trials} of TREATMENT in PEOPLE.",
        "The evidence was {of low certainty|mixed|promising}, and {samples were small|follow-up short}.",
    ),
    (
        "{a qualitative study|an interview study}",
        "We held {interviews|focus groups} with PEOPLE who had tried TREATMENT, and analysed them by theme.",
        "Participants spoke of {cost|routine|company} and {stigma|transport|confidence}.",
    ),
)
TITLES = """TREATMENT {for|and} OUTCOME in PEOPLE: DESIGN
    {effects|the effect} of TREATMENT on OUTCOME {in|among} PEOPLE: DESIGN
    TREATMENT and OUTCOME among PEOPLE"""
BACKGROUNDS = """Little is known about {how TREATMENT affects|the role of TREATMENT in} OUTCOME in PEOPLE.
    We {examined|asked} whether TREATMENT {helps with|makes a difference to} OUTCOME in PEOPLE.
    Clinicians who see PEOPLE often ask about OUTCOME, and TREATMENT is {widely available|inexpensive}."""
JOURNALS = "Synthetic {Journal of Public Health|Clinical Reports|Medicine|Health Research|Primary Care}"


def rows(chance: random.Random) -> Iterator[Row]:
    relevant = set(chance.sample(range(POOL), POOL // RELEVANT_EVERY))
    for number in range(POOL):
        misses = (
            [] if number in relevant else chance.sample(range(4), chance.choices([1, 2, 3], [1, 4, 5])[0])
        )
        design, methods, results = chance.choice(OTHER_DESIGNS) if 3 in misses else TRIAL
        parts = {
            "PEOPLE": phrase(chance, PEOPLE[0 in misses]),
            "TREATMENT": phrase(chance, TREATMENTS[1 in misses]),
            "OUTCOME": phrase(chance, OUTCOMES[2 in misses]),
            "DESIGN": phrase(chance, design),
            "NUMBER": str(chance.randint(40, 480)),
        }
        title, *abstract = (
            filled(phrase(chance, each), parts) for each in (TITLES, BACKGROUNDS, methods, results)
        )
        title = title.rstrip(".")
        yield {
            "id": f"ref-{number + 1}",
            "text": "{}\n\nBackground: {} Methods: {} Results: {}".format(title, *abstract),
            "labels": [] if misses else ["relevant"],
            "split": "test",
            "title": title,
            "authors": f"Synthetic Study Group {number + 1}",
            "year": chance.randint(2005, 2025),
            "journal": phrase(chance, JOURNALS),
        }


def filled(text: str, parts: dict[str, str]) -> str:
    for name, words in parts.items():
        text = text.replace(name, words)
    return sentence(text)


REFERENCES = Sample(
    name="Sample: exercise and depression",
    file_name="synthetic-references.jsonl",
    rows=rows,
    settings={
        "guidelines": "Include randomised trials of physical exercise for depression or low mood in older "
        "adults, aged 60 or more. These references are synthetic.",
    },
)
