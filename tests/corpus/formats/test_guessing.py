"""Which columns become trusted labels, which hold suggestions, and which are only offered."""

import pytest

from corpus.formats import Chosen, FormatError, load, read_records, recognise


def answers(path, **chosen):
    records, bad_rows = load(path, **chosen)
    assert bad_rows == []
    return [(record.labels, record.sources) for record in records]


@pytest.mark.parametrize(
    ("table", "offered"),
    [
        ("text,region,verified\nA,North,1\nB,North,0\nC,South,1\nD,South,0\n", ("region", "verified")),
        (
            "id,comment,stars,is_member,opted_in\n1,Fine,4,yes,no\n2,Slow,2,no,yes\n",
            ("is_member", "opted_in"),
        ),
        ("text,grain,earn\nA,0.9,0.2\nB,0.1,0.7\n", ("grain", "earn")),
        ('1,"The soup was cold, again."\n0,Lovely staff.\n1,We waited.\n', ("Column 1",)),
    ],
)
def test_a_column_that_nothing_marks_as_labels_is_only_offered(saved, table, offered):
    layout = recognise(path := saved(table))

    assert set(map(str, answers(path))) == {"(None, {})"}
    assert layout.offered_columns == offered
    assert "No labels were read" in layout.notes[-1]


def test_an_offered_column_can_be_chosen(saved):
    path = saved("text,region,verified\nA,North,1\nB,South,0\n")

    assert [labels for labels, _ in answers(path, label_columns=["verified"])] == [("verified",), ()]


@pytest.mark.parametrize(
    ("table", "labels"),
    [
        (",post_id,text,split,toxic,threat\n0,a1,A,train,1,0\n1,a2,B,train,0,0\n", [("toxic",), ()]),
        ("text,category,urgent,escalated\nA,food,1,1\nB,staff,0,1\n", [("food",), ("staff",)]),
        ("text,gold_label,label_source,label_notes\nA,food,survey,unsure\n", [("food",)]),
        ("text,label,label_text\nA,0,food\n", [("0",)]),
        ("text,labels,labels.1\nA,food,hours\n", [("food", "hours")]),
        ("text,label,score\nA,food,4\nB,staff,1\n", [("food",), ("staff",)]),
        ("text,label,satisfaction_score\nA,food,0.4\n", [("food",)]),
        ("text,label,confidence,coder\nA,food,0.4,p\n", [("food",)]),
        ("text,label,model,model_year,machine_id\nA,food,Roadster,2020,m7\n", [("food",)]),
        ("id,text,label,source\n1,A,food,suggestion\n2,B,staff,review\n", [("food",), ("staff",)]),
        ("text,topics,source\nA,food,suggestion\nB,staff,complaint\n", [("food",), ("staff",)]),
        (
            "text,label,Suggestion\nA,food,Open on Sundays\nB,staff,No\nC,food,More soup\n",
            [("food",), ("staff",), ("food",)],
        ),
        ("text,label,Suggestions\nA,a,no\nB,b,none\nC,a,Open on Sundays\n", [("a",), ("b",), ("a",)]),
        ("text,label,llm,predicted_at\nA,food,GPT-4o,2026-03-01\n", [("food",)]),
        ('text,labels\nA,"[false, true]"\nB,"[true, true]"\n', [("1",), ("0", "1")]),
        ("text,label,Suggestions\nA,food,请在周日也开门营业\n", [("food",)]),
        ('text,tags\nA,"a, b"\nB,a; c\nC,c|b\n', [("a", "b"), ("a", "c"), ("c", "b")]),
        ('text,labels\nA,"Food, drink; Travel"\nB,Travel\n', [("Food, drink", "Travel"), ("Travel",)]),
        ('text,labels\nA,"[0, 1, 1]"\nB,[1. 0. 0.]\nC,"[0,0,0]"\nD,\n', [("1", "2"), ("0",), (), None]),
        ('text,labels\nA,"[0, 1]"\nB,[27]\n', [("0", "1"), ("27",)]),
    ],
)
def test_what_a_name_or_a_plain_file_marks_as_labels_is_trusted(saved, table, labels):
    assert answers(saved(table)) == [(each, {}) for each in labels]


