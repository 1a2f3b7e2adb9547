"""Whether a later file is more rows or a correction."""

import pytest

from corpus.importing import saving
from tests.annotator.transfers.files import run_imports, send, tallies

LONG = [
    "The parcel came two days late and the box was wet",
    "I could not find the button for changing my address",
    "Staff at the counter were kind and sorted it quickly",
    "The invoice shows a fee that nobody mentioned",
    "The app closes whenever I open the basket page",
    "Delivery slots on Sundays would help our family",
    "My voucher was refused at the till on Monday",
    "Nobody answered the phone for half an hour",
]
A, B, C, D, E, F, G, H = LONG


def sheet(header, *rows):
    return "\n".join([header, *rows]) + "\n"


def numbered(header, texts, after=""):
    return sheet(header, *(f"{n},{text}{after}" for n, text in enumerate(texts, 1)))


def take(api, content, **options):
    started = send(api, content, **options).json()
    run_imports()
    return api.get(f"/imports/{started['id']}").json()


def timed(first, last):
    return sheet(
        "text,sent", *(f"{text},09:{n:02}" for n, text in [*enumerate(["No", *LONG, "No"])][first:last])
    )


CASES = {
    "next month's stock answer": (
        sheet("text,month", "Nothing,01", f"{A},01", f"{B},01"),
        sheet("text,month", "Nothing,02", f"{C},02", f"{D},02"),
        (3, 0, 0),
    ),
    "a wave that counts from 1": (
        numbered("id,text", ["Nothing", A, B]),
        numbered("id,text", ["Nothing", C, D]),
        (3, 0, 0),
    ),
    "a wave whose texts share a form": (
        numbered("id,text", [f"In January the soup was cold on day {n}" for n in range(5)]),
        numbered("id,text", [f"In February the soup was cold on day {n}" for n in range(5)]),
        (5, 0, 0),
    ),
    "a wave of stock answers": (
        sheet("text", "Yes", "No", "Yes", "Yes"),
        sheet("text", "No", "Yes", "Yes", "No", "Yes"),
        (5, 0, 0),
    ),
    "another question": (
        numbered("id,text,question", ["Nothing", "No"], ",Best?"),
        numbered("id,text,question", ["Nothing", "No"], ",Worst?"),
        (2, 0, 0),
    ),
    "both questions after one": (
        numbered("id,text,question", ["Nothing", A], ",Best?"),
        sheet("id,text,question", "1,Nothing,Worst?", "1,Nothing,Best?", f"2,{B},Worst?", f"2,{A},Best?"),
        (2, 0, 2),
    ),
    "rewritten under any heading": (
        numbered("Slip,text", [A, B, C, D]),
        numbered("Slip,text", [A, E, F, D, G]),
        (1, 2, 2),
    ),
    "rewritten in its place": (sheet("text", A, B, C, D), sheet("text", A, E, C, D), (0, 1, 3)),
    "one dropped and another added": (sheet("text", A, B, C, D), sheet("text", A, C, D, E), (1, 0, 3)),
    "the lines numbered anew": (
        numbered("id,text", [A, B, C, D]),
        numbered("id,text", [A, C, D + "!"]),
        (0, 1, 2),
    ),
    "a spreadsheet dropped the ids' zeros": (
        sheet("id,text", f"001,{A}", "002,No", f"003,{C}", f"004,{D}"),
        numbered("id,text", [A, "No", C + "!", D, E]),
        (1, 1, 3),
    ),
    "the ids became fractions": (
        numbered("id,text", [A, B]),
        sheet("id,text", f"1.0,{A}", f"2.0,{B}"),
        (0, 0, 2),
    ),
    "other people sent the same letters": (
        numbered("id,text", [A, B]),
        sheet("id,text", f"10,{A}", f"20,{B}"),
        (2, 0, 0),
    ),
    "a whole column corrected": (
        sheet("text,site", *(f"{text},Leds" for text in [A, "No", C, D])),
        sheet("text,site", *(f"{text},Leeds" for text in [A, "No", C, D])),
        (0, 4, 0),
    ),
    "exports that overlap in time": (timed(0, 6), timed(3, 10), (4, 0, 3)),
}


@pytest.mark.parametrize("case", CASES)
def test_a_later_file_adds_changes_or_repeats_rows(api, case):
    first, later, expected = CASES[case]
    take(api, first)

    assert tallies(take(api, later)) == (*expected, 0)


def test_a_file_of_both_waves_corrects_each(api):
    waves = (
        numbered("id,text,month", ["No", A, B, C], ",01"),
        numbered("id,text,month", ["No", D, E, F], ",02"),
    )
    second = [take(api, wave) for wave in waves][1]

    both = waves[0] + waves[1].partition("\n")[2].replace(E, G)

    assert tallies(take(api, both)) == (0, 1, 7, 0)
    assert api.export()[f"3~i{second['id']}"]["text"] == G


def test_a_confirmed_correction_goes_to_the_wave_that_it_is_like(api):
    take(api, numbered("id,text", [A, B]))
    take(api, numbered("id,text", [C, D]))

    take(api, sheet("id,text", f"2,{B}!", f"3,{E}"), rows_are="correction")

    assert [row["text"] for row in api.export().values()] == [A, f"{B}!", C, D, E]


def test_respondents_are_known_though_every_text_was_edited(api):
    take(api, numbered("Respondent,text", [A, B]))

    assert tallies(take(api, numbered("Respondent,text", [A, B], "!"), rows_are="correction")) == (0, 2, 0, 0)


def test_the_admin_can_say_that_known_rows_are_more(api):
    take(api, numbered("id,text", [A, B]))

    assert tallies(take(api, numbered("id,text", [A, B, C]), rows_are="more")) == (3, 0, 0, 0)


def test_a_long_file_stays_a_correction_past_its_first_rows(api, monkeypatch):
    take(api, numbered("id,text", LONG))
    monkeypatch.setattr(saving, "BATCH_ROWS", 1)
    monkeypatch.setattr("annotator.transfers.imports.LOOK_AHEAD", 4)

    assert tallies(take(api, numbered("id,text", [A, B, C, D, "w", "x", "y", "z"]))) == (0, 4, 4, 0)
