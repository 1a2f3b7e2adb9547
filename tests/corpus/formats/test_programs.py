"""Known exports, rebuilt from their makers' layouts."""

import csv
import io
import json

import pytest

from corpus.formats import FormatError, load, recognise

COLD, SHUT = "The soup was cold and late", "You were shut on a Sunday"


def as_csv(rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue()


QUALTRICS = [
    ["StartDate", "Finished", "ResponseId", "RecipientEmail", "Q1", "Q2", "Q3"],
    ["Start Date", "Finished", "Response ID", "Recipient Email", "Feedback", "Comment", "Again?"],
    [
        json.dumps({"ImportId": name})
        for name in ["startDate", "finished", "_recordId", "email", "QID1", "QID2", "QID3"]
    ],
    [
        "3/1/2026 9:00 AM",
        "True",
        "R_1",
        "first.respondent.of.the.day@example.org",
        "Neither satisfied nor dissatisfied",
        COLD,
        "1",
    ],
    [
        "3/1/2026 9:05 AM",
        "False",
        "R_2",
        "second.respondent.of.the.day@example.org",
        "Neither satisfied nor dissatisfied",
        SHUT,
        "0",
    ],
]
UNLABELLED = [(COLD, None), (SHUT, None)]
TABLES = {
    "Qualtrics": (QUALTRICS, ["R_1", "R_2"], UNLABELLED),
    "Qualtrics, as a workbook has it": (QUALTRICS[:2] + QUALTRICS[3:], ["R_1", "R_2"], UNLABELLED),
    "Qualtrics, tidied and coded": (
        [[*QUALTRICS[0], "Theme"], [*QUALTRICS[3], "food"], [*QUALTRICS[4], ""]],
        ["R_1", "R_2"],
        [(COLD, ("food",)), (SHUT, None)],
    ),
    "SurveyMonkey": (
        [
            ["Respondent ID", "Collector ID", "Start Date", "What did you have?", "", "Anything else?"],
            ["", "", "", "Soup", "Bread", "Open-Ended Response"],
            ["1180", "42", "03/01/2026 09:00:00 AM", "1", "", COLD],
            ["1181", "42", "03/01/2026 09:05:00 AM", "1", "1", SHUT],
        ],
        ["1180", "1181"],
        UNLABELLED,
    ),
    "Jira": (
        [
            [
                "Issue Type",
                "Issue id",
                "Issue key",
                "Summary",
                "Votes",
                "Labels",
                "Labels",
                "Labels",
                "Comment",
                "Description",
            ],
            ["Bug", "100", "CAFE-1", "Soup", "1", "food", "", "slow", f"{SHUT}. {COLD}.", COLD],
            ["Bug", "101", "CAFE-2", "Hours", "0", "", "", "", "", ""],
        ],
        ["CAFE-1", "CAFE-2"],
        [(f"Soup\n\n{COLD}", ("food", "slow")), ("Hours", None)],
    ),
    "Zendesk": (
        [
            [
                "Summation column",
                "Id",
                "Requester",
                "Requester id",
                "Subject",
                "Tags",
                "Status",
                "Reopens",
                "Satisfaction Score",
            ],
            ["1", "31", "A customer", "9", COLD, "food slow_service", "Open", "0", "Not Offered"],
            ["1", "32", "A customer", "9", SHUT, "", "Solved", "1", "Bad"],
        ],
        ["31", "32"],
        [(COLD, ("food", "slow_service")), (SHUT, None)],
    ),
    "Scopus": (
        [
            ["Authors", "Title", "Source title", "Cited by", "Abstract", "Conference code", "Source", "EID"],
            ["Ash B.", "Soup", "Meals", "1", COLD, "1", "Scopus", "2-s2.0-81"],
            ["Elm C.", "Hours", "Meals", "0", SHUT, "", "Scopus", "2-s2.0-82"],
        ],
        ["2-s2.0-81", "2-s2.0-82"],
        [(f"Soup\n\n{COLD}", None), (f"Hours\n\n{SHUT}", None)],
    ),
    "Scopus, screened, with rows of every width": (
        [
            ["Title", "Abstract", "Funding Text 1", "Funding Text 2", "References", "EID", "Included"],
            ["Soup", COLD, "One", "Two", "Three", "Ash (1990)", "2-s2.0-81", "1"],
            ["Hours", SHUT, "One", "Ash (1990)", "2-s2.0-82", "0"],
        ],
        ["2-s2.0-81", "2-s2.0-82"],
        [(f"Soup\n\n{COLD}", ("relevant",)), (f"Hours\n\n{SHUT}", ())],
    ),
    "Web of Science": (
        [
            ["PT", "AU", "TI", "ID", "AB", "CR", "TC", "U1", "UT"],
            ["J", "Ash, B", '"Soup" again', "HEAT", COLD, SHUT * 9, "0", "1", "WOS:01"],
            ["J", "Elm, C", "Hours", "HEAT", "", COLD * 9, "1", "0", "WOS:02"],
        ],
        ["WOS:01", "WOS:02"],
        [(f'"Soup" again\n\n{COLD}', None), ("Hours", None)],
    ),
    "Web of Science, as a workbook has it": (
        [
            [
                "Publication Type",
                "Article Title",
                "Abstract",
                "180 Day Usage Count",
                "WoS Categories",
                "UT (Unique WOS ID)",
            ],
            ["J", "Soup", COLD, "1", "Food Science", "WOS:01"],
        ],
        ["WOS:01"],
        [(f"Soup\n\n{COLD}", None)],
    ),
    "RefWorks": (
        [
            ["Reference Type", "Authors, Primary", "Title Primary", "Abstract", "Classification", "Ref ID"],
            ["Journal Article", "Ash,B.", "Soup", "", "3100", "12"],
        ],
        ["12"],
        [("Soup", None)],
    ),
    "Zotero": (
        [
            ["Key", "Item Type", "Title", "Abstract Note", "Code", "Manual Tags"],
            ["K9", "statute", "Soup", COLD, "USC", "read"],
        ],
        ["K9"],
        [(f"Soup\n\n{COLD}", None)],
    ),
    "OpenAlex": (
        [
            [
                "id",
                "title",
                "display_name",
                "is_retracted",
                "is_paratext",
                "topics",
                "sdg.label",
                "topics.score",
                "abstract",
            ],
            ["https://openalex.org/W1", "Soup", "Soup", "False", "True", "Food", "Hunger", "0.9", COLD],
        ],
        ["https://openalex.org/W1"],
        [(f"Soup\n\n{COLD}", None)],
    ),
    "Rayyan": (
        [
            ["key", "title", "month", "day", "abstract", "notes"],
            [
                "rayyan-1",
                "A",
                "1",
                "1",
                "",
                'Cited | RAYYAN-INCLUSION: {"P"=>"Included", "Q"=>"Included"} | RAYYAN-LABELS: Excluded',
            ],
            [
                "rayyan-2",
                "B",
                "1",
                "1",
                "",
                'RAYYAN-INCLUSION: {"P"=>"Excluded"} | RAYYAN-EXCLUSION-REASONS: not Included',
            ],
            ["rayyan-3", "C", "1", "1", "", 'RAYYAN-INCLUSION: {"P"=>"Excluded", "Q"=>"Included"}'],
            ["rayyan-4", "D", "1", "1", "", 'RAYYAN-INCLUSION: {"P"=>"Maybe"}'],
            ["rayyan-5", "E", "1", "1", "", ""],
        ],
        [f"rayyan-{n}" for n in range(1, 6)],
        [("A", ("relevant",)), ("B", ()), ("C", None), ("D", None), ("E", None)],
    ),
}
SAVED_AS = {
    "csv": lambda rows: {"content": as_csv(rows)},
    "tabs": lambda rows: {"content": as_csv(rows, "\t").encode("utf-16")},
    "semicolons under a title": lambda rows: {"content": as_csv([["Exported in March"], [], *rows], ";")},
    "workbook": lambda rows: {"sheets": {"Sheet": rows}},
}


@pytest.mark.parametrize("way", SAVED_AS)
@pytest.mark.parametrize("export", TABLES)
def test_a_known_table_gives_only_the_labels_that_people_gave(saved, documents, export, way):
    rows, ids, expected = TABLES[export]
    path = saved(**SAVED_AS[way](rows))

    assert documents(path) == [(id, *rest) for id, rest in zip(ids, expected, strict=True)]
    layout = recognise(path)
    assert layout.program == export.split(",")[0]
    assert layout.columns[:2] == tuple(rows[0][:2])


def answers(path):
    records, bad_rows = load(path)
    assert bad_rows == []
    return [(record.labels, record.sources) for record in records]


def test_rayyans_ris_has_the_same_decisions_and_a_conflict_is_a_suggestion(saved):
    votes = ['"P"=>"Included"', '"P"=>"Excluded"', '"P"=>"Included", "Q"=>"Excluded"']
    path = saved(
        "".join(f"TY  - JOUR\nTI  - Editorial\nN1  - RAYYAN-INCLUSION: {{{v}}}\nER  -\n" for v in votes)
    )

    assert answers(path) == [(("relevant",), {}), ((), {}), (None, {"annotators": {"relevant": 0.5}})]
    assert "no trusted label" in recognise(path).notes[0]


def yes_or_no(text, label, answer, person=None):
    return {"text": text, "label": label, "answer": answer, "score": 0.4, "_annotator_id": person}


def test_prodigys_rejection_of_one_label_says_nothing_of_the_others(saved):
    path = saved(
        lines=[
            yes_or_no("One rejected", "FOOD", "reject"),
            yes_or_no("Both rejected", "FOOD", "reject"),
            yes_or_no("One of each", "FOOD", "accept", "p"),
            yes_or_no("Disputed", "FOOD", "accept", "p"),
            yes_or_no("Ignored", "FOOD", "ignore"),
            yes_or_no("Both rejected", "HOURS", "reject"),
            yes_or_no("One of each", "HOURS", "reject", "q"),
            yes_or_no("Disputed", "FOOD", "reject", "q"),
        ]
    )

    disputed = (None, {"annotators": {"FOOD": 0.5}})
    assert answers(path) == [(None, {}), ((), {}), (("FOOD",), {}), disputed, (None, {})]
    assert "Not every text was asked about every label" in recognise(path).notes[0]


def test_prodigys_only_label_rejected_is_none_applies_even_in_a_table(saved):
    assert answers(saved("text,label,answer\nA,FOOD,accept\nB,FOOD,reject\n")) == [(("FOOD",), {}), ((), {})]


def test_prodigys_options_count_only_when_accepted(saved):
    options = [{"id": 0, "text": "Food, drink"}, {"id": "HOURS", "text": "Opening hours"}]
    given = [([0, "HOURS"], "accept"), ([], "accept"), ([0], "reject"), ([0], "ignore")]
    lines = [{"text": str(each), "options": options, "accept": each[0], "answer": each[1]} for each in given]

    assert [labels for labels, _ in answers(saved(lines=lines))] == [("Food, drink", "HOURS"), (), None, None]


def test_spacys_cats_are_labels_unless_partial_or_scores(saved):
    cats = [{"a": True, "b": False}, {"a": 0.0, "b": 0.0}, {"a": 0}, {}, {"a": 0.7, "b": 0.3}]

    assert answers(saved(lines=[{"text": "T", "cats": each} for each in cats])) == [
        (("a",), {}),
        ((), {}),
        (None, {}),
        (None, {}),
        (None, {"suggestions": cats[-1]}),
    ]


def argilla(number, *given, shape):
    """`given` has each person's topics and the status of their answer."""
    status = "completed" if any(state == "submitted" for _, state in given) else "pending"
    record = {"id": f"r{number}", "status": status, "_server_id": f"s{number}"}
    questions = {"topics": [t for t, _ in given], "stars": [4] * len(given), "comments": ["ok"] * len(given)}
    users, guess = [f"u{n}" for n in range(len(given))], {"score": [0.3], "agent": "v2"}
    if shape == "nested":
        responses = {
            q: [{"value": v, "user_id": u} for v, u in zip(vs, users, strict=True)]
            for q, vs in questions.items()
        }
        suggestions = {"topics": {"value": ["b"], **guess}}
        return record | {
            "fields": {"review": COLD},
            "metadata": {},
            "responses": responses,
            "suggestions": suggestions,
        }
    for question, values in questions.items() if given else ():
        key = f"{question}.responses"
        record |= {key: values, f"{key}.users": users, f"{key}.status": [state for _, state in given]}
    return record | {
        "review": COLD,
        "topics.suggestion": ["b"],
        **{f"topics.suggestion.{k}": v for k, v in guess.items()},
    }


@pytest.mark.parametrize("shape", ["flat", "nested", "csv"])
def test_argillas_submitted_answers_are_labels_and_its_suggestions_a_source(saved, shape):
    given = [
        [(["a", "b"], "submitted")],
        [(["a"], "submitted"), (["b"], "submitted")],
        [(["a"], "draft")],
        [],
    ]
    rows = [argilla(number, *each, shape=shape) for number, each in enumerate(given)]
    table = as_csv([[*rows[0]], *([row.get(key) for key in rows[0]] for row in rows)])

    model = {"v2": {"b": 0.3}}
    assert answers(saved(table if shape == "csv" else json.dumps(rows))) == [
        (("a", "b"), model),
        (None, {"annotators": {"a": 0.5, "b": 0.5}, **model}),
        (None, model),
        (None, model),
    ]


def test_argillas_first_version(saved):
    row = {"text": COLD, "annotation": "a", "annotation_agent": "p", "prediction_agent": "v2"}
    guess = [{"label": "a", "score": 0.6}, {"label": "b", "score": 0.4}]

    assert answers(saved(lines=[row | {"prediction": guess}])) == [
        (("a",), {"prediction": {"a": 0.6, "b": 0.4}})
    ]


@pytest.mark.parametrize(
    "text",
    [
        "__label__food __label__slow Cold, and late\nNot seen\n",
        "__label__food __label__slow\tCold, and late\r\n\r\nNot seen",
        "Cold, and late __label__food __label__slow\nNot seen\n",
        "__label__food __label__slow , Cold, and late\nNot seen\n",
    ],
)
def test_fasttext(saved, documents, text):
    assert documents(saved(text)) == [(None, "Cold, and late", ("food", "slow")), (None, "Not seen", None)]


def annotated(*annotations):
    return [{"id": n, "data": {"text": f"T{n}"}, "annotations": [each]} for n, each in enumerate(annotations)]


def test_label_studios_rejected_answers_are_not_examples(saved):
    result = {"result": [{"from_name": "kind", "value": {"choices": ["a"]}}]}
    no, yes = {"accepted": False, "created_at": "2026-03-01"}, {"accepted": True, "created_at": "2026-03-02"}
    rest = [{"reviews": [no]}, {"last_action": "rejected"}, {"reviews": [yes, no]}, {"reviews": []}]

    found = answers(saved(json.dumps(annotated(*(result | each for each in rest)))))

    assert [labels for labels, _ in found] == [None, None, ("a",), ("a",)]


SPAN = {"start": 0, "end": 1, "text": "T", "labels": ["NAME"]}
FLAT = {"id": 1, "text": "T", "annotator": 1, "annotation_id": 1, "lead_time": 2.5}


@pytest.mark.parametrize(
    "rows",
    [
        annotated({"result": [{"from_name": "label", "value": SPAN}]}, {"result": []}),
        annotated({"result": [{"from_name": "stars", "value": {"rating": 4}}]}),
        [FLAT | {"label": [SPAN], "desk": "UK"}],
        [{"id": 1, "text": "T", "label": [[0, 1, "NAME"]], "Comments": []}],
        [{"text": "T", "spans": [SPAN], "_task_hash": 1, "_view_id": "ner_manual", "answer": "accept"}],
    ],
)
def test_answers_that_are_no_labels_of_a_whole_text_give_none_and_a_note(saved, rows):
    path = saved(json.dumps(rows))

    assert answers(path) == [(None, {})] * len(rows)
    assert "no trusted label" in " ".join(recognise(path).notes)


def test_each_of_label_studios_models_is_a_source(saved):
    def prediction(name, label, score):
        return {
            "model_version": name,
            "score": score,
            "result": [{"from_name": "k", "value": {"choices": [label]}}],
        }

    task = {"data": {"text": "T"}, "predictions": [prediction("v1", "a", 0.2), prediction("v2", "b", 7.5)]}

    assert answers(saved(json.dumps([task]))) == [(None, {"v1": {"a": 0.2}, "v2": ("b",)})]


@pytest.mark.parametrize(
    "row",
    [
        {"id": "batch_1", "custom_id": "t-1", "response": {"body": {"choices": []}}, "error": None},
        {"custom_id": "t-1", "method": "POST", "url": "/v1/chat", "body": {"messages": []}},
        {"custom_id": "t-1", "result": {"type": "succeeded"}},
    ],
)
def test_a_batch_of_a_models_calls_has_no_documents(saved, row):
    with pytest.raises(FormatError, match="No column holds the text"):
        load(saved(lines=[row]))
