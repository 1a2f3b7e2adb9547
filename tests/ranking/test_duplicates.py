import io

import pytest

from ranking.duplicates import Fingerprints, fingerprint, group
from ranking.storage import load, save


def story(company="Acme", tonnes="4,000"):
    return (
        f"{company} said on Monday that it will sell {tonnes} tonnes of wheat to buyers abroad. "
        "The company's directors expect the sale to close before the end of the harvest. "
        "Traders said that prices were firm, and that demand from mills had grown since the spring. "
        "Shipments are due to leave the northern ports in three lots."
    )


def copies(*texts):
    return group([fingerprint(texts)]).tolist()


STORY = story()
OTHERS = [story("Borealis"), story("Cobalt")]


@pytest.mark.parametrize(
    "variant",
    [
        STORY,
        STORY.upper(),
        "  " + STORY.replace(" ", " \r\n\t").replace(", ", " , "),
        STORY.replace(" ", "\u00a0").replace("'", "’"),
        f'<div class="story"><p>{STORY.replace("wheat ", "<b>wheat</b>&nbsp;")}</p><br/></div>',
        "## " + STORY.replace("wheat", "**wheat**").replace("firm", "_firm_"),
        STORY + " Copyright © 2020 Grain Press Ltd. All rights reserved.",
        STORY + " © 2020 Grain Press B.V. All rights reserved.",
        STORY + " This article is protected by copyright. All rights reserved.",
        STORY + "\n\nSent from my phone",
        STORY + " (Version 2.1)",
        "[v3]\n" + STORY,
        "[Updated] " + STORY,
    ],
)
def test_the_same_text_in_another_dress_is_grouped(variant):
    assert copies(OTHERS[0], STORY, variant) == [0, 1, 1]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (STORY, STORY.replace("will sell", "will not sell")),
        (STORY, story("Borealis")),
        (STORY, story(tonnes="9,000")),
        (story(tonnes="1.5"), story(tonnes="15")),
        (story(tonnes="-5"), story(tonnes="5")),
        (story("<ACM>"), story("<BOR>")),
        (story(tonnes="notable"), story(tonnes="not able")),
        (STORY, STORY + " The buyer went bankrupt."),
        (STORY + " It fails in version 2.", STORY + " It fails in version 3."),
        (STORY + " It fails in\nversion 2", STORY + " It fails in\nversion 3"),
        (STORY + " :)", STORY + " :("),
        (STORY + " Copyright 2020 was infringed.", STORY + " Copyright 2020 was not infringed."),
        (STORY + "\nSent from my phone\nPlease cancel it.", STORY),
        ("The app crashes on start. Version 2", "The app crashes on start. Version 3"),
        ("Thanks!", "Thanks!"),
        ("", ""),
        ("<p></p>", " "),
    ],
)
def test_texts_that_may_differ_in_meaning_are_kept_apart(first, second):
    assert copies(first, second) == [0, 1]


@pytest.mark.parametrize("dress", ["{}\n\nDistribué par le bureau de presse", "From the wire desk. {}"])
def test_a_line_is_a_notice_once_it_recurs_around_other_texts(dress):
    assert copies(dress.format(STORY), dress.format(STORY), STORY) == [0, 0, 2]
    assert copies(*map(dress.format, [STORY, *OTHERS]), STORY) == [0, 1, 2, 0]


def test_a_recurring_denial_is_no_notice():
    assert copies(*(f"{text} This is not true." for text in [STORY, *OTHERS]), STORY) == [0, 1, 2, 3]


def test_the_answers_on_a_form_are_no_notices():
    filled = [f"{text}\nRating: {rating}" for text in [STORY, *OTHERS] for rating in ("good", "poor")]
    assert copies(STORY, *filled) == list(range(7))


def test_spacing_is_ignored_in_a_script_without_spaces():
    assert copies(
        "公司今天宣布裁员四千人。", "公司 今天 宣布 裁员 四千人 。", "公司今天宣布不裁员四千人。"
    ) == [0, 0, 2]


def test_stored_shards_group_as_one_corpus_does():
    shards = []
    for texts in ([STORY, "half an emoji \ud83d in a text"], [], [OTHERS[0], STORY.lower()]):
        save(fingerprint(texts), file := io.BytesIO())
        shards.append(load(Fingerprints, io.BytesIO(file.getvalue())))
    assert group(shards).tolist() == [0, 1, 2, 0]
    assert group([]).tolist() == copies() == []


def test_two_dois_are_never_one_paper_and_one_may_be_two():
    editorial, paper = "Editorial: a word from the editors", "Aspirin and the heart: a trial of 900 people"
    rows = [
        (editorial, "10.1/a"),
        (editorial, "10.1/b"),
        (editorial, ""),
        (paper, ""),
        (paper, "10.1/c"),
        ("Aspirin.", "10.1/c"),
    ]
    assert group([fingerprint(*zip(*rows, strict=True))]).tolist() == [0, 1, 2, 3, 3, 5]