@pytest.mark.parametrize(
    ("header", "row", "labels", "sources"),
    [
        ("prediction,confidence", "a,0.3", None, {"prediction": Chosen(a=0.3)}),
        ("GPT-4o,GPT-4o reasoning", "a;b,It says so", None, {"GPT-4o": ("a", "b")}),
        (
            "claudeLabel,AI category,y_pred",
            "a,b,2",
            None,
            {"claudeLabel": ("a",), "AI category": ("b",), "y_pred": ("2",)},
        ),
        ("label,confidence", "a,35%", None, {"suggestions": Chosen(a=0.35)}),
        ("label,score", "a,0.4", None, {"suggestions": Chosen(a=0.4)}),
        ("category,confidence", "a,high", None, {"suggestions": ("a",)}),
        ("verdict,probability", "a,0.4", None, {"verdict": Chosen(a=0.4)}),
        ("label,sentiment,sentiment_score", "a,sad,0.2", ("a",), {"sentiment": Chosen(sad=0.2)}),
        ("human_label,llm_label,confidence", "a,b,0.2", ("a",), {"llm_label": Chosen(b=0.2)}),
        (
            "llama_label,v2_pred,v2_conf,llama_conf",
            "a,b,0.1,0.2",
            None,
            {"llama_label": Chosen(a=0.2), "v2_pred": Chosen(b=0.1)},
        ),
        (
            "gpt_label,confidence,bert_label,confidence",
            "a,0.1,b,0.2",
            None,
            {"gpt_label": Chosen(a=0.1), "bert_label": Chosen(b=0.2)},
        ),
        ("prob_a,prob_b", "0.3,0.1", None, {"suggestions": {"a": 0.3, "b": 0.1}}),
        ("pred_a,pred_b", "1,0", None, {"suggestions": ("a",)}),
        (
            "Topic,Intent,gpt4_topic,gpt4_intent",
            "a,b,c,d",
            ("Topic/a", "Intent/b"),
            {"gpt4": ("Topic/c", "Intent/d")},
        ),
        ("label,labels,source,changed", "a,b,suggestion,yes", None, {"gainsay": ("b",)}),
        ("labels,source,gainsay_labels,gainsay_source", "a,wire,,review", (), {}),
    ],
)
def test_a_models_column_is_a_source(saved, header, row, labels, sources):
    ((found_labels, found),) = answers(saved(f"text,{header}\nSome words,{row}\n"))

    assert (found_labels, found) == (labels, sources)
    assert [*map(type, found.values())] == [*map(type, sources.values())]


def test_one_odd_confidence_costs_neither_its_label_nor_the_others(saved):
    path = saved("text,label,score\nA,a,0.1\nB,b,0.2\nC,c,0.3\nD,d,#REF!\n")

    assert answers(path)[2:] == [(None, {"suggestions": {"c": 0.3}}), (None, {"suggestions": ("d",)})]


def test_a_predicted_amount_is_no_source(saved):
    path = saved(lines=[{"text": "A", "predicted_price": 100 + n} for n in range(200)])

    assert answers(path)[0] == (None, {})


def test_the_admin_can_trust_labels_that_have_a_confidence(saved):
    path = saved("text,label,confidence\nA,a,0.4\n")

    assert "as a model’s suggestions" in recognise(path).notes[0]
    assert answers(path, labels_are="examples") == [(("a",), {})]


@pytest.mark.parametrize(
    ("said", "kind"),
    [
        ([{"a": 0.3}, {"b": 0.9}], Chosen),
        ([{"a": 0.3, "b": 0.3}, {"b": 0.9}], Chosen),
        ([[{"label": "a", "score": 0.3}], [{"label": "b", "score": 0.4}]], Chosen),
        ([{"a": 0.3}, {"a": 0.9}], dict),
        ([{"a": 0.3}, {"a": 0.6, "b": 0.1}], dict),
    ],
)
def test_chosen_labels_are_told_from_a_table_of_probabilities(saved, said, kind):
    rows = [{"text": "A", "suggestions": each, "sources": {"v2": each}} for each in said]

    for records in (load(saved(lines=rows))[0], read_records(rows)):
        assert {type(answer) for record in records for answer in record.sources.values()} == {kind}


def test_a_zero_shot_classifiers_candidates_are_no_labels(saved):
    row = {"sequence": "The soup was cold", "labels": ["food", "hours"], "scores": [0.8, 0.2]}

    assert answers(saved(lines=[row])) == [(None, {"suggestions": {"food": 0.8, "hours": 0.2}})]


def test_native_sources_are_read_by_name_and_other_keys_stay_metadata(saved):
    sources = {"gpt-4": ["a"], "v2": {"a": 0.7, "b": 0.1}, "silent": None, "none": []}
    lines = [{"text": "A", "labels": ["b"], "score": 0.5, "sources": sources, "suggested": sources}]
    assert answers(saved(lines=lines)) == [(("b",), {"gpt-4": ("a",), "v2": sources["v2"], "none": ()})]

    (record,), _ = load(saved(lines=[{"text": "A", "sources": ["a book"]}]))
    assert (record.sources, record.metadata) == ({}, {"sources": ["a book"]})


def test_rows_with_no_file_are_read_like_a_file(saved):
    rows = [
        {"id": 7, "text": "A", "labels": ["a"]},
        "B",
        {"id": 8},
        {"text": "D", "sources": {"m": {"a": 2}}},
    ]

    first, *bad = read_records(rows)

    assert (first.line, first.id, first.labels) == (1, "7", ("a",))
    assert [(row.line, row.cause[:13]) for row in bad] == [
        (2, "It is not a J"),
        (3, "It has no tex"),
        (4, "“2” is not a "),
    ]
    assert read_records([]) == []


def test_too_many_sources_are_refused():
    with pytest.raises(FormatError, match="more than 50 sources"):
        read_records([{"text": "A", "sources": {f"m{n}": ["a"] for n in range(51)}}])


def test_an_unknown_choice_is_refused_with_the_nearest_known_one(saved):
    with pytest.raises(FormatError, match=r"suggestion_column: .* Use suggestion_columns,"):
        recognise(saved("text,guess\nA,b\n"), suggestion_column="guess")


@pytest.mark.parametrize(
    ("table", "labels"),
    [
        ("text,label\nA,0\nB,1\nC,-1\n", [("0",), ("1",), None]),
        ("text,label\nA,-1\nB,-1\n", [None, None]),
        ("text,label\nA,1\nB,-1\n", [("1",), ("-1",)]),
        ("text,sentiment\nA,0\nB,1\nC,-1\n", [("0",), ("1",), ("-1",)]),
        ("text,label\nA,food\nB,None\n", [("food",), None]),
        ("text,label\nA,food\nB,None\nC,?\nD,-1\nE,-99\n", [("food",), None, None, None, None]),
        ("text,label\nA,C++\nB,n.a.\nC,—\nD,???\nE,.\nF,Null\nG,(blank)\nH,-9\n", [("C++",), *[None] * 7]),
        ("text,label\nA,++\nB,+\nC,--\n", [("++",), ("+",), ("--",)]),
        ('text,tags\nA,"""Seats, tables"", Food"\n', [("Seats, tables", "Food")]),
        ("text,Theme(s)\nA,food\nB,None\n", [("food",), ()]),
        ("text,Category(ies)\nA,food\n", [("food",)]),
        ("text,label1,label2\nA,food,NONE\nB,NONE,NONE\n", [("food",), ()]),
        ('text,label\nA,"[a, b ,c]"\nB,[a]\nC,"{a,c}"\n', [("a", "b", "c"), ("a",), ("a", "c")]),
        ("text,label\nA,\"('a', 'b')\"\nB,\"('a',)\"\n", [("a", "b"), ("a",)]),
        ('text,tags\nA,"Rooms (heat, light), Food"\n', [("Rooms (heat, light)", "Food")]),
        ('text,tags\nA,"Rooms (heat (May), light), Food"\n', [("Rooms (heat (May), light)", "Food")]),
        ("text,tags\nA,房间（暖气，灯光），员工\n", [("房间（暖气，灯光）", "员工")]),
        ("text,label\nA,a) Food; b) Wait (bar; table)\n", [("a) Food", "b) Wait (bar; table)")]),
    ],
)
def test_what_only_stands_for_labels_or_their_absence_is_no_label(saved, table, labels):
    assert answers(saved(table)) == [(each, {}) for each in labels]


def test_the_word_for_an_empty_cell_is_noted_and_can_be_a_label(saved):
    path = saved(lines=[{"text": "A", "label": label} for label in (0, -1, 1)])

    assert "only “-1” is read as empty" in recognise(path).notes[0]
    assert answers(path, empty_word="")[1] == (("-1",), {})


@pytest.mark.parametrize(("heading", "source"), [("prediction", "prediction"), ("label", "suggestions")])
def test_an_empty_answer_with_a_confidence_is_a_miss_and_without_one_no_answer(saved, heading, source):
    path = saved(f"text,{heading},confidence\nA,a,0.9\nB,,0.6\nC,,\n")

    assert answers(path) == [(None, {source: {"a": 0.9}}), (None, {source: ()}), (None, {})]


@pytest.mark.parametrize(
    ("heading", "cells", "said"),
    [("confidence", "90 60", ()), ("certainty", "high low", ()), ("score", "9 6", None)],
)
def test_a_confidence_on_any_scale_shows_that_the_model_was_asked(saved, heading, cells, said):
    records, _ = load(saved("text,prediction,{}\nA,a,{}\nB,,{}\nC,,\n".format(heading, *cells.split())))

    assert [record.suggestions for record in records] == [("a",), said, None]


def test_a_judges_versions_are_sources_and_no_like_column_is_passed_over_in_silence(saved):
    path = saved("text,label,judge_v1,second,Main theme,Region\nA,a,b,a,x,N\nB,b,None,a,y,N\nC,b,b,b,z,S\n")

    assert answers(path)[:2] == [(("a",), {"judge_v1": ("b",)}), (("b",), {"judge_v1": ()})]
    assert "and not from “second”, “Main theme”." in recognise(path).notes[0]
